"""The span of a column's dates, and whether their day and month can be told apart."""

import re
from contextlib import suppress
from datetime import date

from .arrow import pc
from .cells import ValueCounts
from .notations import NUMERIC_DATES, YEAR_LAST, Notation
from .wording import listed, quoted

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def describe_dates(parts: dict[Notation, ValueCounts]) -> tuple[str, list[str]]:
    """The type and range, and what is odd."""
    days: list[date] = []
    impossible, notes, orders = [], [], []
    for notation, part in parts.items():
        spellings, is_day_first = _days(notation, part), None
        if notation in YEAR_LAST:
            is_day_first, order = _order(spellings)
            if is_day_first is None:
                notes.append(f"{notation.name}, {order}")
                continue
            orders.append(order if len(parts) == 1 else f"{order} where {notation.name.removeprefix('as ')}")
        for spelling in spellings:
            if day := _day(spelling, is_day_first):
                days.append(day)
            else:
                impossible.append(spelling)
    if impossible:
        notes.append(f"no such day: {listed(map(quoted, impossible[:3]), len(impossible))}")
    span = [f"{min(days)} to {max(days)}"] if days else []
    return ", ".join(["dates", *span, *orders]), notes


def _days(notation: Notation, part: ValueCounts) -> list[str]:
    """The distinct dates without their times, which are few even where the rows are many."""
    if notation in NUMERIC_DATES:
        starts = pc.unique(pc.binary_slice(part.values.cast("binary"), 0, 10)).cast("string")
        return pc.unique(pc.replace_substring_regex(starts, "[, ].*", "")).to_pylist()
    return pc.unique(pc.replace_substring_regex(part.values, r",? \d\d?:.*", "")).to_pylist()


def _order(spellings: list[str]) -> tuple[bool | None, str]:
    """Whether the day comes first, if the dates themselves prove it, and the same in words."""
    pairs = [(spelling, *map(int, re.findall(r"\d+", spelling)[:2])) for spelling in spellings]
    day_first = next((spelling for spelling, first, second in pairs if first > 12 >= second), None)
    month_first = next((spelling for spelling, first, second in pairs if second > 12 >= first), None)
    if day_first and month_first:
        return None, f"both day first ({quoted(day_first)}) and month first ({quoted(month_first)})"
    if day_first or month_first:
        return bool(day_first), "day first" if day_first else "month first"
    return None, f"ambiguous: day or month may be first in {quoted(spellings[0])}"


def _day(spelling: str, is_day_first: bool | None) -> date | None:
    with suppress(ValueError):
        if len(spelling) == 10 and spelling[4] == spelling[7] == "-":
            return date.fromisoformat(spelling)
        numbers = [int(digits) for digits in re.findall(r"\d+", spelling)]
        if name := re.search(r"[a-z]{3}", spelling.lower()):
            month, (day, year) = _MONTHS.index(name[0]) + 1, [1, *numbers][-2:]
        elif is_day_first is None:
            year, month, day = [*numbers, 1][:3]
        else:
            day, month, year = numbers if is_day_first else (numbers[1], numbers[0], numbers[2])
        if year < 100:
            year += 2000 if year < 69 else 1900  # As strptime does.
        return date(year, month, day)
    return None
