"""The side that runs in the user's process."""
