"""Where a model's programs run."""
