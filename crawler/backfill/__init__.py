"""Replays of stored pages, and crawls back through the lists."""
