"""The horizontal and vertical lines of a page, as they part its text."""

from bisect import bisect_left, bisect_right

import numpy as np
from numpy.typing import NDArray

from .geometry import Boxes

_Line = tuple[float, float, float]
"""Where it lies across its own direction, then where it begins and ends."""


class Rules:
    def __init__(self, boxes: Boxes) -> None:
        self._vertical: list[_Line] = []
        self._horizontal: list[_Line] = []
        for left, bottom, right, top in boxes.tolist():
            if right - left > top - bottom:
                self._horizontal.append(((bottom + top) / 2, left, right))
            else:
                self._vertical.append(((left + right) / 2, bottom, top))
        self._vertical.sort()
        self._horizontal.sort()

    def vertical(self, left: float, right: float, y: float) -> list[float]:
        """Where lines cross this height, between left and right."""
        return _crossing(self._vertical, left, right, y)

    def may_part(self, lefts: NDArray[np.float64], rights: NDArray[np.float64]) -> NDArray[np.bool_]:
        """For many gaps at once, whether a vertical line stands in each at any height."""
        places = np.array([place for place, _, _ in self._vertical])
        return np.searchsorted(places, lefts) < np.searchsorted(places, rights)

    def horizontal(self, bottom: float, top: float, x: float) -> list[float]:
        return _crossing(self._horizontal, bottom, top, x)


def _crossing(lines: list[_Line], low: float, high: float, at: float) -> list[float]:
    between = lines[bisect_left(lines, (low,)) : bisect_right(lines, (high,))]
    return [place for place, start, end in between if start < at < end]
