"""Writes out a page's pieces in reading order."""

import math

from .columns import in_reading_order
from .grids import lines_of
from .letters import unhyphenated
from .pieces import Piece
from .rows import Row, with_whole_cells
from .rules import Rules

_RECENT = 8
"""A row is compared with the fullest of this many above it, or with its table's first."""


def laid_out(pieces: list[Piece], rules: Rules) -> str:
    lines: list[str] = []
    for rows in in_reading_order(pieces, rules):
        block: list[Row] = []
        for row in with_whole_cells(rows, rules):
            if block and not _continues(block, row, rules):
                lines += lines_of(block, rules)
                block = []
            if block or len(row) > 1:
                block.append(row)
            else:
                lines.append(row[0].text)
        lines += lines_of(block, rules)
    return unhyphenated(lines, "\n")


def _continues(block: list[Row], row: Row, rules: Rules) -> bool:
    """Whether the row belongs to the block of rows with gaps above it."""
    size, step = row[0].size, block[-1][0].level - row[0].level
    if step > (9 if len(row) > 1 else 3.5) * size:
        return False
    cells = max(reversed(block[-_RECENT:] + block[:1]), key=len)
    covered = [sum(cell.overlaps(piece) for cell in cells) for piece in row]
    if len(row) == 1:
        return covered[0] < 2
    if step < 2.2 * size or rules.vertical(row[0].right, row[-1].left, row[0].level + step / 2):
        return True
    # After a blank line, another table may begin.
    step_before = block[-2][0].level - block[-1][0].level if len(block) > 1 else math.inf
    if step > 1.4 * step_before and 0 in covered:
        return False
    return max(covered) < 2 and all(sum(piece.overlaps(cell) for piece in row) < 2 for cell in cells)
