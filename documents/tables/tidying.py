"""Finds the clean table in a sheet as people lay it out. No row under the header is dropped on a guess."""

from typing import NamedTuple

from .foot import DoubtfulRow, find_doubts
from .header import ANY_NAMES, ROWS_TO_JUDGE, Names, Start, filled, find_start
from .notations import is_value, is_year
from .survey import Area
from .values import Rows


class Tidy(NamedTuple):
    """Rows and columns are given by their places, so that stored and shown cells make the same table."""

    start: Start
    header: list[str] | None
    rows: list[int]
    columns: list[int]
    doubts: dict[int, DoubtfulRow]
    merges: list[Area]
    """The cells that are merged over several of the rows."""

    def cells(self, sheet: Rows) -> Rows:
        """The table's rows, without its header."""
        sheet = _filled_down(sheet, self.merges)
        if len(self.columns) == len(sheet[0]):
            return [sheet[row] for row in self.rows]
        return [[sheet[row][column] for column in self.columns] for row in self.rows]


def tidy(rows: Rows, merges: list[Area], names: Names = ANY_NAMES, header_row: int | None = None) -> Tidy:
    """The sheet must have a filled cell, and rows of equal length. `names` are expected in its header."""
    is_filled = [bool("".join(row).strip()) for row in rows]
    start = _start(rows, is_filled, names) if header_row is None else Start(header_row, True)
    header, last = list(rows[start.row]), start.row
    upper = _upper_header(rows, merges, start.row) if header_row is None else None
    if upper and names.held_by(upper[2]) >= names.held_by(header):
        start, last, header = Start(upper[0], True), upper[1], upper[2]
    for merge in merges:
        if merge.top < start.row <= merge.bottom:
            header[merge.left] = header[merge.left] or rows[merge.top][merge.left]

    below = range(last + start.is_header, len(rows))
    filling = [merge for merge in merges if below.start <= merge.top < merge.bottom]
    repeats: tuple[list[str], ...] = ()
    if start.is_header:
        has_values = any(is_value(cell) for row in below[:ROWS_TO_JUDGE] for cell in rows[row])
        if has_values or names.needed or len(filled(header)) > 1:
            repeats = (header, rows[start.row], rows[last])
    rows = _filled_down(rows, filling)
    kept = [row for row in below if rows[row] not in repeats]
    body = [row for row in kept if is_filled[row]]
    doubts = find_doubts(((row, rows[row]) for row in kept), header)
    columns = [
        column
        for column, name in enumerate(header)
        if name.strip() or any(rows[row][column].strip() for row in body)
    ]
    named = [" ".join(header[column].split()) for column in columns] if start.is_header else None
    return Tidy(start, named, body, columns, doubts, filling)


def _start(rows: Rows, is_filled: list[bool], names: Names) -> Start:
    # A run of empty rows counts as one, so that a table far below its title is still found.
    places = [place for place in range(len(rows)) if is_filled[place] or (place and is_filled[place - 1])]
    row, is_header, rival = find_start([rows[place] for place in places[:ROWS_TO_JUDGE]], names)
    return Start(places[row], is_header, None if rival is None else places[rival])


def _filled_down(sheet: Rows, merges: list[Area]) -> Rows:
    """Only downwards: a value that was copied across would be counted in several columns."""
    rows, done = list(sheet), set()
    for merge in merges:
        for row in range(merge.top + 1, min(merge.bottom + 1, len(rows))):
            if (row, merge.left) in done:
                break  # Merged ranges overlap only in a damaged file.
            done.add((row, merge.left))
            if not rows[row][merge.left]:
                rows[row] = list(rows[row]) if rows[row] is sheet[row] else rows[row]
                rows[row][merge.left] = rows[merge.top][merge.left]
    return rows


def _upper_header(rows: Rows, merges: list[Area], start: int) -> tuple[int, int, list[str]] | None:
    """The first and last row and the joined names, where merged cells such as `Q1` group the columns."""
    for top in (start, start - 1):
        if not 0 <= top < len(rows) - 2:
            continue
        upper, lower = list(rows[top]), rows[top + 1]
        groups = [merge for merge in merges if merge.top == merge.bottom == top and upper[merge.left]]
        under = [lower[merge.left : merge.right + 1] for merge in groups]
        if not groups or any(len(filled(names)) < len(names) for names in under):
            continue
        is_title = len(filled(upper)) == 1 and groups[0].left <= lower.index(next(filter(str.strip, lower)))
        is_data = any(is_value(name) and not is_year(name) for name in lower)
        # If a header's cell is merged only to be wider, the lower row has a cell under the other names too.
        grouped = {place for merge in groups for place in range(merge.left, merge.right + 1)}
        is_data |= any(upper[place] and lower[place] for place in range(len(upper)) if place not in grouped)
        if is_title or is_data:
            continue
        for merge in groups:
            for place in range(merge.left, min(merge.right + 1, len(upper))):
                upper[place] = upper[merge.left]
        return top, top + 1, [" ".join(filled(pair)) for pair in zip(upper, lower, strict=True)]
    return None
