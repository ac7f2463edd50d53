"""Judges whether a page's drawing says something that its text doesn't.

Rules, frames, shading, bullets and a logo say nothing. Ticks, charts, signatures and photographs do.
"""

from collections import defaultdict

import numpy as np

from .characters import Characters
from .geometry import Box, around, holds, sides, touch, turned_level
from .shapes import THIN, Drawing, Shape

_DOT = 5.5
"""Points. A filled shape that is no larger is a bullet, or the joint of two rules."""
_MARK = 24
"""Points. A box to tick, or a tick, is no larger."""
_LOGO = 0.04
"""The largest share of a page that a logo covers."""
_HEAD, _FOOT = 0.25, 0.12
"""The shares of a page's height in which logos stand."""
_MOST_LOGO_PARTS = 1000


def is_illustrated(
    drawing: Drawing, characters: Characters, fields: list[Box], page: Box, angle: float
) -> bool:
    """`angle` is that of the text which a reader sees as level."""
    shapes = [shape for shape in drawing.shapes if shape.kind != "line" and touch(shape.box, page)]
    if _hides_text(shapes, drawing, characters):
        return True
    shapes = [shape for shape in shapes if not shape.is_white or shape.kind == "figure"]
    marks = [shape for shape in shapes if _is_a_mark(shape, characters, page)]
    marks = [mark for mark in marks if not any(holds(field, mark.box, within=2) for field in fields)]
    if len(marks) > _MOST_LOGO_PARTS or _has_bars(shapes, characters):
        return True
    if any(
        mark.kind == "box" and not mark.is_filled for mark in marks
    ):  # A box to tick is no part of a logo.
        return True
    return not all(_is_a_logo(box, is_filled, characters, page, angle) for box, is_filled in _groups(marks))


def _is_a_mark(shape: Shape, characters: Characters, page: Box) -> bool:
    short, long = sides(shape.box)
    if shape.kind == "image":
        return True
    if long <= (_DOT if shape.is_filled else THIN):
        return False
    if shape.kind == "box":
        return long <= min(_MARK, 1.7 * short) and not characters.inside(shape.box).any()
    # A patch of colour that runs off the page is an ornament.
    is_at_edge = any(shape.box[n] <= page[n] + 1 if n < 2 else shape.box[n] >= page[n] - 1 for n in range(4))
    return not (shape.is_filled and is_at_edge)


def _hides_text(shapes: list[Shape], drawing: Drawing, characters: Characters) -> bool:
    """Whether words are blacked out, or whited out for others to be typed over them."""
    covers = [
        shape for shape in shapes if shape.kind == "box" and shape.is_opaque and sides(shape.box)[0] < 60
    ]
    if not covers:
        return False
    strings, places = np.unique(characters.objects, return_inverse=True)
    orders = np.array([drawing.orders.get(address, 0) for address in strings.tolist()], int)[places]
    first = orders.min(initial=len(drawing.orders))
    return any(
        cover.order > first and (characters.inside(cover.box) & (orders < cover.order)).any()
        for cover in covers
    )


def _has_bars(shapes: list[Shape], characters: Characters) -> bool:
    """Whether empty filled boxes of one thickness and several lengths rise from one line, as a chart's do."""
    bars: defaultdict[tuple[int, int, int], dict[int, Box]] = defaultdict(dict)
    for shape in shapes:
        if shape.kind == "box" and shape.is_filled:
            extent = round(shape.box[2] - shape.box[0]), round(shape.box[3] - shape.box[1])
            for way in (0, 1):
                bars[way, round(shape.box[way]), extent[1 - way]][extent[way]] = shape.box
    for (way, *_), by_length in bars.items():
        if len(by_length) > 2:
            empty = [box for box in by_length.values() if not characters.inside(box).any()]
            if len({round(box[1 - way]) for box in empty}) > 2:
                return True
    return False


def _groups(marks: list[Shape]) -> list[tuple[Box, bool]]:
    """The boxes around marks that lie close together, and whether any in each is filled."""
    groups: list[tuple[Box, bool]] = []
    for mark in marks:
        box, is_filled = mark.box, mark.is_filled
        for near in [group for group in groups if touch(group[0], box, within=8)]:
            groups.remove(near)
            box, is_filled = around(box, near[0]), is_filled or near[1]
        groups.append((box, is_filled))
    return groups


def _is_a_logo(box: Box, is_filled: bool, characters: Characters, page: Box, angle: float) -> bool:
    """A pen's strokes are not filled, and a picture that follows lines of text belongs to them."""
    (left, bottom, right, top), (start, foot, end, head) = turned_level([box, page], angle).tolist()
    if not is_filled or max(right - left, top - bottom) <= _MARK:
        return False
    if (right - left) * (top - bottom) > _LOGO * (end - start) * (head - foot):
        return False
    above = np.unique(characters.baselines[characters.baselines > top].round())
    return top < foot + _FOOT * (head - foot) or (bottom > head - _HEAD * (head - foot) and len(above) < 3)
