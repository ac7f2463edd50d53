"""Writes out a block of rows with gaps in them: as a table, or as plain lines."""

import math
import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from ..markings import MERGED
from .pieces import Piece
from .rules import Rules

_HEADING_ROWS = 3
_LABEL = re.compile(r"\W|\(?(\w{1,4}[.)]|\d+(\.\d+)+\.?)")
"""A bullet, or the number of a clause."""


def lines_of(block: list[list[Piece]], rules: Rules) -> list[str]:
    is_list = all(len(row) == 1 or (len(row) == 2 and _LABEL.fullmatch(row[0].text)) for row in block)
    if is_list:
        return [" ".join(piece.text for piece in row) for row in block]
    fullest = max(block, key=len, default=[])
    block = [[cell for piece in row for cell in _cells_in(piece, fullest)] for row in block]
    lefts, rights, fitting = _columns(block)
    if fitting < 2:
        return list(map(_plain_line, block))
    grid = [[""] * len(lefts) for _ in block]
    for cells, row in zip(grid, block, strict=True):
        for piece in row:
            # A cell that spans several columns goes in the first.
            column = min(bisect_right(rights, piece.left), len(lefts) - 1)
            cells[column] += f" {piece.text}" if cells[column] else piece.text
    _join_halves(grid, lefts, rights, rules.vertical(-math.inf, math.inf, fullest[0].level))
    if max(map(len, block)) < 0.7 * len(lefts):  # The gaps in a listing make columns that no row fills.
        return list(map(_plain_line, block))
    if any("" in cells for cells, row in zip(grid, block, strict=True) if len(row) > 1):
        _mark_merged_cells(grid, block, rights, rules)
    return [" | ".join(cells).strip() if any(cells[1:]) else cells[0] for cells in grid]


def _plain_line(row: list[Piece]) -> str:
    """A gap that no stretched space explains still parts two cells."""
    rest = (f" | {b.text}" if b.left - a.right > 1.6 * b.size else f" {b.text}" for a, b in pairwise(row))
    return row[0].text + "".join(rest)


def _cells_in(piece: Piece, others: list[Piece]) -> list[Piece]:
    """Its parts, if each stands over or under a cell of its own in the other row."""
    beside = [[n for n, cell in enumerate(others) if cell.overlaps(part)] for part in piece.parts]
    are_cells = (
        beside and all(len(each) == 1 for each in beside) and len({each[0] for each in beside}) == len(beside)
    )
    return piece.parts if are_cells else [piece]


def _columns(block: list[list[Piece]]) -> tuple[list[float], list[float], int]:
    """The columns' left and right edges, and how many rows have their gaps between columns."""
    lefts: list[float] = []
    rights: list[float] = []
    fitting = 0
    for row in sorted(block, key=len, reverse=True):
        fits = len(row) > 1
        for piece in row:
            first, end = bisect_right(rights, piece.left), bisect_left(lefts, piece.right)
            if end == first + 1:
                lefts[first], rights[first] = min(lefts[first], piece.left), max(rights[first], piece.right)
            elif end == first and len(row) > 1:
                lefts.insert(first, piece.left)
                rights.insert(first, piece.right)
            else:
                fits = False
        fitting += fits
    return lefts, rights, fitting


def _join_halves(grid: list[list[str]], lefts: list[float], rights: list[float], walls: list[float]) -> None:
    """A heading or a label may not reach over the values under it, so that their column is found as two.

    `walls` are the table's vertical lines. The closest halves are joined first.
    """
    while True:
        filled = [{n: text for n, text in enumerate(column) if text} for column in zip(*grid, strict=True)]
        boxes = [bisect_left(walls, (left + right) / 2) for left, right in zip(lefts, rights, strict=True)]
        is_boxed = len(set(boxes)) > 2
        halves = [
            (lefts[n + 1] - rights[n], n)
            for n, (one, other) in enumerate(pairwise(filled))
            if boxes[n] == boxes[n + 1]
            and one.keys().isdisjoint(other)
            and (is_boxed or _heads(one, other) or (n > 0 and _heads(other, one)))
        ]
        if not halves:
            return
        _, n = min(halves)
        for cells in grid:
            cells[n : n + 2] = [cells[n] or cells[n + 1]]
        del lefts[n + 1], rights[n]


def _heads(one: dict[int, str], other: dict[int, str]) -> bool:
    """Whether a column holds only a heading, above all of the other. Both give their texts by row."""
    last = max(one, default=0)
    is_heading = last == 0 or (last < _HEADING_ROWS and all(map(_has_letters, one.values())))
    return is_heading and last < min(other, default=0)


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _mark_merged_cells(
    grid: list[list[str]], block: list[list[Piece]], rights: list[float], rules: Rules
) -> None:
    """A cell spans the columns that a rule parts in other rows but not in its own."""
    # For each row, the columns that have a rule at their left.
    ruled = [
        {bisect_right(rights, x) for x in rules.vertical(-math.inf, math.inf, row[0].level)} for row in block
    ]
    ever_ruled = set[int]().union(*ruled)
    for cells, own in zip(grid, ruled, strict=True):
        edges = [n for n in range(1, len(cells)) if n in own or n not in ever_ruled]
        for start, end in pairwise([0, *edges, len(cells)]):
            if own and end - start > 1 and len(texts := [text for text in cells[start:end] if text]) == 1:
                cells[start:end] = texts + [MERGED] * (end - start - 1)
