"""Evaluations: their tasks, the scoring of answers, and the report."""
