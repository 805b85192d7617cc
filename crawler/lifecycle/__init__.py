"""What happens to an ad."""
