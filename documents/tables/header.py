"""Finds where a table starts under its titles, for attachments and batches alike.

The header is the row that has the names which the caller expects, or else the first that is shaped like
one. In doubt a row is kept, since it may be data.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from .notations import is_value, is_year, meaning_of

MAX_TITLE_ROWS = 100
ROWS_TO_JUDGE = 200

Rows = Sequence[Sequence[str]]


class Start(NamedTuple):
    row: int
    is_header: bool
    rival: int | None = None
    """Another row that could as well be the header."""


def filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


class Names(NamedTuple):
    """The folded names that a header is expected to have."""

    needed: frozenset[str] = frozenset()
    usual: frozenset[str] = frozenset()
    """These count only beside a needed one."""

    def held_by(self, row: Sequence[str]) -> int:
        cells = set(map(folded, row)) if self.needed else set()
        return len(cells & (self.needed | self.usual)) if cells & self.needed else 0


ANY_NAMES = Names()


def find_start(rows: Rows, names: Names = ANY_NAMES) -> Start:
    """Judges by the first rows, at least one of which must be filled."""
    rows = rows[:ROWS_TO_JUDGE]
    by_shape = _by_shape(rows)
    held = [names.held_by(row) for row in rows[: MAX_TITLE_ROWS + 1]]
    if not (most := max(held)):
        return by_shape
    first, *others = (place for place, count in enumerate(held) if count == most)
    width = len(filled(rows[first]))
    # A title may be a column's name, and so may a cell.
    for place in others:
        row, below = rows[place], [other for other in rows[place + 1 :] if filled(other)]
        is_next = not any(map(filled, rows[first + 1 : place]))
        is_likelier = len(filled(row)) > width or _heads_values(row, below) or (is_next and width == 1)
        is_repeat = [*map(folded, filled(row))] == [*map(folded, filled(rows[first]))]
        if is_likelier and not is_repeat and _is_header(row, below):
            return Start(place, True) if by_shape.row == place else Start(first, True, place)
    is_under_table = by_shape.row < first and len(filled(rows[by_shape.row])) >= width > 1
    is_doubtful = is_under_table and (most == 1 or (held[by_shape.row] and by_shape.row < first - 2))
    return Start(first, True, by_shape.row if is_doubtful else None)


def _by_shape(rows: Rows) -> Start:
    places = [place for place, row in enumerate(rows) if filled(row)]
    widths = sorted(len(filled(rows[place])) for place in places)
    width = widths[len(widths) * 9 // 10]
    for rank, place in enumerate(places[:MAX_TITLE_ROWS]):
        above = [filled(rows[other]) for other in places[:rank]]
        if not _are_titles(above, len(places) > 4 * rank):
            break
        cells, below = filled(rows[place]), [rows[other] for other in places[rank + 1 :]]
        is_apart = rank > 0 and places[rank - 1] < place - 1
        if width == 1:
            if is_apart and rank <= 3 and meaning_of(cells[0]) is None and _heads_values(rows[place], below):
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
    if len(cells) > 2 and not is_caption:
        return False
    places = [place for place, row in enumerate(following) if filled(row)]
    for place, row in enumerate(following[:MAX_TITLE_ROWS]):
        names, is_apart = filled(row), place > 0 and not filled(following[place - 1])
        if len(names) > 1 and not (is_caption and _is_caption(names)):
            rest = [following[other] for other in places if other > place]
            signs = (len(names) > len(cells)) + (is_caption or is_apart)
            is_over = signs > 0 and signs + _heads_values(row, rest) >= 2 and _is_header(row, rest)
            if is_over or len(names) > 2 or is_apart:
                return is_over
            if len(rest) < 3 * (place + 2) or not _are_titles([names], True):
                break
    return False


def _is_caption(cells: list[str]) -> bool:
    return cells[0].startswith("#") or (len(cells) == 2 and cells[0].endswith((":", "=")))


def _are_titles(rows: list[list[str]], is_far_shorter: bool) -> bool:
    """A lone number may be a result. Rows of several cells may be a small table, unless they are a few
    pairs such as `Author, Ann` above a long one."""
    uncaptioned = [row for row in rows if not _is_caption(row)]
    has_number = any(_is_amount(cell) for row in uncaptioned for cell in row)
    return not has_number and sum(len(row) > 1 + is_far_shorter for row in uncaptioned) <= 1


@lru_cache(maxsize=4 * MAX_TITLE_ROWS)  # The same titles are judged again for each row under them.
def _is_amount(cell: str) -> bool:
    return meaning_of(cell) == "number" and not is_year(cell)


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
    if all(map(is_year, values)):
        steps = {int(later) - int(earlier) for earlier, later in pairwise(values)}
        in_order, is_alike = len(steps) == 1 and steps != {0}, is_year
    else:
        in_order, is_alike = len(values) > 1 and all(map(_is_date, values)), _is_date
    under = [cell for other in below for name, cell in zip(row, other, strict=False) if is_value(name)]
    return in_order and 2 * sum(map(is_alike, filled(under))) < len(filled(under))


def _heads_values(row: Sequence[str], below: Rows) -> bool:
    """Whether a word of this row stands over a column of numbers or dates."""
    for place, name in enumerate(row):
        if meaning_of(name.strip()) is None:
            under = filled([other[place] for other in below[:30] if place < len(other)])
            if under and sum(map(is_value, under)) >= 0.8 * len(under):
                return True
    return False


def _is_date(cell: str) -> bool:
    return meaning_of(cell) == "date"
