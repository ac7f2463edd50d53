"""Merges what was typed into one row's cells with that row's answer, which may have changed meanwhile."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....answers.evidence.wording import brief
from ....answers.structured.fields import path_name
from ....answers.structured.json_text import as_json
from ....documents.tables.values import UNCALCULATED
from ....state.errors import InputError
from ...columns import AddedColumns
from ...corrections import corrected, same_answer, valid_answer
from ...tables.fields import EACH
from ..answers import Answers
from ..findings import Findings
from ..lines import Item, lines_of, path_of
from ..rows import StoredRow
from .cells import Cell, added_cells, digest
from .editions import Taken
from .reading import SavedLine
from .tags import question_digest

_MARKS = {"true": True, "x": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}
_GARBLED_BY_SAVING = re.compile(r"_x[0-9A-Fa-f]{4}_x[0-9A-Fa-f]{4}_")
"""LibreOffice saves `_x0041_x0042_` as `_x0041B`."""
_USE_THE_REVIEW = "Change it in `ripieno review`."


class CellError(Exception):
    """An edit that can't be taken in."""


class _Edit(NamedTuple):
    line: SavedLine
    column: str
    text: str

    def refused(self, reason: str) -> CellError:
        return CellError(f"{self.line.name(self.column)}: {reason}")


def mark_in(text: str) -> bool | None:
    """Whether a cell says that its row has been read. None if it says something else."""
    return _MARKS.get(text.strip().casefold())


