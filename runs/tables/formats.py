"""Tables of questions, in CSV, JSON Lines, Parquet or a workbook, as people really save them."""

import csv
import json
import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from ...documents.tables import is_parquet, is_workbook
from ...documents.tables.foot import find_doubts
from ...documents.tables.header import ROWS_TO_JUDGE
from ...state.errors import InputError
from .headers import SEPARATORS, Header, find_header, guesses
from .snapshot import Snapshot
from .table import Row, Table, column_places, folded, limit_columns

MAX_LINE_CHARACTERS = 32_000_000
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How the files of spreadsheet programs begin."""

csv.field_size_limit(MAX_LINE_CHARACTERS)


def read_table(
    path: str | Path, sheet: str | None = None, wanted: Sequence[str] = (), header_row: int | None = None
) -> Table:
    """Checks the whole file, so that a fault in its last row is found before the first is used.

    Unless it is given, the header is the row with the `wanted` names, or else with a question column.
    """
    path = Path(path)
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (Path raises for a long name)
        raise InputError(f"{path} is not a file. Give a CSV, JSON Lines, Parquet or Excel file.")
    if is_workbook(path.name):
        from .workbooks import read_workbook  # Slow to import.

        return read_workbook(path, sheet, wanted, header_row)
    if sheet is not None:
        raise InputError(f"{path} is no workbook, so it has no sheets. Leave out --sheet.")
    if is_parquet(path.name):
        from .parquet import read_parquet_table

        require_no_header_row(path, header_row)
        return read_parquet_table(path)
    try:
        source = Snapshot(path)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    if source.read_at(0, 4) in _ARCHIVES:
        raise InputError(f"{path} is in a format that can't be read. Save it as .xlsx or CSV.")
    first = next((line.strip() for line in _lines(source) if line.strip()), None)
    if first is None:
        raise InputError(f"{path} is empty.")
    if first.startswith("[{") or first == "[":
        raise InputError(f"{path} is a JSON array. Save it as JSON Lines, with one object on each line.")
    is_json = first.startswith("{") or path.suffix.lower() in (".jsonl", ".ndjson")
    if is_json:
        require_no_header_row(path, header_row)
    table = _json_table(source) if is_json else _csv_table(source, wanted, header_row)
    return replace(table, has_byte_order_mark=source.read_at(0, len(BOM_UTF8)) == BOM_UTF8)


def require_no_header_row(path: Path, header_row: int | None) -> None:
    if header_row is not None:
        raise InputError(f"{path} has no header row. Leave out --header-row.")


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
        limit_columns(path, len(columns))
    return Table(path, "json", list(columns), respelt_rows)


def _csv_table(source: Snapshot, wanted: Sequence[str], header_row: int | None) -> Table:
    path, skipped = source.path, (header_row or 1) - 1
    head = list(islice(_lines(source), skipped, skipped + ROWS_TO_JUDGE))
    header = find_header(path, head, wanted, header_row)
    places = column_places(path, header.names, (cells for _, cells in _records(source, header)), wanted)
    doubts = find_doubts(_records(source, header), header.names)

    def rows() -> Iterator[Row]:
        for line, cells in _records(source, header):
            if "".join(cells).strip():
                yield Row(line, {name: cells[place] for name, place in places.items()})

    above = (line.strip("".join((*SEPARATORS, " \r\n"))) for line in head[: header.line - 1 - skipped])
    remarks = tuple(guesses("line", header.line, list(filter(None, above)), doubts))
    return Table(path, "csv", list(places), rows, header.separator, False, frozenset(doubts), remarks)


def _records(source: Snapshot, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each record under the header, empty or not, with its first line, padded to the header's width."""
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
        if cells != header.names:
            yield line, cells + [""] * (width - len(cells))
        line += reader.line_num
