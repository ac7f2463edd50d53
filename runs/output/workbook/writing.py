"""Writes the output as a workbook, a line at a time."""

import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from functools import cache
from pathlib import Path
from typing import Any, cast

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from ....documents.tables.cell_types import GENERAL
from ...columns import AddedColumns
from ..lines import Line
from ..rows import Layout
from .cells import LONG_TEXTS, PIECE, Cell, added_cells, cell_of, digest, input_cells, name_of_long_text
from .editions import Edition, Editions
from .marks import Mark, marks_of
from .reading import ADVICE_ON_MARKS, ADVICE_ON_TAGS, sheet_digest
from .tags import Tag, question_digest

SHEET = "Answers"
MAX_LINES = 1_048_575
"""Under a sheet's header. Further lines go on to another sheet."""
LINES_FOR_WIDTHS = 500
NARROWEST, WIDEST = 8, 60
MAX_LIST = 255
"""The characters of all the choices in a cell's menu."""

_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


class _Worksheet(Worksheet):
    @staticmethod
    def _escape_control_characters(data: Any) -> Any:
        """The library's own misses escapes that overlap, as in `_x0041_x0042_`, and so changes the text."""
        return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", data) if isinstance(data, str) else data


def write_workbook(
    path: Path,
    folder: Path,
    layout: Layout,
    added: AddedColumns,
    lines: Iterable[Line],
    choices: Sequence[str],
) -> None:
    with _new_workbook(path, folder) as book:
        writer = _Writer(book, layout, added, choices)
        for line in lines:
            writer.add(line)
        edition = writer.finish()
    Editions(folder).add(edition)


@contextmanager
def _new_workbook(path: Path, folder: Path) -> Iterator[Workbook]:
    # The library's own files hold the rows too, so they stay in the batch's private folder. Under one name,
    # those that a kill leaves go with the next writing.
    (scratch := folder / ".sheets").mkdir(exist_ok=True)
    book = Workbook(path, {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True})
    try:
        with book:
            yield book
    except FileCreateError as error:
        raise error.args[0] from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


class _Writer:
    def __init__(self, book: Workbook, layout: Layout, added: AddedColumns, choices: Sequence[str]) -> None:
        self.book, self.layout, self.added, self.choices = book, layout, added, choices
        self.edition = secrets.token_hex(4)
        self.columns = [*layout.shape.columns, *added.names(), added.tags]
        self.places = {name: place for place, name in enumerate(self.columns)}
        self.types = added.types_by_column()
        self.widths = [len(name) + 3 for name in self.columns]  # With room for the filter's button.
        self.long_texts: dict[str, str] = {}
        self.format = cache(self._format)
        self.tag_format = book.add_format({"font_color": "#999999", "align": "fill"})
        self._begin_sheet()

    def add(self, line: Line) -> None:
        if self.lines == MAX_LINES:
            self._finish_sheet()
            self._begin_sheet()
        self.lines += 1
        own = added_cells(line, self.types, self.added.own["answer"])
        cells = input_cells(line.row, self.layout.shape.columns)
        cells += (own.get(name) or Cell(None) for name in self.added.names())
        marks = {self.places[column]: mark for column, mark in marks_of(line, self.added).items()}
        for place, cell in enumerate(cells):
            self._write(place, cell, marks.get(place))
        texts = [cell.text() for cell in cells]
        if self.lines <= LINES_FOR_WIDTHS:
            self.widths[:-1] = map(max, self.widths, (len(text) + 2 for text in texts))
        digests = "".join(map(digest, [*texts, *(mark.comment for mark in marks.values())]))
        tag = Tag(
            line.row.id, line.item, line.lines, self.edition, question_digest(line.row.fingerprint), digests
        )
        self.sheet.write_string(self.lines, len(cells), tag.written(), self.tag_format)

    def finish(self) -> Edition:
        self._finish_sheet()
        rows = [
            [name, *(text[start : start + PIECE] for start in range(0, len(text), PIECE))]
            for name, text in self.long_texts.items()
        ]
        if rows:
            sheet = self.book.add_worksheet(LONG_TEXTS, _Worksheet)
            sheet.set_column(0, 0, 20)
            for number, pieces in enumerate(rows):
                for place, piece in enumerate(pieces):
                    sheet.write_string(number, place, piece)
        layout, long_texts = self.layout, sheet_digest(rows) if rows else None
        inputs = len(layout.shape.columns)
        return Edition(self.edition, self.columns, inputs, layout.has_files, layout.rows_from, long_texts)

    def _write(self, place: int, cell: Cell, mark: Mark | None) -> None:
        sheet, value = self.sheet, cell.value
        where, style = (self.lines, place), self.format(cell.number_format, mark and mark.colour)
        if isinstance(value, str):
            sheet.write_string(*where, value, style)  # Never `write`, which makes formulas and links.
        elif isinstance(value, bool):
            sheet.write_boolean(*where, value, style)
        elif isinstance(value, datetime | time):
            sheet.write_datetime(*where, cast(datetime, value), style)  # It takes a time too.
        elif value is not None:
            sheet.write_number(*where, value, style)
        elif style:
            sheet.write_blank(*where, None, style)
        if cell.whole:
            self.long_texts[name_of_long_text(cell.whole)] = cell.whole
        if mark:
            self._comment(*where, mark.comment)

    def _comment(self, row: int, place: int, text: str) -> None:
        height = 20 + 15 * sum(len(line) // 48 + 1 for line in text.splitlines())
        self.sheet.write_comment(row, place, text, {"author": "Ripieno", "width": 320, "height": height})

    def _format(self, number_format: str, colour: str | None) -> Any:
        style = ({} if number_format == GENERAL else {"num_format": number_format}) | (
            {"bg_color": colour} if colour else {}
        )
        return self.book.add_format(style) if style else None

    def _begin_sheet(self) -> None:
        number = len(self.book.worksheets()) + 1
        self.sheet = sheet = self.book.add_worksheet(
            SHEET if number == 1 else f"{SHEET} {number}", _Worksheet
        )
        self.lines = 0
        header = self.book.add_format({"bold": True, "bg_color": "#EDEDED", "bottom": 1, "num_format": "@"})
        for place, name in enumerate(self.columns):
            sheet.write_string(0, place, cell_of(name).text(), header)
        self._comment(0, self.places[self.added.own["reviewed"]], ADVICE_ON_MARKS)
        self._comment(0, len(self.columns) - 1, ADVICE_ON_TAGS)
        sheet.freeze_panes(1, 0)

    def _finish_sheet(self) -> None:
        sheet = self.sheet
        for place, width in enumerate(self.widths):
            sheet.set_column(place, place, min(max(width, NARROWEST), WIDEST))
        sheet.autofilter(0, 0, self.lines, len(self.columns) - 1)
        sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{self.lines + 1}"})
        self._menu("reviewed", ["TRUE", "FALSE"])
        if not any(re.search(r'[,"\x00-\x1f]|^[=+\-@]', choice) for choice in self.choices):
            self._menu("answer", self.choices)

    def _menu(self, column: str, entries: Sequence[str]) -> None:
        """Only an offer. What is typed is checked when it is taken in."""
        if 0 < len(",".join(entries)) <= MAX_LIST:
            place = self.places[self.added.own[column]]
            menu = {"validate": "list", "source": list(entries), "show_error": False}
            self.sheet.data_validation(1, place, self.lines, place, menu)
