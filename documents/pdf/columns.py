"""Finds the texts that stand side by side, and are read one after the other.

A gutter alone doesn't tell them from a table, or from labels beside their values. Their lines do, with the
order in which the file draws them: a table is mostly drawn row by row, and a column in one go.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from . import right_to_left
from .gutters import Gutter, gutters_of
from .pieces import Piece
from .rows import LEADING, MOST_WRAPPED, Row, rows_of
from .rules import Rules

_WIDE = 12
"""In font sizes: even a narrow column has lines of this length, and few labels have."""
_DEEPEST = 12
"""How often a page's parts are parted again."""


def in_reading_order(pieces: list[Piece], rules: Rules, depth: int = 0) -> list[list[Row]]:
    """The parts of the page that are each read row by row."""
    rows = rows_of(pieces)
    regions: list[list[Row]] = []
    done = 0
    for part in _partings(rows, rules) if depth < _DEEPEST else ():
        sides = [[piece for row in side for piece in row] for side in _sides(rows, part)]
        if right_to_left.prevails("".join(piece.text for side in sides for piece in side)):
            sides.reverse()
        regions.append(rows[done : part.start])
        regions += [region for side in sides for region in in_reading_order(side, rules, depth + 1)]
        done = part.end
    return [region for region in [*regions, rows[done:]] if region]


def _partings(rows: list[Row], rules: Rules) -> list[Gutter]:
    """From the top. Of gutters that run beside each other, the longest; the others part its sides later."""
    found = [(part, gutter) for gutter in gutters_of(rows) for part in _side_by_side(rows, gutter, rules)]
    chosen: list[Gutter] = []
    for part, gutter in sorted(found, key=lambda each: each[0].start - each[0].end):
        # A third column may begin higher, or end lower, than the two beside this gutter.
        beside = [other for other, _ in found if other.x != part.x and other.meets(part)]
        start = max(min(each.start for each in (part, *beside)), gutter.start)
        end = min(max(each.end for each in (part, *beside)), gutter.end)
        if not any(map(Gutter(start, end, part.x).meets, chosen)):
            chosen.append(Gutter(start, end, part.x))
    return sorted(chosen)


def _sides(rows: list[Row], gutter: Gutter) -> tuple[list[Row], list[Row]]:
    cut = [
        (row, bisect_left(row, gutter.x, key=lambda piece: piece.left))
        for row in rows[gutter.start : gutter.end]
    ]
    return [row[:n] for row, n in cut if n], [row[n:] for row, n in cut if n < len(row)]


def _side_by_side(rows: list[Row], gutter: Gutter, rules: Rules) -> list[Gutter]:
    """The stretches of the gutter that part two texts."""
    if stretches := list(_drawn_in_one_go(rows, gutter)):
        return [part for part in stretches if _are_two_texts(*_sides(rows, part))]
    left, right = _sides(rows, gutter)
    if not (_is_prose([row[-1] for row in left]) and _is_prose([row[0] for row in right])):
        return []
    is_ruled = len(rules.horizontal(rows[gutter.end - 1][0].level, rows[gutter.start][0].level, gutter.x)) > 2
    return [] if is_ruled else [gutter]


def _drawn_in_one_go(rows: list[Row], gutter: Gutter) -> Iterator[Gutter]:
    """The stretches where the file draws down one side, and then goes back up for the other."""
    drawn: list[tuple[int, int, bool]] = []
    for number in range(gutter.start, gutter.end):
        row = rows[number]
        n = bisect_left(row, gutter.x, key=lambda piece: piece.left)
        drawn += [(row[beside].order, number, beside == n) for beside in (n - 1, n) if 0 <= beside < len(row)]
    descents: list[tuple[bool, list[int]]] = []
    for _, number, is_right in sorted(drawn):
        if descents and descents[-1][0] == is_right and number > descents[-1][1][-1]:
            descents[-1][1].append(number)
        else:
            descents.append((is_right, [number]))
    for (one_side, one), (other_side, other) in pairwise(descents):
        if one_side != other_side and other[0] < one[-1] and one[0] <= other[-1] and len(one + other) > 3:
            yield Gutter(min(one[0], other[0]), max(one[-1], other[-1]) + 1, gutter.x)


def _are_two_texts(left: list[Row], right: list[Row]) -> bool:
    one, other = [row[-1] for row in left], [row[0] for row in right]
    fewer, more = sorted([one, other], key=len)
    if len(fewer) > 1 and not _are_in_step(fewer, more):
        return True
    if len(more) <= MOST_WRAPPED:  # These may be two cells, and then the row's first line has others.
        has_other_cells = any(len(side) > 1 and len(side[0]) > len(side[1]) for side in (left, right))
        return _is_prose(one) and _is_prose(other) and not has_other_cells
    if _is_prose(one) and _is_prose(other):
        return True
    # Beside prose there may be a list or a table. A figure for each line, though, belongs to its line.
    are_values = len(fewer) > 0.8 * len(more) or any(map(_are_figures, (one, other)))
    has_prose = len(fewer) > 3 and not are_values and (_is_prose(one) or _is_prose(other))
    return _is_dense(one) and _is_dense(other) and (has_prose or (_is_wide(one) and _is_wide(other)))


def _are_in_step(fewer: list[Piece], more: list[Piece]) -> bool:
    """Whether the lines stand beside each other as values do beside labels, or as centred cells do."""
    size = median(line.size for line in fewer)
    above, below = more[0].level - fewer[0].level, fewer[-1].level - more[-1].level
    if abs(above) > 0.3 * size > abs(above - below):
        return True
    levels = sorted(line.level for line in more)
    offsets = []
    for line in fewer:
        n = bisect_left(levels, line.level)
        offsets.append(min((level - line.level for level in levels[max(n - 1, 0) : n + 1]), key=abs))
    usual = sorted(offsets, key=abs)[(len(offsets) - 1) // 2]
    alike = sum(abs(offset - usual) < 0.25 * size for offset in offsets)
    # Lines of another spacing drift further off with each.
    drifts = [(b - a) / size for a, b in pairwise(offsets)]
    if len(drifts) > 1 and (min(drifts) > 0.12 or max(drifts) < -0.12):
        return False
    return abs(usual) < 0.5 * size and alike > 0.55 * len(offsets)


def _is_prose(lines: list[Piece]) -> bool:
    """Whether these are the lines of running text, which seldom begin with a capital as cells do."""
    if len(lines) < 4 or median(line.text.count(" ") for line in lines) < 3:
        return False
    return sum(line.text[0].islower() for line in lines) > len(lines) / 2


def _are_figures(lines: list[Piece]) -> bool:
    return sum(line.text[-1].isdigit() for line in lines) > 0.8 * len(lines)


def _is_wide(lines: list[Piece]) -> bool:
    return median((line.right - line.left) / line.size for line in lines) > _WIDE


def _is_dense(lines: list[Piece]) -> bool:
    return len(lines) < 2 or median((a.level - b.level) / b.size for a, b in pairwise(lines)) < LEADING
