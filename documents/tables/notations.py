"""The ways in which people spell numbers, dates and gaps. Python and Arrow's RE2 both read each pattern."""

import re
from typing import Literal, NamedTuple

Meaning = Literal["gap", "number", "date", "time"]


class Notation(NamedTuple):
    meaning: Meaning
    name: str
    pattern: str


CURRENCIES = "$€£¥₹₩₽"
SPACES = " \t\u00a0\u202f"
GROUP_MARKS = " '\u2019\u00a0\u202f"
MINUS = "\u2212"

_SPACE = f"[{SPACES}]*"
_COMMA_GROUPS = r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?"
_POINT_GROUPS = r"[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,3})"
_SPACE_GROUPS = rf"[1-9]\d{{0,2}}(?:[{GROUP_MARKS}]\d{{3}})+(?:[.,]\d+)?"
_AMOUNT = rf"(?:\d+(?:[.,]\d+)?|\.\d+|{_COMMA_GROUPS}|{_POINT_GROUPS}|{_SPACE_GROUPS})"
_MONEY = rf"(?:[A-Z]{{0,2}}[{CURRENCIES}]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD)"
_SIGN = f"[-+{MINUS}]?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
_ZONE = r" ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_ANY_CLOCK = f"(?:,? {_CLOCK}(?:{_ZONE})?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_GAP = "(?i:#?n/?a|n[.]a[.]|nan|null|none|nil|missing|unknown|tbd|-+|[\u2013\u2014?.])"
LONGEST_PLACEHOLDER = len("missing")
"""In bytes. Only a run of hyphens, or one with spaces around it, is longer."""

EMPTY = Notation("gap", "empty", "")
PLACEHOLDER = Notation("gap", "placeholders", f"{_SPACE}{_GAP}?{_SPACE}")
PLAIN = Notation("number", "plain", r"[-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?")
ZEROS = Notation("number", "with leading zeros", r"0\d+")
COMMA_GROUPS = Notation("number", "with thousands commas", f"[-+]?{_COMMA_GROUPS}")
DECIMAL_COMMA = Notation("number", "with a decimal comma", r"[-+]?\d+,\d+")
SPACED = Notation("number", "with spaces or apostrophes", f"{_SPACE}[-+]?{_AMOUNT}{_SPACE}")
ISO_DATE = Notation("date", "as YYYY-MM-DD", r"\d{4}-\d\d-\d\d")
ISO_TIME = Notation("date", "as YYYY-MM-DD with a time", rf"\d{{4}}-\d\d-\d\d[T ]{_CLOCK}")
ISO_ZONE = Notation("date", "as YYYY-MM-DD with a time and zone", rf"\d{{4}}-\d\d-\d\d[T ]{_CLOCK}{_ZONE}")
YEAR_FIRST = Notation("date", "with the year first", rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?{_ANY_CLOCK}")
YEAR_LAST = tuple(
    Notation(
        "date", f"as N{mark}N{mark}{'Y' * digits}", rf"\d\d?[{mark}]\d\d?[{mark}]\d{{{digits}}}{_ANY_CLOCK}"
    )
    for mark in "/.-"
    for digits in (4, 2)
)

NUMERIC_DATES = (ISO_DATE, ISO_TIME, ISO_ZONE, YEAR_FIRST, *YEAR_LAST)
"""Their patterns treat all digits alike, and their day lies within the first ten characters."""

# A cell has the first notation that it fits.
NOTATIONS = (
    EMPTY,
    PLACEHOLDER,
    PLAIN,
    ZEROS,
    COMMA_GROUPS,
    DECIMAL_COMMA,
    *NUMERIC_DATES,
    Notation("date", "with the month's name second", rf"\d\d?[- ]{_MONTH}[- ]\d\d(?:\d\d)?{_ANY_CLOCK}"),
    Notation("date", "with the month's name first", rf"{_MONTH}(?: \d\d?,?)?[- ]\d{{4}}{_ANY_CLOCK}"),
    Notation("date", "as YYYY-MM", r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])"),
    Notation("time", "as a time", _CLOCK),
    Notation("number", "with thousands points", f"[-+]?{_POINT_GROUPS}"),
    SPACED,
    Notation("number", "negative in brackets", rf"{_SPACE}{_MONEY}? ?\({_MONEY}?{_AMOUNT}%?\){_SPACE}"),
    Notation("number", "with an odd minus", f"{MINUS}{_AMOUNT}|{_AMOUNT}-"),
    Notation(
        "number",
        "with a currency",
        f"{_SPACE}{_SIGN}(?:{_MONEY}{_SPACE}{_SIGN}{_AMOUNT}|{_AMOUNT}{_SPACE}{_MONEY}){_SPACE}",
    ),
    Notation("number", "with a percent sign", f"{_SIGN}{_AMOUNT}{_SPACE}%"),
    Notation("number", "with a unit", f"{_SIGN}{_AMOUNT} ?[A-Za-z°]{{1,3}}"),
)
LOOSE_NOTATIONS = (SPACED, YEAR_FIRST)
"""These also fit the cells of earlier notations."""

_FIRST_NOTATION = re.compile("|".join(f"({notation.pattern})" for notation in NOTATIONS), re.ASCII)


def notation_of(cell: str) -> Notation | None:
    """None for text."""
    found = _FIRST_NOTATION.fullmatch(cell) if len(cell) < 100 else None
    return NOTATIONS[found.lastindex - 1] if found and found.lastindex else None


def meaning_of(cell: str) -> Meaning | None:
    return notation.meaning if (notation := notation_of(cell)) else None


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a date or a time."""
    return meaning_of(cell.strip()) not in (None, "gap")


def is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)[0-9][0-9]", cell))
