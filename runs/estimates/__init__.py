"""What a batch will cost, found by running a few of its rows through the real graph with no model."""
