"""Boxes on a page, in points from its lower left corner."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""

Boxes = NDArray[np.float64]
"""A box in each row."""


def turned_level(boxes: ArrayLike, angle: float) -> Boxes:
    """The boxes as they lie once text that runs at this angle, anticlockwise in degrees, is turned level."""
    boxes = np.asarray(boxes, float).reshape(-1, 4)
    if not angle:
        return boxes
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    x, y = boxes[:, [0, 0, 2, 2]], boxes[:, [1, 3, 1, 3]]
    across, up = x * cos + y * sin, y * cos - x * sin
    return np.column_stack([across.min(1), up.min(1), across.max(1), up.max(1)])


def touch(one: Box, other: Box, within: float = 0) -> bool:
    return all(one[n] - within <= other[n + 2] and other[n] - within <= one[n + 2] for n in (0, 1))


def holds(outer: Box, inner: Box, within: float = 0) -> bool:
    return all(outer[n] - within <= inner[n] and inner[n + 2] <= outer[n + 2] + within for n in (0, 1))


def around(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


def sides(box: Box) -> tuple[float, float]:
    """The shorter, then the longer."""
    width, height = box[2] - box[0], box[3] - box[1]
    return (width, height) if width < height else (height, width)
