"""Writing rows as CSV or JSON Lines."""

import csv
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .log import encode

SEPARATORS = {".csv": ",", ".tsv": "\t"}
SUFFIXES = (*SEPARATORS, ".jsonl", ".ndjson")

_FORMULA = re.compile(r"[\t\r]|\s*+[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[+-]\$?[.,]?\d[\d.,]*+([eE][+-]?\d++)?%?")


def write_rows(path: Path, columns: list[str], rows: Iterable[dict[str, Any]]) -> None:
    """In the format that the path's suffix names."""
    separator = SEPARATORS.get(path.suffix.lower())
    if separator is None:
        with path.open("wb") as file:
            file.writelines(map(encode, rows))
        return
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(cell, columns))
        writer.writerows([cell(row.get(column)) for column in columns] for row in rows)


def cell(value: Any) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe. A signed number stays a number."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
