"""The command line's saved runs."""
