"""The story of one URL."""
