"""Plain data: settings, state, results and errors."""
