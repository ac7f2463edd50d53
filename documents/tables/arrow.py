"""Arrow, which reads and counts a million cells in milliseconds. Its functions have no static types."""

from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
import pyarrow.csv

pa: Any = pyarrow
pc: Any = pyarrow.compute

Texts = Any
"""An Arrow array of strings, whole or in chunks. Joining a column's chunks would double its memory."""


def matches(values: Texts, pattern: str) -> np.ndarray:
    """Which values fit the pattern from their start to their end."""
    return as_mask(pc.match_substring_regex(values, f"^(?:{pattern})$"))


def equal(values: Texts, value: str) -> np.ndarray:
    return as_mask(pc.equal(values, texts([value])[0]))


def chunks_of(values: Texts) -> list[Texts]:
    return values.chunks if isinstance(values, pa.ChunkedArray) else [values]


def take(values: Texts, rows: np.ndarray) -> Texts:
    """`rows` ascend. Arrow's own `take` would first join the chunks."""
    parts, start = [texts([])], 0
    for chunk in chunks_of(values):
        first, end = rows.searchsorted((start, start + len(chunk)))
        if first < end:
            parts.append(chunk.take(rows[first:end] - start))
        start += len(chunk)
    return pa.concat_arrays(parts)


def as_mask(flags: Any) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def texts(values: list[str]) -> Texts:
    try:
        return pa.array(values, pa.string())
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair.
        return pa.array([value.encode(errors="replace") for value in values], pa.string())
