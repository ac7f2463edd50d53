"""Mocks and helpers that tests and benchmarks share."""
