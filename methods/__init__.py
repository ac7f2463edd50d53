"""Reasoning methods with their prompts, and the reading and comparing of answers."""
