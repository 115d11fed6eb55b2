"""What text to expect."""
