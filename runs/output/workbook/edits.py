"""Takes the corrections that were typed into a workbook into the review's log."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ....answers.evidence.wording import brief
from ....state.errors import InputError
from ...columns import AddedColumns
from ...log import Entry
from ..answers import Answers
from ..rows import opened_rows
from .conversions import undo_conversions
from .displacement import has_moved, is_reordered, looks_displaced
from .editions import Edition, Editions
from .merging import CellError, RowEdit, mark_in
from .reading import SavedLine, SavedTable, SavedWorkbook

MOST_TOLD = 5


class Intake(NamedTuple):
    new: int
    """The rows that got a verdict just now."""
    rows: int
    """The rows with edits that have been taken in, now or before."""
    additions: list[str]
    """The user's other work in the workbook, in words. Writing the output again would lose it."""


def take_in(path: Path, data: bytes, folder: Path, settings: Entry) -> Intake:
    """Raises InputError for a cell that is refused, once the other rows' corrections are on disk."""
    editions = Editions(folder)
    book = SavedWorkbook(path, data, editions.written)
    added = {table.edition.name: _added_columns(table.edition, settings) for table in book.tables}
    _undo_conversions(book, added, folder, settings)
    for table in book.tables:
        _require_whole_rows(book, table, added[table.edition.name])
    lines = _by_row(book.tables)
    additions = [*book.additions, *_other_changes(book, added), *_deleted_items(lines)]
    edited = {
        table.lines[at].tag.id
        for table in book.tables
        for column in added[table.edition.name].typed_in()
        for at in table.changed.get(column, ())
    }
    edited |= {id for id, own in lines.items() if (own[0].tag.edition, id) in editions.taken}
    if not edited:
        return Intake(0, 0, additions)

    answers, edits, faults = Answers(folder, settings), list[RowEdit](), list[str]()
    with answers.reviews.held(), opened_rows(folder) as (_, rows):
        for row in (row for row in rows if row.id in edited):
            edited.remove(row.id)
            edition = lines[row.id][0].tag.edition
            taken = editions.taken.get((edition, row.id), [])
            try:
                edits.append(RowEdit(row, lines[row.id], added[edition], answers, taken))
            except CellError as error:
                faults.append(str(error))
        faults += (f"{lines[id][0].name()}: The input no longer has this row." for id in edited)
        before = answers.reviews.length
        answers.reviews.record_all((edit.found.sample, edit.answer) for edit in edits if edit.answer)
        editions.add(*(taken for edit in edits for taken in edit.taken))
        new = answers.reviews.length - before
    if faults:
        more = [f"There are {len(faults) - MOST_TOLD:,} more."] * (len(faults) > MOST_TOLD)
        ending = (
            "Its other corrections are saved, and the file is as you left it. "
            "Mend these cells or move the file away, and then its review or its batch can go on."
        )
        raise InputError(
            "\n".join([f"{path} has edits that can't be taken in.", *faults[:MOST_TOLD], *more, ending])
        )
    return Intake(
        new,
        sum((lines[edit.row.id][0].tag.edition, edit.row.id) in editions.taken for edit in edits),
        additions,
    )


def _by_row(tables: list[SavedTable]) -> dict[str, list[SavedLine]]:
    lines = defaultdict(list)
    for line in (line for table in tables for line in table.lines):
        lines[line.tag.id].append(line)
    return lines


def _added_columns(edition: Edition, settings: Entry) -> AddedColumns:
    inputs = edition.columns[: edition.inputs]
    return AddedColumns(inputs, settings.get("schema"), edition.has_files, edition.rows_from)


def _undo_conversions(
    book: SavedWorkbook, added: dict[str, AddedColumns], folder: Path, settings: Entry
) -> None:
    for table in (table for table in book.tables if table.is_copy):
        answers, lines = Answers(folder, settings), _by_row([table])
        with opened_rows(folder) as (_, rows):
            for row in (row for row in rows if row.id in lines):
                undo_conversions(row, lines[row.id], added[table.edition.name], answers)


def _require_whole_rows(book: SavedWorkbook, table: SavedTable, added: AddedColumns) -> None:
    marks = added.own["reviewed"]
    vouched = {at for at in table.changed.get(marks, ()) if mark_in(table.lines[at].text(marks))}
    for column, changed in table.changed.items():
        if not changed:
            continue
        cells = table.column(column)
        cause = f"cells of {brief(column)!r} have moved to other rows, as when only some columns are sorted"
        if has_moved(cells, changed) if column not in added.typed_in() else is_reordered(cells, changed):
            raise book.unmatched(f"{cause} (the first is {table.lines[changed[0]].name(column)})")
        unvouched = changed if column == marks else [at for at in changed if at not in vouched]
        if column in added.typed_in() and looks_displaced(cells, unvouched):
            raise book.unmatched(
                f"{cause} (the first is {table.lines[unvouched[0]].name(column)})",
                f" If you typed them yourself, say so with TRUE in the column {marks} of those rows.",
            )


def _other_changes(book: SavedWorkbook, added: dict[str, AddedColumns]) -> Iterator[str]:
    for table in book.tables:
        for column, changed in table.changed.items():
            if column not in added[table.edition.name].typed_in():
                yield from (f"your change to {table.lines[at].name(column)}" for at in changed)


def _deleted_items(lines: dict[str, list[SavedLine]]) -> Iterator[str]:
    """Whoever deletes a whole row wants it out of sight. With an item, they may mean a correction."""
    for own in lines.values():
        if len(own) < own[0].tag.lines:
            yield f"the deletion of an item near {own[0].name()} (remove items in `ripieno review`)"
