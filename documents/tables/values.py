"""A spreadsheet's values as the text that a clean CSV file would hold."""

from datetime import date, datetime, time, timedelta
from typing import Any

Rows = list[list[str]]

UNCALCULATED = "#UNCALCULATED"
"""Begins the text of a cell whose formula has no stored value."""


def as_text(value: Any) -> str:
    kind = type(value)
    if kind is str:
        return value
    if kind is float:
        # Excel keeps 15 digits, so 0.1 + 0.2 is 0.3 there.
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if kind is bool:
        return "TRUE" if value else "FALSE"
    if kind is datetime:
        return value.isoformat(" ", _precision(value)).removesuffix(" 00:00:00")
    if kind is time:
        return value.isoformat(_precision(value))
    if kind is timedelta:
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        sign, fraction = "-" * (value < timedelta()), f"{seconds:06.3f}".removesuffix(".000")
        return f"{sign}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{fraction}"
    return str(value) if kind in (int, date) else value.value  # An error, such as #DIV/0!.


def rows_as_text(rows: list[list[Any]]) -> Rows:
    """In a column that has times, midnight is written out too, so that one format reads it all."""
    timed = {
        place
        for row in rows
        if datetime in map(type, row)
        for place, value in enumerate(row)
        if type(value) is datetime and value.time() != time()
    }
    written = []
    for row in rows:
        written.append(cells := list(map(as_text, row)))
        for place in timed:
            if isinstance(row[place], date) and " " not in cells[place]:
                cells[place] += " 00:00:00"
    return written


def _precision(value: datetime | time) -> str:
    return "milliseconds" if value.microsecond else "seconds"
