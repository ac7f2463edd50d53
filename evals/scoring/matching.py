"""Whether a whole answer is the one that a user expects."""

import re
from fractions import Fraction
from typing import NamedTuple

from .numbers import plain, whole_number

MAX_QUANTITY_CHARACTERS = 1100

_QUANTITY = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥₹]?) ?(?P<number>-?\.?\d(?:[\d.,/ ]*\d)?(?:e[-+]?\d+)?)"
    r"(?P<unit> ?(?:[%$€£¥₹]|°[cf]?)|[kmc]?[mgl]|(?: [^\W\d_]+(?:/[^\W\d_]+)?){1,2})?",
    re.IGNORECASE,
)
# After a number, these change its value or its meaning, so they can't be left out as a unit can.
_NOT_A_UNIT = re.compile(
    r"\b(?:(?:(?:hundred|thousand|[mb]illion|trillion)(?:th)?|dozen|lakh|crore|third|quarter"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th)s?|half|halves|squared|cubed|factorial"
    r"|or|and|not|no|more|less|fewer|least|most|plus|minus|negative|below|under|over|wrong"
    r"|pi|π|bn|mn|mil|grand|[ap]m|bce?|[eiknxyz]|(?-i:MM?|B))\b(?!/)",
    re.IGNORECASE,
)
_LARGE_SUMS = ("m", "mm", "b", "t")
# Letter case tells milli from mega, and bits from bytes.
_CASED_UNIT = re.compile(r"[mp](?:[wvajnω]|wh|hz|pa|ev)|[kmgt]b(?:ps|/s)?", re.IGNORECASE)
_LATEX = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]*+)\}|\\([%$&#_])")
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# Between digits a comma may belong to a number, or may not.
_COMMAS = (r"(?<!\d),|,(?!\d)", ",")
_SAME_UNITS = {"percent": "%", "dollar": "$", "usd": "$", "euro": "€", "eur": "€", "degree": "°"}
_SAME_WORDS = {"true": "yes", "false": "no"}


class _Quantity(NamedTuple):
    value: Fraction
    unit: str


def matches(target: str, answer: str) -> bool:
    """Equal but for case, spacing, a number's spelling, or a unit that only one of them gives."""
    for comma in _COMMAS:
        expected, given = _items(target, comma), _items(answer, comma)
        if len(expected) == len(given):
            return all(map(_same_item, expected, given))
    return False


def _items(text: str, comma: str) -> list[str]:
    """A list, in prose or as Python prints it, is its items. Any other text is one item."""
    text = _LATEX.sub(r"\1\2", plain(text)).translate(_STRAIGHT_QUOTES)
    text = _bare(" ".join(text.split()))
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    return [_bare(item) for item in re.split(comma, text)]


def _bare(text: str) -> str:
    text = text.strip().removesuffix(".")
    for mark in ("**", "`", '"', "'", "$"):
        if len(text) > 2 * len(mark) and text.startswith(mark) and text.endswith(mark):
            text = text[len(mark) : -len(mark)]
    text = text.removesuffix(".")
    return text[1] if re.fullmatch(r"\([A-Za-z]\)", text) else text


def _same_item(target: str, answer: str) -> bool:
    expected, given = _quantity(target), _quantity(answer)
    if expected is None or given is None:
        return _wording(target) == _wording(answer)
    if {expected.unit, given.unit} == {"%", ""}:
        percent, bare = (expected, given) if expected.unit else (given, expected)
        return bare.value in (percent.value, percent.value / 100)
    units_agree = expected.unit == given.unit or not (expected.unit and given.unit)
    # Fifteen digits, as a spreadsheet keeps: a program's 0.1 + 0.2 is 0.3.
    whole = expected.value.denominator == given.value.denominator == 1
    tolerance = 0 if whole else abs(expected.value) / 10**14
    return units_agree and abs(expected.value - given.value) <= tolerance


def _wording(text: str) -> str:
    """Without letter case, or the spaces around signs, as in x + 1."""
    text = re.sub(r"(?<=\W) | (?=\W)", "", text.casefold())
    return _SAME_WORDS.get(text, text)


def _quantity(text: str) -> _Quantity | None:
    found = _QUANTITY.fullmatch(text) if len(text) <= MAX_QUANTITY_CHARACTERS else None
    # A leading zero marks a code, such as a postcode, whose digits all count.
    if not found or re.match(r"0\d", found["number"]) or _NOT_A_UNIT.search(found["unit"] or ""):
        return None
    if (value := whole_number(found["sign"].strip("+") + found["number"])) is None:
        return None
    unit = (found["unit"] or "").strip()
    if found["currency"] and unit.casefold() in _LARGE_SUMS:
        return None
    unit = found["currency"] or (unit if _CASED_UNIT.fullmatch(unit) else unit.casefold())
    unit = unit.removesuffix("s") if len(unit) > 2 else unit
    return _Quantity(value, _SAME_UNITS.get(unit, unit))
