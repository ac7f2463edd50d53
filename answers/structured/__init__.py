"""Answers in a shape that the user gave: a schema, or a list of choices."""
