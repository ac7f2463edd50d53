"""What a node stands on: the run, its budgets, and LangGraph's private names."""
