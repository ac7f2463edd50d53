"""Reads a time, or a date that can be read in one way only."""

import re
from datetime import date, datetime, time

LONGEST = 50

_CLOCK = re.compile(r"\d:\d\d|\d ?[ap]\.?m\b", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
# Without a month's name, numbers are a date only if they are joined as in 2024/03/05.
_DAY = re.compile(r"[^\W\d_]{3}|\d([-/.])\d\d?\1\d")
# What the text leaves out is taken from these, so reading it with both shows what it holds.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def read_moment(text: str) -> date | time | None:
    has_clock, has_date = _CLOCK.search(text), _YEAR.search(text) and _DAY.search(text)
    if len(text) > LONGEST or not (has_clock or has_date):
        return None
    from dateutil import parser

    # After a year, the month always comes first.
    orders = (False, not _YEAR.match(text))
    try:
        one, other = (
            parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_no_zone)
            for default, dayfirst in zip(_DEFAULTS, orders, strict=True)
        )
    except (ValueError, OverflowError, ArithmeticError):
        return None
    if (one.date(), other.date()) == tuple(default.date() for default in _DEFAULTS):
        return one.time() if has_clock else None
    weekdays = {parser.parserinfo().weekday(word) for word in re.findall(r"\w+", text)} - {None}
    if not has_date or one != other or weekdays - {one.weekday()}:
        return None
    return one.date() if one.time() == time() else one


def _no_zone(name: str | None, offset: int | None) -> None:
    """A zone's abbreviation may stand for several, so a time that has a zone is left as words."""
    if name or offset is not None:
        raise ValueError(name)
