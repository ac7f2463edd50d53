"""Tests the bytes of a column's cells. That is many times faster than a pattern, which few then need."""

from collections.abc import Callable, Iterator

import numpy as np

from .arrow import Texts, as_mask, chunks_of, pa, pc

_ZERO = ord("0")

ByteTest = Callable[[np.ndarray], np.ndarray]


def holding(values: Texts, test: ByteTest) -> np.ndarray:
    """Which cells have a byte that passes the test."""
    found = np.zeros(len(values), bool)
    for rows, offsets, data in _pieces(values):
        if (passed := test(data)).any():
            # For an empty cell, `reduceat` gives the next cell's first byte.
            found[rows] = np.logical_or.reduceat(np.append(passed, False), offsets[:-1])
            found[rows] &= offsets[1:] > offsets[:-1]
    return found


def edged_with(values: Texts, test: ByteTest) -> np.ndarray:
    """Which cells begin or end with a byte that passes the test. No cell may be empty."""
    found = np.zeros(len(values), bool)
    for rows, offsets, data in _pieces(values):
        found[rows] = test(data.take(offsets[:-1])) | test(data.take(offsets[1:] - 1))
    return found


def alike_but_for_digits(values: Texts, example: str) -> np.ndarray:
    """Which cells are the example, with any digit in place of each of its digits."""
    wanted = pa.scalar(_zeroed(np.frombuffer(example.encode(), np.uint8)).tobytes())
    found = np.zeros(len(values), bool)
    for rows, offsets, data in _pieces(values):
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(_zeroed(data))]
        found[rows] = as_mask(pc.equal(pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers), wanted))
    return found


def occurrences(values: Texts, character: str) -> int:
    """Of an ASCII character, in all the cells together."""
    return sum(int(np.count_nonzero(data == ord(character))) for _, _, data in _pieces(values))


def _zeroed(data: np.ndarray) -> np.ndarray:
    digits = data - _ZERO  # A lower byte wraps around to a large number.
    return data - digits * (digits < 10)


def _pieces(values: Texts) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Each chunk's rows, where each of its cells begins and the last ends, and their bytes in UTF-8."""
    start = 0
    for chunk in filter(len, chunks_of(values)):
        _, offsets, data = chunk.buffers()
        offsets = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)
        own = np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]]
        yield slice(start, start := start + len(chunk)), offsets - offsets[0], own
