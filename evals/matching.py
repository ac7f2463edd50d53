"""Whether a whole answer is the one that a user expects."""

import re
from fractions import Fraction
from typing import NamedTuple

from .numbers import plain, whole_number

MAX_QUANTITY_CHARACTERS = 1100

_QUANTITY = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥₹]?) ?(?P<number>-?\.?\d(?:[\d.,/ ]*\d)?(?:e[-+]?\d+)?)"
    r"(?P<unit> ?(?:[%$€£¥₹]|°[cf]?)|[kmc]?[mgl]|(?: [^\W\d_]+(?:/[^\W\d_]+)?){1,2})?"
)
# After a number, these change its value or its meaning, so they can't be left out as a unit can.
_NOT_A_UNIT = re.compile(
    r"\b(?:(?:hundred|thousand|[mb]illion|trillion|dozen|lakh|crore|third|quarter|tenth)s?|half|halves"
    r"|squared|cubed|factorial|or|and|not|no|more|less|least|most|plus|wrong|pi|π|bn|mn|[ap]m|bce?|[eiknxyz])\b"
)
_SAME_UNITS = {"percent": "%", "dollar": "$", "usd": "$", "euro": "€", "eur": "€", "degree": "°"}
_SAME_WORDS = {"true": "yes", "false": "no"}


class _Quantity(NamedTuple):
    value: Fraction
    unit: str


def matches(target: str, answer: str) -> bool:
    """Equal but for case, spacing, a number's spelling, or a unit that only one of them gives."""
    expected, given = _items(target), _items(answer)
    return len(expected) == len(given) and all(map(_same_item, expected, given))


def _items(text: str) -> list[str]:
    """A list, in prose or as Python prints it, is its items. Any other text is one item."""
    text = _bare(" ".join(plain(text).casefold().split()))
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    return [_bare(item) for item in re.split(r"(?<!\d),|,(?!\d)", text)]


def _bare(text: str) -> str:
    text = text.strip().removesuffix(".")
    for mark in ("**", "`", '"', "'", "$"):
        if len(text) > 2 * len(mark) and text.startswith(mark) and text.endswith(mark):
            text = text[len(mark) : -len(mark)]
    return text.removesuffix(".")


def _same_item(target: str, answer: str) -> bool:
    if _SAME_WORDS.get(target, target) == _SAME_WORDS.get(answer, answer):
        return True
    expected, given = _quantity(target), _quantity(answer)
    if expected is None or given is None:
        return _unspaced(target) == _unspaced(answer)
    if {expected.unit, given.unit} == {"%", ""}:
        percent, bare = (expected, given) if expected.unit else (given, expected)
        return bare.value in (percent.value, percent.value / 100)
    units_agree = expected.unit == given.unit or not (expected.unit and given.unit)
    # Fifteen digits, as a spreadsheet keeps: a program's 0.1 + 0.2 is 0.3.
    whole = expected.value.denominator == given.value.denominator == 1
    tolerance = 0 if whole else abs(expected.value) / 10**14
    return units_agree and abs(expected.value - given.value) <= tolerance


def _unspaced(text: str) -> str:
    """Without the spaces around signs, as in x + 1."""
    return re.sub(r"(?<=\W) | (?=\W)", "", text)


def _quantity(text: str) -> _Quantity | None:
    found = _QUANTITY.fullmatch(text) if len(text) <= MAX_QUANTITY_CHARACTERS else None
    # A leading zero marks a code, such as a postcode, whose digits all count.
    if not found or re.match(r"0\d", found["number"]) or _NOT_A_UNIT.search(found["unit"] or ""):
        return None
    if (value := whole_number(found["sign"].strip("+") + found["number"])) is None:
        return None
    unit = (found["currency"] or found["unit"] or "").strip()
    unit = unit.removesuffix("s") if len(unit) > 2 else unit
    return _Quantity(value, _SAME_UNITS.get(unit, unit))
