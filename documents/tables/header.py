"""Finds where a table starts under its titles. In doubt a row is kept, since it may be data."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .notations import is_value, notation_of

MAX_TITLE_ROWS = 50
ROWS_TO_JUDGE = 200

Rows = Sequence[Sequence[str]]

_CAPTION = re.compile(
    r"#.*|.*[:=]|(?:report|generated|exported|prepared|created|printed|updated|author|period|source)\b.*",
    re.IGNORECASE,
)


class Start(NamedTuple):
    row: int
    is_header: bool


def filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def find_start(rows: Rows) -> Start:
    """Judges by the first rows, at least one of which must be filled."""
    rows = rows[:ROWS_TO_JUDGE]
    places = [place for place, row in enumerate(rows) if filled(row)]
    widths = sorted(len(filled(rows[place])) for place in places)
    width = widths[len(widths) * 9 // 10]
    for rank, place in enumerate(places[:MAX_TITLE_ROWS]):
        above = [filled(rows[other]) for other in places[:rank]]
        if not _are_titles(above):
            break
        cells, below = filled(rows[place]), [rows[other] for other in places[rank + 1 :]]
        is_apart = rank > 0 and places[rank - 1] < place - 1
        if width == 1:
            if is_apart and rank <= 3 and notation_of(cells[0]) is None and _heads_values(rows[place], below):
                return Start(place, True)
        elif _is_wide(cells, width, above) and not _is_title_over(cells, rows[place + 1 :]):
            if _is_header(rows[place], below) and (below or not above):
                return Start(place, True)
            if is_apart and all(len(title) == 1 and " " in title[0] for title in above):
                return Start(place, False)
            break
    first, *rest = (rows[place] for place in places)
    return Start(places[0], _is_header(first, rest) or _heads_values(first, rest))


def _is_wide(cells: list[str], width: int, above: list[list[str]]) -> bool:
    return len(cells) > 1 and 2 * len(cells) >= width and all(len(title) <= len(cells) for title in above)


def _is_title_over(cells: list[str], following: Rows) -> bool:
    """Whether the cells are a title that is as wide as a narrow table, such as `Period:, 2024`."""
    is_caption = _is_caption(cells)
    is_marked = is_caption and (cells[0].startswith("#") or cells[0].endswith((":", "=")))
    if len(cells) > 2 and not is_caption:
        return False
    for place, row in enumerate(following[:MAX_TITLE_ROWS]):
        names = filled(row)
        if len(names) > 1 and not (is_caption and _is_caption(names)):
            rest = [other for other in following[place + 1 :] if filled(other)]
            is_apart = place > 0 and not filled(following[place - 1])
            signs = (
                len(names) > len(cells),
                _heads_values(row, rest),
                is_marked or (is_caption and is_apart),
            )
            return _is_header(row, rest) and sum(signs) >= 2
    return False


def _is_caption(cells: list[str]) -> bool:
    return cells[0].startswith("#") or (len(cells) == 2 and bool(_CAPTION.fullmatch(cells[0])))


def _are_titles(rows: list[list[str]]) -> bool:
    """Two rows of several cells may be a small table, and a lone number may be a result."""
    uncaptioned = [row for row in rows if not _is_caption(row)]
    notations = [notation_of(cell) for row in uncaptioned for cell in row if not _is_year(cell)]
    has_number = any(notation and notation.meaning == "number" for notation in notations)
    return not has_number and sum(len(row) > 1 for row in uncaptioned) <= 1


def _is_header(row: Sequence[str], below: Rows) -> bool:
    values = [cell for cell in filled(row) if is_value(cell)]
    if values:
        return _is_series(values, row, below)
    if _heads_values(row, below):
        return True
    # Among words alone, a name that comes again in its column is a value.
    others = [other for other in below if filled(other) != filled(row)]
    return not any(
        name.strip() and name == cell for other in others for name, cell in zip(row, other, strict=False)
    )


def _is_series(values: list[str], row: Sequence[str], below: Rows) -> bool:
    """Whether these are years or dates that name columns, over cells of another kind."""
    if all(map(_is_year, values)):
        steps = {int(later) - int(earlier) for earlier, later in pairwise(values)}
        in_order, is_alike = len(steps) == 1 and steps != {0}, _is_year
    else:
        in_order, is_alike = len(values) > 1 and all(map(_is_date, values)), _is_date
    under = [cell for other in below for name, cell in zip(row, other, strict=False) if is_value(name)]
    return in_order and 2 * sum(map(is_alike, filled(under))) < len(filled(under))


def _heads_values(row: Sequence[str], below: Rows) -> bool:
    """Whether a word of this row stands over a column of numbers or dates."""
    for place, name in enumerate(row):
        if notation_of(name.strip()) is None:
            under = filled([other[place] for other in below[:30] if place < len(other)])
            if under and sum(map(is_value, under)) >= 0.8 * len(under):
                return True
    return False


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)[0-9][0-9]", cell))


def _is_date(cell: str) -> bool:
    notation = notation_of(cell)
    return notation is not None and notation.meaning == "date"
