"""What a user attaches to a question."""
