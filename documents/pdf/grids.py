"""Writes out a block of rows with gaps in them: as a table, as columns of prose, or as plain lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import pairwise
from statistics import median

from .characters import HYPHEN, Box
from .pieces import Piece

Rules = Callable[[], list[Box]]
"""Gives the page's upright lines, which few pages need."""

MERGED = "(merged)"
_LAST_HYPHEN = re.compile(f"{HYPHEN}(?= \\||$)")
_LABEL = re.compile(r"\W|\(?(\w{1,4}[.)]|\d+(\.\d+)+\.?)")
"""A bullet, or the number of a clause."""


def lines_of(block: list[list[Piece]], rules: Rules) -> list[str]:
    lefts, rights, fitting = _columns(block) if len(block) > 1 else ([], [], 0)
    is_list = all(len(row) == 1 or (len(row) == 2 and _LABEL.fullmatch(row[0].text)) for row in block)
    if fitting < 2 or is_list:
        return _plain_lines(block)
    grid = [[""] * len(lefts) for _ in block]
    for cells, row in zip(grid, block, strict=True):
        for piece in row:
            # A cell that spans several columns goes in the first.
            column = min(bisect_right(rights, piece.left), len(lefts) - 1)
            cells[column] += f" {piece.text}" if cells[column] else piece.text
    if all(_is_prose([text for text in column if text]) for column in zip(*grid, strict=True)):
        return [text for column in zip(*grid, strict=True) for text in column if text]
    _set_headings_over_their_values(grid, lefts, rights)
    if max(map(len, block)) < 0.7 * len(lefts):  # The gaps in a listing make columns that no row fills.
        return _plain_lines(block)
    if any("" in cells for cells, row in zip(grid, block, strict=True) if len(row) > 1):
        _mark_merged_cells(grid, block, rights, rules())
    # A hyphen at the end of a cell joins it to nothing.
    lines = (" | ".join(cells).strip() if any(cells[1:]) else cells[0] for cells in grid)
    return [_LAST_HYPHEN.sub("-", line) if HYPHEN in line else line for line in lines]


def _plain_lines(block: list[list[Piece]]) -> list[str]:
    return [" ".join(piece.text for piece in row) for row in block]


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


def _is_prose(lines: list[str]) -> bool:
    """Whether these are the lines of running text, which seldom begin with a capital as cells do."""
    if len(lines) < 4 or median(line.count(" ") for line in lines) < 3:
        return False
    return sum(line[0].islower() for line in lines) > len(lines) / 2


def _set_headings_over_their_values(grid: list[list[str]], lefts: list[float], rights: list[float]) -> None:
    """A heading in the middle of a wide column may not reach over the numbers at its edge."""
    headings, *body = grid
    for column in reversed(range(len(headings))):
        if not headings[column] or any(cells[column] for cells in body):
            continue
        beside = [n for n in (column - 1, column + 1) if 0 < n < len(headings) and not headings[n]]
        if beside:
            nearest = min(beside, key=lambda n: max(lefts[n] - rights[column], lefts[column] - rights[n]))
            headings[nearest] = headings[column]
            for values in (*grid, lefts, rights):
                del values[column]


def _mark_merged_cells(
    grid: list[list[str]], block: list[list[Piece]], rights: list[float], rules: list[Box]
) -> None:
    """A cell spans the columns that a rule parts in other rows but not in its own."""
    middles = [(row[0].bottom + row[0].top) / 2 for row in block]
    # For each row, the columns that have a rule at their left.
    ruled = [
        {bisect_right(rights, right) for _, bottom, right, top in rules if bottom < middle < top}
        for middle in middles
    ]
    ever_ruled = set[int]().union(*ruled)
    for cells, own in zip(grid, ruled, strict=True):
        edges = [n for n in range(1, len(cells)) if n in own or n not in ever_ruled]
        for start, end in pairwise([0, *edges, len(cells)]):
            if own and end - start > 1 and len(texts := [text for text in cells[start:end] if text]) == 1:
                cells[start:end] = texts + [MERGED] * (end - start - 1)
