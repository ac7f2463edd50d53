"""Makes a clean table of a sheet as people lay it out."""

import re
from typing import NamedTuple

from .header import ROWS_TO_JUDGE, filled, find_start
from .notations import is_value

Rows = list[list[str]]

_NOTE = re.compile(
    r"\*|(?:notes?|sources?)\s*:|(?:generated|exported|printed|prepared|updated) (?:on|by|at)\b",
    re.IGNORECASE,
)


class Merge(NamedTuple):
    """A range of merged cells, which includes its bottom row and its right column."""

    top: int
    left: int
    bottom: int
    right: int


class Tidy(NamedTuple):
    rows: Rows
    has_header: bool
    notes: list[str]
    """The titles above the table and the notes below it."""
    repeats_merged_cells: bool


def tidy(rows: Rows, merges: list[Merge]) -> Tidy:
    """The sheet must have a filled cell, and rows of equal length."""
    # A run of empty rows counts as one, so that a table far below its title is still found.
    is_filled = [bool("".join(row).strip()) for row in rows]
    places = [place for place in range(len(rows)) if is_filled[place] or (place and is_filled[place - 1])]
    start = find_start([rows[place] for place in places[:ROWS_TO_JUDGE]])
    first = last = places[start.row]
    header = rows[first]
    if upper := _upper_header(rows, merges, first):
        first, last, header = upper
    has_header = start.is_header or last > first
    end = _end(rows, is_filled, last)

    body = [rows[place] for place in range(last + has_header, end) if is_filled[place]]
    filling = [merge for merge in merges if last + has_header <= merge.top < min(merge.bottom, end)]
    filled_rows: set[tuple[int, int]] = set()
    for merge in filling:
        # Only downwards: a value that was copied across would be counted in several columns.
        for place in range(merge.top + 1, min(merge.bottom + 1, end)):
            if (place, merge.left) in filled_rows:
                break  # Merged ranges overlap only in a damaged file.
            filled_rows.add((place, merge.left))
            if not rows[place][merge.left]:
                rows[place][merge.left] = rows[merge.top][merge.left]
    if has_header:
        has_values = any(is_value(cell) for row in body[:ROWS_TO_JUDGE] for cell in row)
        is_repeat = (header, rows[first], rows[last]) if has_values or len(filled(header)) > 1 else ()
        body = [[" ".join(name.split()) for name in header], *(row for row in body if row not in is_repeat)]
    used = [place for place in range(len(header)) if any(row[place].strip() for row in body)]
    if len(used) < len(header):
        body = [[row[place] for place in used] for row in body]
    notes = [" ".join(filled(row)) for row in rows[:first] + rows[end:] if filled(row)]
    return Tidy(body, has_header, notes, bool(filling))


def _upper_header(rows: Rows, merges: list[Merge], start: int) -> tuple[int, int, list[str]] | None:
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
        is_data = any(is_value(name) and not re.fullmatch(r"(19|20)\d\d", name) for name in lower)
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


def _end(rows: Rows, is_filled: list[bool], header: int) -> int:
    """Where the notes begin: lone remarks under an empty row, in a table of several columns."""
    end = len(rows)
    if len(filled(rows[header])) < 2:
        return end
    for place in range(len(rows) - 1, header + 1, -1):
        cells = filled(rows[place])
        if len(cells) > 1 or (cells and not _is_note(rows, place, header)):
            break
        if cells and not is_filled[place - 1]:
            end = place
    return end


def _is_note(rows: Rows, place: int, header: int) -> bool:
    column, text = next((column, cell.strip()) for column, cell in enumerate(rows[place]) if cell.strip())
    if _NOTE.match(text):
        return True
    above = [row for row in rows[header + 1 : place][:ROWS_TO_JUDGE] if len(filled(row)) > 1]
    usual_words = max((len(row[column].split()) for row in above), default=len(text))
    is_first = not any(row[:column] and filled(row[:column]) for row in above)
    return is_first and len(text.split()) > 2 * usual_words + 2
