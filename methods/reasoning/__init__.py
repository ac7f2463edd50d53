"""The reasoning methods, one to a file."""
