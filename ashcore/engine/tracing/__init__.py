"""What a worker read."""
