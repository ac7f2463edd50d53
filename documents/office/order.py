"""The order in which a person reads the shapes of a slide. The file lists them from back to front."""

from collections.abc import Iterator
from typing import NamedTuple

_ACROSS, _DOWN = 0, 1
_DEEPEST = 12


class PlacedText(NamedTuple):
    text: str
    corner: tuple[float, float]
    size: tuple[float, float]


def in_order(boxes: list[PlacedText], depth: int = 0) -> Iterator[str]:
    """Row by row, and each row from the left. Single lines side by side read as a table's row."""
    if len(boxes) < 2 or depth > _DEEPEST:
        yield from (box.text for box in sorted(boxes, key=lambda box: box.corner[::-1]))
        return
    rows = [_split(row, _ACROSS) for row in _split(boxes, _DOWN)]
    if len(rows) == len(rows[0]) == 1:
        # They overlap, as words do that lie on a picture.
        back, *others = sorted(boxes, key=lambda box: -box.size[0] * box.size[1])
        yield back.text
        yield from in_order(others, depth + 1)
        return
    rows.reverse()
    while rows:
        row = rows.pop()
        if rows and _are_headings(row, rows[-1]):
            for heading, column in zip(row, rows.pop(), strict=True):
                yield heading[0].text
                yield from in_order(column, depth + 1)
        elif all(map(_is_line, row)):
            yield " | ".join(column[0].text for column in row)
        else:
            for column in row:
                yield from in_order(column, depth + 1)


def _is_line(column: list[PlacedText]) -> bool:
    return len(column) == 1 and "\n" not in column[0].text


def _are_headings(row: list[list[PlacedText]], below: list[list[PlacedText]]) -> bool:
    """Single lines above as many lists. A label and its value, above a label and its list, are not."""
    return len(row) == len(below) and all(map(_is_line, row)) and not _is_line(below[0])


def _split(boxes: list[PlacedText], axis: int) -> list[list[PlacedText]]:
    """At the gaps along one axis. A box's rim does not count, since neighbours often overlap a little."""
    groups: list[list[PlacedText]] = []
    end = 0.0
    for box in sorted(boxes, key=lambda box: box.corner[axis] + box.size[axis] / 10):
        if not groups or box.corner[axis] + box.size[axis] / 10 > end:
            groups.append([])
            end = box.corner[axis]
        groups[-1].append(box)
        end = max(end, box.corner[axis] + box.size[axis] * 0.9)
    return groups
