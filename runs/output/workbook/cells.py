"""A value as a workbook's cell, and the digest by which we know that cell again after others saved it."""

import re
from base64 import urlsafe_b64encode
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from hashlib import blake2b
from math import isfinite
from typing import Any, NamedTuple

from ....answers.structured.json_text import from_json
from ....documents.tables import cell_types
from ....documents.tables.values import as_text
from ....state.long_numbers import LongNumber, exact_json
from ..lines import Line
from ..rows import StoredRow

TEXT = "@"
MAX_UNITS = 32_767
"""The most that Excel keeps in a cell, in UTF-16."""
PIECE = 16_000
"""So many characters always fit."""
MAX_DIGITS = 15
"""Of a number, in Excel."""
FIRST_DAY = date(1900, 3, 1)
"""Excel has no earlier year, and takes 1900 for a leap year."""
LONG_TEXTS = "Long texts"
DIGEST_LENGTH = 4

# Programs differ on which control characters they keep, and on how they escape them.
_UNSTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_x00[01][0-9A-Fa-f]_|x005F_")
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d) 00:00:00$")


class Cell(NamedTuple):
    value: str | float | bool | datetime | time | None
    number_format: str = cell_types.GENERAL
    whole: str | None = None
    """A text that is too long for a cell. `value` has its beginning."""

    def text(self) -> str:
        """As it is read back."""
        if isinstance(value := self.value, str):
            return value
        return "" if value is None else as_text(value)


def cell_of(value: Any, types: set[str] | frozenset[str] = frozenset()) -> Cell:
    """`types` are the schema's. An empty cell has a format too, which decides what typing into it gives."""
    if value is None or value == "":
        return Cell(
            None, cell_types.DATE if "date" in types else TEXT if "string" in types else cell_types.GENERAL
        )
    if isinstance(value, str):
        return ("date" in types and _moment(value, cell_types.DATE)) or _text(value)
    if isinstance(value, bool):
        return Cell(value)
    if isinstance(value, int) and abs(value) < 10**MAX_DIGITS:
        # Under General, a long one would be shown as 1.23E+11.
        return Cell(float(value), "0" if abs(value) >= 10**11 else cell_types.GENERAL)
    if isinstance(value, float) and not isinstance(value, LongNumber) and isfinite(value):
        rounded = float(f"{value:.{MAX_DIGITS}g}")
        if isfinite(rounded) and (rounded == value or abs(value) < 10**MAX_DIGITS):
            return Cell(rounded)
    return _text(exact_json(value))


def input_cells(row: StoredRow, columns: list[str]) -> list[Cell]:
    values, typed = row.cells, row.typed or {}
    if row.json and float in map(type, values.values()):  # `cells` has lost what a float can't hold.
        values = dict(zip(values, from_json(row.json).values(), strict=True))
    return [(name in typed and _typed(*typed[name])) or cell_of(values.get(name)) for name in columns]


def added_cells(line: Line, types: dict[str, set[str]], answer_column: str) -> dict[str, Cell]:
    """`types` are by column."""
    values = line.values
    if values[answer_column] is not None and isinstance(line.findings.data, int | float):
        values = values | {answer_column: line.findings.data}
    return {name: cell_of(value, types.get(name, frozenset())) for name, value in values.items()}


def comparable(text: str) -> str:
    """Without what merely saving the workbook may change."""
    return _MIDNIGHT.sub("", _UNSTABLE.sub("", text).strip()) if text else ""


def digest(text: str, length: int = DIGEST_LENGTH) -> str:
    return _short_digest(text, length) if len(text) < 50 else _digest(text, length)


def _digest(text: str, length: int) -> str:
    hashed = blake2b(comparable(text).encode(errors="backslashreplace"), digest_size=length // 4 * 3)
    return urlsafe_b64encode(hashed.digest()).decode()


_short_digest = lru_cache(maxsize=4096)(_digest)
"""Most cells hold a label, a status or a count that many others hold too."""


def name_of_long_text(text: str) -> str:
    return f"text {digest(text, 12)}"


def _text(text: str) -> Cell:
    if not text.isascii():
        text = text.encode(errors="backslashreplace").decode()  # XML can't hold half a character.
    if len(text) <= PIECE or len(text.encode("utf-16-le")) <= 2 * MAX_UNITS:
        return Cell(text, TEXT)
    return Cell(
        f"{text[:PIECE]}… [All of it is in the sheet {LONG_TEXTS}, as {name_of_long_text(text)}]", TEXT, text
    )


def _typed(stored: str, number_format: str) -> Cell | None:
    """None if only a text can hold it."""
    if number_format == cell_types.TRUTH:
        return Cell(stored == "TRUE")
    if number_format in (cell_types.DATE, cell_types.DATE_AND_TIME, cell_types.TIME):
        return _moment(stored, number_format)
    with suppress(ValueError):
        if not isinstance((cell := cell_of(from_json(stored))).value, str):
            return cell if number_format == cell_types.GENERAL else cell._replace(number_format=number_format)
    return None


def _moment(text: str, number_format: str) -> Cell | None:
    with suppress(ValueError):
        if number_format == cell_types.TIME:
            value = time.fromisoformat(text)
        elif (value := datetime.fromisoformat(text)).date() < FIRST_DAY:
            return None
        # Not a week's date, nor a time in a zone or finer than a millisecond.
        if value.tzinfo is None and as_text(value) == comparable(text):
            return Cell(value, number_format)
    return None
