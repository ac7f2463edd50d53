"""Undoes what a program such as pandas does to cells that nobody edited, as when it makes 7 of `007`."""

from collections.abc import Iterable
from contextlib import suppress
from math import isclose

from ....documents.tables.values import UNCALCULATED
from ...columns import AddedColumns
from ..answers import Answers
from ..rows import StoredRow
from .cells import MAX_DIGITS, Cell, added_cells, digest, input_cells
from .reading import SavedLine

_TRUTHS = {"false": 0, "true": 1}


def undo_conversions(
    row: StoredRow, lines: Iterable[SavedLine], added: AddedColumns, answers: Answers
) -> None:
    """Puts our own text back into these lines' cells.

    Such a program also empties a text like `N/A`. A field is left so, since a person may have cleared it.
    """
    types, fields = added.types_by_column(), set(added.fields.values())
    by_item = {one.item: added_cells(one, types, added.own["answer"]) for one in answers.lines(row, added)}
    for line in lines:
        inputs = line.table.edition.columns[: line.table.edition.inputs]
        cells = dict(zip(inputs, input_cells(row, inputs), strict=True)) | by_item.get(line.tag.item, {})
        for column in cells.keys() & line.table.places.keys():
            cell, saved = cells[column], line.text(column)
            if digest(saved) == line.written_digest(column):
                continue
            if _is_converted(cell, saved, line.is_text(column)) if saved else column not in fields:
                line.cells[line.table.places[column]] = cell.text()


def _is_converted(ours: Cell, saved: str, is_saved_as_text: bool) -> bool:
    if ours.text().startswith("="):  # It was saved as a formula, with no value or with 0.
        return saved == "0" or saved.startswith(UNCALCULATED)
    if is_saved_as_text and isinstance(ours.value, str):
        return False
    is_rounded = isinstance(ours.value, str) and len(ours.value) > MAX_DIGITS
    with suppress(ValueError):
        return isclose(_number(ours.text()), _number(saved), rel_tol=is_rounded * 10 ** (1 - MAX_DIGITS))
    return False


def _number(text: str) -> float:
    return float(_TRUTHS.get(text.casefold(), text))
