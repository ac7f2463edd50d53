"""Finds the strips of white that run down between a page's pieces."""

import math
from bisect import bisect_left
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from .rows import Row

_NARROWEST = 0.6
"""In font sizes."""

_Gaps = tuple[list[float], list[float]]
"""Where a row's gaps begin and where they end, with its two margins."""


class Gutter(NamedTuple):
    start: int
    end: int
    """The rows that it runs through."""
    x: float

    def meets(self, other: "Gutter") -> bool:
        """Whether they have a row in common."""
        return self.start < other.end and other.start < self.end


def gutters_of(rows: list[Row]) -> list[Gutter]:
    """Each grows from the white at the left of a piece, down and then up, until a piece stands in its way."""
    if len(rows) < 3:
        return []
    least = _NARROWEST * median(row[0].size for row in rows)
    gaps: list[_Gaps] = [
        (
            [-math.inf, *accumulate((piece.right for piece in row), max)],
            [*(piece.left for piece in row), math.inf],
        )
        for row in rows
    ]
    gutters: list[Gutter] = []
    passed: set[tuple[int, int]] = set()
    for number, (begins, ends) in enumerate(gaps):
        for n in range(len(ends) - 1):
            if (number, n) in passed or ends[n] - begins[n] < least:
                continue
            left, right, reached = begins[n], ends[n], [number]
            for others in (range(number + 1, len(rows)), range(number - 1, -1, -1)):
                for other in others:
                    if (gap := _last_gap(gaps[other], left, right, least)) is None:
                        break
                    left, right = max(left, gaps[other][0][gap]), min(right, gaps[other][1][gap])
                    # Far from the page's margin, a row's first gap may be a gutter too.
                    if left > -math.inf or gaps[other][1][0] < right + least:
                        passed.add((other, gap))
                    reached.append(other)
            if left > -math.inf and len(reached) > 2:
                gutters.append(Gutter(min(reached), max(reached) + 1, (left + right) / 2))
    return gutters


def _last_gap(gaps: _Gaps, left: float, right: float, least: float) -> int | None:
    """The row's last gap that leaves enough white between left and right."""
    begins, ends = gaps
    for n in range(bisect_left(begins, right) - 1, -1, -1):
        if ends[n] < left:
            break
        if min(right, ends[n]) - max(left, begins[n]) >= least:
            return n
    return None
