"""Tables of questions, in CSV or JSON Lines, as people really save them."""

import csv
import json
import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ...state.errors import InputError
from .headers import INSTRUCTION, MAX_TITLE_ROWS, QUESTION_COLUMNS, Header, find_header, folded
from .snapshot import Snapshot

MAX_LINE_CHARACTERS = 32_000_000
MAX_COLUMNS = 2000

csv.field_size_limit(MAX_LINE_CHARACTERS)


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    """By column. Text in CSV; in JSON Lines any value, and only the keys that the line has."""
    json: str | None = None
    """In JSON Lines, the line as it was written."""


@dataclass(frozen=True)
class Table:
    path: Path
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    """Reads a snapshot of the file again, a row at a time, leaving out empty rows."""
    separator: str | None = None
    """None for JSON Lines."""
    has_byte_order_mark: bool = False

    def column(self, *names: str) -> str:
        """The column that has the first of these names, in any letter case."""
        for name in names:
            found = [column for column in self.columns if folded(column) == folded(name)]
            if len(found) > 1 or (found and f"{found[0]} (2)" in self.columns):
                raise InputError(f"{self.path} has more than one column named {name!r}. Rename the others.")
            if found:
                return found[0]
        present = ", ".join(repr(column[:40]) for column in self.columns[:12])
        raise InputError(f"{self.path} needs a column named {' or '.join(names)}. It has {present}.")

    def question_column(self) -> str:
        """An instruction goes before the question, and is the question only where there is no other."""
        named = [
            name for name in QUESTION_COLUMNS if name in map(folded, self.columns) and name != INSTRUCTION
        ]
        if len(named) > 1 and "question" not in named:
            raise InputError(
                f"{self.path} has columns named {' and '.join(named)}, and only one can be asked. "
                "Put the whole question in a column named question."
            )
        return self.column(*QUESTION_COLUMNS)


def read_table(path: str | Path) -> Table:
    """Checks the whole file, so that a fault in its last row is found before the first is used."""
    path = Path(path)
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (Path raises for a long name)
        raise InputError(f"{path} is not a file. Give a CSV or JSON Lines file.")
    try:
        source = Snapshot(path)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    first = next((line.strip() for line in _lines(source) if line.strip()), None)
    if first is None:
        raise InputError(f"{path} is empty.")
    if first.startswith("[{") or first == "[":
        raise InputError(f"{path} is a JSON array. Save it as JSON Lines, with one object on each line.")
    is_json = first.startswith("{") or path.suffix.lower() in (".jsonl", ".ndjson")
    table = _json_table(source) if is_json else _csv_table(source)
    return replace(table, has_byte_order_mark=source.read_at(0, len(BOM_UTF8)) == BOM_UTF8)


def _lines(source: Snapshot) -> Iterator[str]:
    path = source.path
    try:
        with source.open("utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(f"{path}, line {number}: over {MAX_LINE_CHARACTERS:,} characters long.")
                if "\0" in line:
                    raise InputError(f"{path}, line {number}: a NUL byte is not text. Save it as UTF-8.")
                yield line
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8).") from None


def _json_table(source: Snapshot) -> Table:
    path = source.path

    def rows() -> Iterator[Row]:
        for number, line in enumerate(_lines(source), 1):
            try:
                cells = json.loads(line.strip() or "{}")
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{path}, line {number}: not valid JSON ({getattr(error, 'msg', 'too large or deep')}). "
                    "JSON Lines has one whole object on each line."
                ) from None
            if not isinstance(cells, dict):
                raise InputError(f"{path}, line {number}: not an object. JSON Lines has one on each line.")
            if cells:
                yield Row(number, cells, line.strip())

    spellings: dict[str, str] = {}

    def respelt_rows() -> Iterator[Row]:
        """A key is spelt as it first was, unless its line has it in two letter cases."""
        for row in rows():
            cells = {spellings.setdefault(folded(key), key): value for key, value in row.cells.items()}
            yield row._replace(cells=cells) if len(cells) == len(row.cells) else row

    columns: dict[str, None] = {}
    for row in respelt_rows():
        columns.update(dict.fromkeys(row.cells))
        _limit_columns(path, len(columns))
    return Table(path, list(columns), respelt_rows)


def _csv_table(source: Snapshot) -> Table:
    path = source.path
    header = find_header(path, list(islice(_lines(source), MAX_TITLE_ROWS + 1)))
    _limit_columns(path, len(header.names))
    unused = {place for place, name in enumerate(header.names) if not name.strip()}
    for _, cells in _records(source, header):
        unused = {place for place in unused if not cells[place].strip()}
    places: dict[str, int] = {}
    for place, name in enumerate(header.names):
        if place not in unused:
            places[_unused_name(name.strip() or f"column {place + 1}", places)] = place

    def rows() -> Iterator[Row]:
        for line, cells in _records(source, header):
            yield Row(line, {name: cells[place] for name, place in places.items()})

    return Table(path, list(places), rows, header.separator)


def _unused_name(name: str, taken: dict[str, Any]) -> str:
    candidate, copies = name, 1
    while candidate in taken:
        copies += 1
        candidate = f"{name} ({copies})"
    return candidate


def _records(source: Snapshot, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each record under the header, with its first line, padded to the header's width."""
    path, width = source.path, len(header.names)
    lines = islice(_lines(source), header.last_line, None)
    line = header.last_line + 1
    for text in lines:
        reader = csv.reader(
            chain([text], lines), delimiter=header.separator, skipinitialspace=header.spaced, strict=True
        )
        try:
            cells = next(reader)
        except csv.Error:
            if header.separator != "\t" or reader.line_num > 1:
                raise InputError(
                    f"{path}, line {line}: a quoted cell is not closed properly. "
                    'Put double quotes around the whole cell, and write each quote inside it as "".'
                ) from None
            cells = text.rstrip("\r\n").split("\t")  # Plain TSV has no quoting, so the quotes are text.
        if any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under a header of {width}. "
                f"Put double quotes around a cell that holds {header.separator!r}."
            )
        if any(cell.strip() for cell in cells) and cells != header.names:
            yield line, cells + [""] * (width - len(cells))
        line += reader.line_num


def _limit_columns(path: Path, count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"{path} has more than {MAX_COLUMNS:,} columns. Keep those that you need.")
