"""Writing a table out again, with further columns. Its own cells stay as they were."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ...state.long_numbers import exact_json
from .headers import SEPARATORS
from .table import Table

JSON_SUFFIXES = (".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES)

_FORMULA = re.compile(r"[\t\r]|\s*+[=+\-@\uff1d\uff0b\uff0d\uff20]")
_QUANTITY = re.compile(
    r"[+-][$€£¥₹]?[.,]?\d[\d.,]*+(?:[eE][+-]?\d++|/\d++)?(?: ?[%$€£¥₹]| ?°[CF]?| [^\W\d_]++)?|[+-]"
)


class TableShape(NamedTuple):
    """What a table that is written again takes from the one that was read."""

    columns: list[str]
    kind: str
    separator: str = ","
    """For a CSV file."""
    has_byte_order_mark: bool = False


class InputRow(Protocol):
    @property
    def cells(self) -> dict[str, Any]: ...
    @property
    def json(self) -> str | None: ...


def shape_of(table: Table) -> TableShape:
    keeps_its_own = table.separator in SEPARATORS and table.path.suffix.lower() != ".tsv"
    separator = table.separator if table.separator and keeps_its_own else ","
    return TableShape(table.columns, table.kind, separator, table.has_byte_order_mark)


def write_rows(
    path: Path,
    suffix: str,
    shape: TableShape,
    added: list[str],
    rows: Iterable[tuple[InputRow, dict[str, Any]]],
) -> None:
    """Writes the format that `suffix` names, since `path` may be a draft with another."""
    if suffix in JSON_SUFFIXES:
        with path.open("wb") as file:
            file.writelines(_json_line(row, values) for row, values in rows)
        return
    # Excel needs the byte order mark that it wrote.
    encoding = "utf-8-sig" if shape.has_byte_order_mark else "utf-8"
    # A cell that came from CSV goes back as it was. Any other text, a column's name too, must stay text.
    as_text = _text if shape.kind == "csv" else cell
    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if suffix == ".tsv" else shape.separator)
        writer.writerow([*map(as_text, shape.columns), *map(cell, added)])
        for row, values in rows:
            own = [as_text(row.cells.get(column)) for column in shape.columns]
            writer.writerow(own + [cell(values.get(column)) for column in added])


def cell(value: Any) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe. A signed quantity needs none."""
    text = _text(value)
    return f"'{text}" if _FORMULA.match(text) and not _QUANTITY.fullmatch(text) else text


def _text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else exact_json(value)


def _json_line(row: InputRow, values: dict[str, Any]) -> bytes:
    if row.json is None:
        line = exact_json(row.cells | values)
    else:  # Joined as text, since JSON's numbers can be longer and larger than a float.
        line = f"{row.json[:-1]}, {exact_json(values)[1:]}"
    return line.encode(errors="backslashreplace") + b"\n"