class RowEdit:
    """Compares each cell as we last knew it, as it was saved, and as we would write it now.

    Only a cell that differs from the first is an edit, so a stale one undoes nothing.
    """

    def __init__(
        self,
        row: StoredRow,
        lines: list[SavedLine],
        added: AddedColumns,
        answers: Answers,
        taken: list[Taken],
    ) -> None:
        self.row, self.lines, self.added, self.settings = row, lines, added, answers.settings
        self.found = answers.findings(row)
        self._earlier, self._marks = taken, added.own["reviewed"]
        self._now = self._cells(self.found)
        edits = list(self._edits())
        news = [edit for edit in edits if digest(edit.text) != self._digest_now(edit.line, edit.column)]
        for edit in news:
            self._require_mergeable(edit)
        self.answer = self._verdict(news) if news else None
        """None if the edits change nothing."""
        after = (
            self._cells(Findings(self.found.sample, self.found.has_schema, self.answer))
            if self.answer
            else self._now
        )
        self.taken = [
            Taken(line.tag.edition, row.id, _key(line, column), digest(text), _digest_in(after, line, column))
            for line, column, text in edits
        ]

    def _cells(self, found: Findings) -> dict[Item, dict[str, Cell]]:
        types, lines = self.added.types_by_column(), lines_of(self.row, found, None, self.added, False)
        return {line.item: added_cells(line, types, self.added.own["answer"]) for line in lines}

    def _edits(self) -> Iterator[_Edit]:
        for line in self.lines:
            for column in filter(line.table.places.__contains__, self.added.typed_in()):
                edit = _Edit(line, column, line.text(column))
                if column == self._marks:
                    if (mark := mark_in(edit.text)) is None:
                        raise edit.refused(
                            f"Put TRUE or x there if the row is right, not {brief(edit.text, 40)!r}."
                        )
                    edit = edit._replace(text=Cell(mark).text())
                if digest(edit.text) != self._known(line, column)[-1].typed:
                    yield edit

    def _known(self, line: SavedLine, column: str) -> list[Taken]:
        """The cell as it was written, and then as it was each time that it was taken in."""
        key, written = _key(line, column), line.written_digest(column)
        first = Taken(line.tag.edition, self.row.id, key, written, written)
        return [first, *(taken for taken in self._earlier if taken.cell == key)]

    def _digest_now(self, line: SavedLine, column: str) -> str:
        return _digest_in(self._now, line, column)

    def _require_mergeable(self, edit: _Edit) -> None:
        line, column, text = edit
        edition = line.table.edition
        if line.tag.question != question_digest(self.row.fingerprint):
            raise edit.refused("The row has had another question since this workbook was written.")
        if any(other.tag.edition != edition.name for other in self.lines):
            raise edit.refused("The lines of this row come from different versions of the output.")
        for name in edition.columns[: edition.inputs]:
            if name in line.table.places and digest(line.text(name)) != line.written_digest(name):
                raise edit.refused(f"{line.name(name)} was changed too, so this may be about another row.")
        if any(digest(text) == known.typed for known in self._known(line, column)):
            raise edit.refused(
                "A later edit of this cell has been taken in, so this may be an older copy. "
                "To take that edit back, use `ripieno review`."
            )
        if not text and line.table.is_copy:
            raise edit.refused(
                "The program that copied this workbook may have emptied the cell, as pandas does with N/A "
                "unless it is given keep_default_na=False. To clear a field, use `ripieno review`."
            )
        if text.startswith(UNCALCULATED):
            raise edit.refused("The formula has no value. Open the file in Excel, and save it.")
        if any(
            self._digest_now(line, name) != self._known(line, name)[-1].became
            for name in self._rests_on(edit)
        ):
            raise edit.refused(f"The answer has changed since this workbook was written. {_USE_THE_REVIEW}")
        if (cell := self._now[line.tag.item][column]).whole:
            raise edit.refused(f"The cell holds only the beginning of a long text. {_USE_THE_REVIEW}")
        if _GARBLED_BY_SAVING.search(cell.text()):
            raise edit.refused(f"Merely saving the workbook can change such a text. {_USE_THE_REVIEW}")

    def _rests_on(self, edit: _Edit) -> list[str]:
        """The columns that must still be as the person saw them."""
        fields = self.added.typed_in()
        if edit.column == self._marks:
            return list(fields)
        # In a list that has changed, the same place may be another item's.
        of_items = [column for column, field in fields.items() if EACH in field]
        return of_items if edit.column in of_items else [edit.column]

    def _verdict(self, edits: list[_Edit]) -> str | None:
        values = [edit for edit in edits if edit.column != self._marks]
        found, schema = self.found, self.settings.get("schema")
        standing = as_json(found.data) if schema is not None and found.answer is not None else found.answer
        if not values and not mark_in(edits[0].text):
            raise edits[0].refused("To take back a verdict, use `ripieno review`.")
        if not values and standing is None:
            raise edits[0].refused("The row has no answer that could be right. Type the right one.")
        typed: dict[str, _Edit] = {}
        for edit in values:
            field = self.added.typed_in()[edit.column]
            # On the line of an empty list, the cells are those of a first item.
            path = path_of(field, (*edit.line.tag.item, *[0] * len(field))) or ()
            if (other := typed.setdefault(path_name(path), edit)).text != edit.text:
                raise edit.refused(f"{other.line.name(other.column)} gives the same field another value.")
        whole = typed.pop(path_name(()), None)
        try:
            answer = (
                valid_answer(whole.text if whole else standing, self.settings)
                if whole or not typed
                else standing
            )
            if typed and schema is not None:
                merged = corrected(answer, {path: edit.text for path, edit in typed.items()}, schema)
                if whole and not same_answer(merged, answer, self.settings):
                    raise InputError("The whole answer and its fields were both changed, and they differ.")
                answer = merged
        except InputError as error:
            cells = ", ".join(edit.line.name(edit.column) for edit in (values or edits)[:8])
            raise CellError(f"{cells}: {error}") from None
        # A script may respell a whole column, and that is no sign that anybody read it.
        is_marked = any(edit.column == self._marks and mark_in(edit.text) for edit in edits)
        return answer if is_marked or not same_answer(answer, standing, self.settings) else None


def _key(line: SavedLine, column: str) -> str:
    return f"{column} {list(line.tag.item)}"


def _digest_in(cells: dict[Item, dict[str, Cell]], line: SavedLine, column: str) -> str:
    """Empty if the answer no longer has the line's item."""
    return digest(cells[line.tag.item][column].text()) if line.tag.item in cells else ""
