"""Sets pieces in rows by their height on the page, and joins the lines of a wrapped cell."""

from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from .letters import unhyphenated
from .pieces import Piece
from .rules import Rules

Row = list[Piece]

MOST_WRAPPED = 8
"""The most lines that one cell is taken to have."""
LEADING = 1.7
"""In font sizes: the furthest apart that the lines of one paragraph are."""


def rows_of(pieces: list[Piece]) -> list[Row]:
    """From the top, each from the left. Pieces that are too far apart for one row part at the widest step."""
    rows: list[Row] = []
    for piece in sorted(pieces, key=attrgetter("level"), reverse=True):
        if rows and _are_level([rows[-1][-1], piece]):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    waiting, rows = rows[::-1], []
    while waiting:
        if _are_level(row := waiting.pop()):
            rows.append(sorted(row, key=attrgetter("left")))
        else:
            cut = max(range(1, len(row)), key=lambda n: row[n - 1].level - row[n].level)
            waiting += [row[cut:], row[:cut]]
    return rows


def _are_level(pieces: list[Piece]) -> bool:
    first, last = pieces[0], pieces[-1]
    return first.level - last.level < 0.5 * min(first.size, last.size)


def with_whole_cells(rows: list[Row], rules: Rules) -> list[Row]:
    """Lines that a file draws one after the other, beside the other cells of one row, are one cell."""
    numbers = {piece: number for number, row in enumerate(rows) for piece in row}
    cells: list[list[Piece]] = []
    for piece in sorted(numbers, key=attrgetter("order")):
        if cells and _is_next_line(cells[-1][-1], piece, rules):
            cells[-1].append(piece)
        else:
            cells.append([piece])
    # Cells go together as far as any of them reaches down.
    groups: list[list[list[Piece]]] = []
    end = -1
    for cell in sorted(cells, key=lambda cell: numbers[cell[0]]):
        if numbers[cell[0]] > end:
            groups.append([])
        groups[-1].append(cell)
        end = max(end, numbers[cell[-1]])
    whole: list[Row] = []
    for group in groups:
        first, last = numbers[group[0][0]], max(numbers[cell[-1]] for cell in group)
        whole += [_as_row(group)] if first < last and _is_one_row(group) else rows[first : last + 1]
    return whole


def _is_next_line(above: Piece, piece: Piece, rules: Rules) -> bool:
    return (
        0.8 * piece.size < above.baseline - piece.baseline < LEADING * above.size
        and above.overlaps(piece)
        and (piece.text[0].islower() or (" " in above.text and not above.text.endswith(":")))
        and any(map(str.isalpha, piece.text))
        and not rules.horizontal(
            piece.baseline + piece.size / 2, above.baseline, (piece.left + piece.right) / 2
        )
    )


def _is_one_row(cells: list[list[Piece]]) -> bool:
    if max(map(len, cells)) > MOST_WRAPPED:
        return False
    if len({len(cell) for cell in cells}) == 1:  # As many lines in each are rows, drawn column by column.
        return False
    if any(a.right > b.left for a, b in pairwise(_as_row(cells))):
        return False
    # Lines that all begin as sentences do may be a list: of labels beside their values, or under a heading.
    lists = [cell for cell in cells if len(cell) > 1 and not any(line.text[0].islower() for line in cell[1:])]
    if not lists:
        return True
    tops = [cell[0].level for cell in cells]
    middles = [(cell[0].level + cell[-1].level) / 2 for cell in cells]
    are_in_line = any(max(each) - min(each) < 0.4 * cells[0][0].size for each in (tops, middles))
    return len(lists) == 1 and are_in_line and min(map(len, cells)) == 1


def _as_row(cells: list[list[Piece]]) -> Row:
    baseline = sum(cell[0].baseline + cell[-1].baseline for cell in cells) / (2 * len(cells))
    row = [
        replace(
            cell[0],
            text=unhyphenated([line.text for line in cell], " "),
            left=min(line.left for line in cell),
            right=max(line.right for line in cell),
            baseline=baseline,
            parts=[],
        )
        for cell in cells
    ]
    return sorted(row, key=attrgetter("left"))
