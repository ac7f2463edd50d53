"""Reads a workbook that a person has saved, and finds the cells that are not as they were written."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from ....answers.evidence.wording import brief
from ....documents.isolation import contained
from ....documents.tables.header import folded
from ....documents.tables.sheets import Sheet, read_sheets
from ....documents.tables.survey import cell_name
from ....state.errors import InputError
from ...columns import TAGS
from ..lines import Item
from .cells import cell_of, comparable, digest
from .displacement import Column
from .editions import Edition
from .tags import Tag, read_tag

ADVICE_ON_MARKS = (
    "Type a correction over the answer or a field. To say that a row is right as it is, put TRUE or x here. "
    "The next `ripieno batch` or `ripieno review` takes both in."
)
ADVICE_ON_TAGS = "This tells Ripieno which row is which. Leave it as it is, and always sort whole rows."
_ADVICE = {digest(ADVICE_ON_MARKS), digest(ADVICE_ON_TAGS)}


@dataclass
class SavedTable:
    """The lines of one edition in one sheet, in their present order."""

    edition: Edition
    sheet: Sheet
    header: int
    """Its place among the sheet's rows."""
    places: dict[str, int]
    """Where each of the edition's columns now is. A deleted one is missing."""
    lines: list["SavedLine"] = field(default_factory=list)

    @cached_property
    def order(self) -> dict[str, int]:
        """Where each column was written."""
        return {column: place for place, column in enumerate(self.edition.columns)}

    @cached_property
    def is_copy(self) -> bool:
        """Whether a program copied the values into a new workbook, which loses our notes on the header."""
        return _ADVICE.isdisjoint(digest(text) for _, text in self.sheet.survey.comments)

    @cached_property
    def changed(self) -> dict[str, list[int]]:
        """For each column, the places in `lines` of the cells that are not as they were written."""
        kept = filter(self.places.__contains__, self.edition.columns[:-1])
        return {name: self.column(name).changed() for name in kept}

    def column(self, name: str) -> Column:
        place, order = self.places[name], self.order[name]
        return Column(
            [line.cells[place] for line in self.lines], [line.tag.digest_at(order) for line in self.lines]
        )


class SavedLine(NamedTuple):
    table: SavedTable
    tag: Tag
    number: int
    """Its place among the sheet's rows."""
    cells: list[str]

    def text(self, column: str) -> str:
        return self.cells[self.table.places[column]]

    def is_text(self, column: str) -> bool:
        return not self.table.sheet.types[self.number][self.table.places[column]]

    def written_digest(self, column: str) -> str:
        return self.tag.digest_at(self.table.order[column])

    def name(self, column: str | None = None) -> str:
        """Such as `Answers!C5`. With no column, it is that of the tag."""
        table = self.table
        return _name(table.sheet, self.number, table.places[column or table.edition.columns[-1]])


class SavedWorkbook:
    def __init__(self, path: Path, data: bytes, editions: dict[str, Edition]) -> None:
        self.path, self.editions = path, editions
        self.tables: list[SavedTable] = []
        self.additions: list[str] = []
        """What the user added, in words."""
        known = {edition.long_texts for edition in editions.values()}
        for sheet in contained(partial(read_sheets, with_types=True), str(path), data):
            if tables := self._tables_in(sheet):
                self.tables += tables
                self.additions += _additions(sheet, tables)
            elif _holds_anything(sheet) and sheet_digest(sheet.rows) not in known:
                self.additions.append(f"the sheet {sheet.title!r}")
        if not self.tables:
            raise self.unmatched(f"it has no rows under a column {TAGS}")
        self._require_each_line_once()

    def unmatched(self, cause: str, advice: str = "") -> InputError:
        return InputError(
            f"The rows of {self.path} can't be matched with the batch's, since {cause}. Nothing was "
            f"taken in. Undo that change, or move the file away, and run the command again.{advice}"
        )

    def _tables_in(self, sheet: Sheet) -> list[SavedTable]:
        names = {_heading(edition.columns[-1]) for edition in self.editions.values()}
        # The header may be anywhere: under a title, or sorted in among the rows.
        headers = (
            number for number, row in enumerate(sheet.rows) if not names.isdisjoint(map(_heading, row))
        )
        if (top := next(headers, None)) is None:
            return []
        header = list(map(_heading, sheet.rows[top]))
        place = header.index(max(names.intersection(header), key=len))
        tables: dict[str, SavedTable] = {}
        for number, cells in enumerate(sheet.rows):
            if (tag := read_tag(cells[place])) is None:
                continue
            if tag.edition not in self.editions:
                raise self.unmatched(f"{_name(sheet, number, place)} is from another batch")
            if tag.edition not in tables:
                edition = self.editions[tag.edition]
                tables[tag.edition] = SavedTable(edition, sheet, top, self._places(edition, header))
            tables[tag.edition].lines.append(SavedLine(tables[tag.edition], tag, number, cells))
        return list(tables.values())

    def _places(self, edition: Edition, header: list[str]) -> dict[str, int]:
        found: dict[str, list[int]] = defaultdict(list)
        for place, name in enumerate(header):
            found[name].append(place)
        headings = {column: _heading(cell_of(column).text()) for column in edition.columns}
        places = {column: found[name].pop(0) for column, name in headings.items() if found[name]}
        for column, name in headings.items():
            if name and found[name]:
                raise self.unmatched(f"it has two columns named {brief(column)!r}")
        return places

    def _require_each_line_once(self) -> None:
        seen: dict[tuple[str, Item], SavedLine] = {}
        for line in (line for table in self.tables for line in table.lines):
            if (first := seen.setdefault((line.tag.id, line.tag.item), line)) is not line:
                raise self.unmatched(f"{first.name()} and {line.name()} are the same row")


def sheet_digest(rows: Iterable[list[str]]) -> str:
    return digest(" ".join(digest(cell) for row in rows for cell in row if cell), 12)


def _heading(text: str) -> str:
    return folded(comparable(text))


def _holds_anything(sheet: Sheet) -> bool:
    return bool(sheet.rows or sheet.survey.comments or sheet.survey.has_drawing)


def _additions(sheet: Sheet, tables: list[SavedTable]) -> Iterator[str]:
    columns = {place for table in tables for place in table.places.values()}
    lines = {line.number: line for table in tables for line in table.lines}
    tags, header = tables[0].edition.columns[-1], tables[0].header
    for place, name in enumerate(sheet.rows[header]):
        if place not in columns and any(row[place].strip() for row in sheet.rows):
            yield f"the column {brief(name)!r}" if name else f"the cells under {_name(sheet, header, place)}"
    for number, row in enumerate(sheet.rows):
        if number not in lines and number != header and any(row[place].strip() for place in columns):
            yield f"row {sheet.origin[0] + number + 1} of {sheet.title!r}, which has no valid {tags}"
    for cell, text in sheet.survey.comments:
        line = lines.get(int(cell.lstrip(ascii_uppercase) or 0) - 1 - sheet.origin[0])
        if digest(text) not in (line.tag.digests_from(len(line.table.order) - 1) if line else _ADVICE):
            yield f"the note on {sheet.title}!{cell}"
    if sheet.survey.has_drawing:
        yield f"a chart or picture in {sheet.title!r}"


def _name(sheet: Sheet, row: int, column: int) -> str:
    return f"{sheet.title}!{cell_name(sheet.origin[0] + row, sheet.origin[1] + column)}"
