"""Finds the characters that a line runs through."""

import numpy as np
from numpy.typing import NDArray

from .characters import Characters
from .geometry import Box, touch, turned_level
from .shapes import Drawing

_LOWEST, _HIGHEST = 0.15, 0.55
"""Above the baseline, in font sizes. An underline is lower, and the rule above a table's row is higher."""


def strikes_of(
    characters: Characters, drawing: Drawing, marked: list[Box], angle: float
) -> tuple[NDArray[np.bool_], bool]:
    """Which of these characters, all at this angle, are struck, and whether any line crosses one at all.

    `marked` are the areas that a reader struck out with an annotation.
    """
    struck, is_crossed = np.zeros(len(characters), bool), False
    for area in marked:
        struck |= characters.inside(area)
    lines = [shape for shape in drawing.shapes if shape.kind == "line" and not shape.is_white]
    if not lines:
        return struck, is_crossed
    boxes = turned_level(characters.boxes, angle)
    middles = (boxes[:, 0] + boxes[:, 2]) / 2
    lowest, highest = (characters.baselines + share * characters.sizes for share in (_LOWEST, _HIGHEST))
    level = turned_level([line.box for line in lines], angle)
    heights = (level[:, 1] + level[:, 3]) / 2
    # Most rules lie between the lines of text, which one search for all of them shows.
    may_cross = np.searchsorted(np.sort(lowest), heights) > np.searchsorted(np.sort(highest), heights)
    for n in np.flatnonzero(may_cross & (level[:, 2] - level[:, 0] > level[:, 3] - level[:, 1])):
        left, _, right, _ = level[n]
        crossed = (lowest < heights[n]) & (heights[n] < highest) & (left < middles) & (middles < right)
        for cover in _covers(drawing, lines[n].box, lines[n].order) if crossed.any() else ():
            crossed &= ~characters.inside(cover)
        if crossed.any():
            is_crossed = True
            # A line that mostly runs elsewhere, such as one of a chart's grid, isn't meant for these words.
            if boxes[crossed, 2].max() - boxes[crossed, 0].min() > 0.5 * (right - left):
                struck |= crossed
    return struck, is_crossed


def _covers(drawing: Drawing, line: Box, order: int) -> list[Box]:
    """What is painted over a line, as the ground of a heading that is set into a frame is."""
    return [
        shape.box
        for shape in drawing.shapes
        if shape.order > order and shape.is_opaque and shape.kind == "box" and touch(shape.box, line)
    ]
