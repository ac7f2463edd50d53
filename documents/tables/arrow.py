"""Arrow, which reads and counts a million cells in milliseconds. Its functions have no static types."""

from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
import pyarrow.csv

pa: Any = pyarrow
pc: Any = pyarrow.compute

Texts = Any
"""An Arrow array of strings."""


def matches(values: Texts, pattern: str) -> np.ndarray:
    """Which values fit the pattern from their start to their end."""
    return as_mask(pc.match_substring_regex(values, f"^(?:{pattern})$"))


def equal(values: Texts, value: str) -> np.ndarray:
    return as_mask(pc.equal(values, texts([value])[0]))


def as_mask(flags: Any) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def texts(values: list[str]) -> Texts:
    try:
        return pa.array(values, pa.string())
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair.
        return pa.array([value.encode(errors="replace") for value in values], pa.string())
