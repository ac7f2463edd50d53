"""Values: how an answer is parsed, and when two are the same."""
