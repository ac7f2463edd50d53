"""Sets a page's pieces in rows.

Most files draw their text in reading order, column after column, so that order is kept unless it splits rows.
"""

from statistics import median

from .characters import HYPHEN
from .grids import Rules, lines_of
from .pieces import MOST_WRAPPED, Piece

Row = list[Piece]

_SHORT = 25
"""A piece of at most this many characters is taken for a cell, and not for a line of prose."""


def laid_out(pieces: list[Piece], rules: Rules) -> str:
    lines: list[str] = []
    block: list[Row] = []
    for row in _rows(pieces):
        if block and not _continues(block, row):
            lines += lines_of(block, rules)
            block = []
        if block or len(row) > 1:
            block.append(row)
        else:
            lines.append(row[0].text)
    return "\n".join(lines + lines_of(block, rules))


def _rows(pieces: list[Piece]) -> list[Row]:
    rows: list[Row] = []
    for run in _runs(pieces):
        if not (rows and _set_beside(rows, run)):
            if rows and _set_after_wrapped_cell(rows, run[0]):
                del run[0]
            rows += run
    return rows


def _runs(pieces: list[Piece]) -> list[list[Row]]:
    """Rows that follow each other down the page. A new run begins wherever the drawing goes back up."""
    runs: list[list[Row]] = []
    before = None
    for piece in pieces:
        middle = (piece.bottom + piece.top) / 2
        if before is None or middle > before.top:
            runs.append([[piece]])
        elif middle > before.bottom and piece.left >= before.right:
            runs[-1][-1].append(piece)
        else:
            runs[-1].append([piece])
        before = piece
    return runs


def _set_beside(rows: list[Row], run: list[Row]) -> bool:
    """Adds a column of cells, or values that were typed into a form, to the rows that they stand in."""
    first, last = run[0][0], rows[-1][-1]
    is_near = first.top - last.top < MOST_WRAPPED * (last.top - last.bottom)
    may_be_wrapped = is_near and len(rows[-1]) == 1 and len(run) < 3
    if may_be_wrapped or median(len(piece.text) for row in run for piece in row) > _SHORT:
        return False
    homes: list[Row] = []
    for row in run:
        middle = (row[0].bottom + row[0].top) / 2
        home = next((other for other in reversed(rows) if other[0].bottom < middle < other[0].top), None)
        if home is None or any(a.left < b.right and b.left < a.right for a in home for b in row):
            return False
        homes.append(home)
    for home, row in zip(homes, run, strict=True):
        home[:] = sorted(home + row, key=lambda piece: piece.left)
    return True


def _set_after_wrapped_cell(rows: list[Row], row: Row) -> bool:
    """Goes on with a table's row after a cell of several lines, which become one."""
    middle = (row[0].bottom + row[0].top) / 2
    if middle - rows[-1][-1].bottom > 1.5 * MOST_WRAPPED * (row[0].top - row[0].bottom):
        return False
    count = 0
    while count < len(rows) and min(piece.bottom for piece in rows[-count - 1]) < middle:
        if (count := count + 1) > MOST_WRAPPED:
            return False
    if not count:
        return False
    home, *wrapped = rows[-count:]
    if any(len(line) > 1 for line in wrapped) or any(line[-1].right > row[0].left for line in rows[-count:]):
        return False
    cell = home[-1]
    for [line] in wrapped:
        cell.text += line.text if cell.text.endswith(HYPHEN) else f" {line.text}"
        cell.left, cell.right = min(cell.left, line.left), max(cell.right, line.right)
    rows[-count:] = [home + row]
    return True


def _continues(block: list[Row], row: Row) -> bool:
    """Whether the row is close below a block of rows with gaps, and has or leaves such a gap itself."""
    piece, above = row[0], block[-1][0]
    if not 0 < above.top - piece.top < (8 if len(row) > 1 else 3) * (piece.top - piece.bottom):
        return False
    if len(row) > 1:
        return True
    cells = next(other for other in reversed(block) if len(other) > 1)
    return sum(cell.left < piece.right and piece.left < cell.right for cell in cells) < 2
