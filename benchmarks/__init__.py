"""Ratios measured side by side in one run: python -m benchmarks [NAME]..."""

import sys
from pathlib import Path

# The loopback servers are the tests' own.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

Figure = tuple[str, float, str]
"""What was measured, the ratio, and its target."""
