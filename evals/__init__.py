"""Benchmarks, the runner for evaluations and batches, and the report."""
