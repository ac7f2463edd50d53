"""Finds the figures and codes in a text, and looks them up in others, allowing for rounding and formats."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from ..values.number_words import CARDINALS, POWERS
from ..values.numbers import plain

LONGEST = 40
"""Characters. A longer run of digits is data, and is looked up only as it is written."""
ALIKE_FROM = 3
"""Characters. Every shorter figure is one slip away from most others."""

_NUMBER = r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)|\d++)(?:[.,]\d++)*+"
_NUMBERS = re.compile(_NUMBER)
# Capitals and digits together, as in GF-5521. "5kg" and "15-year-old" are figures.
_CODE = r"(?<![\w/-])(?=[A-Z/-]{0,20}+\d)(?=[\d/-]{0,20}+[A-Z])[A-Z\d]++(?:[-/][A-Z\d]++)*+(?!\w)"
_CODES = re.compile(_CODE)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\b\.?"
_NO_FIGURE = "|".join(
    (
        r"\d{1,4}(?P<mark>[-/.])\d\d?(?P=mark)\d{2,4}\b|\d\d?(?::\d\d)+",  # A date or a time.
        rf"\b\d\d?\w{{0,2}} (?:of )?{_MONTH}(?:,? \d{{4}})?",
        rf"{_MONTH} \d\d?\w{{0,2}}\b(?<!\d{{4}})(?:,? \d{{4}})?",
        r"(?m:^[\W_]{0,8}\d{1,3}[.)] )",  # An item's number.
        r"(?i:\b(?:page|line|row)s? \d++(?: ?(?:to|-) ?\d++)?)",  # A place in a file.
        r"\b\d-\d\b",  # A score, or a rough range.
        r"://\S++",
    )
)
_FIGURES = re.compile(rf"{_NO_FIGURE}|(?P<code>(?!\d++[A-Z]{{1,2}}\b){_CODE})|(?P<number>{_NUMBER})")
_YEAR = re.compile(r"(?:19|20)(?!00)\d\d")
_SPAN_OF_YEARS = re.compile(r"\b(\d\d)\d\d ?-{1,2} ?(\d\d)\b")
_SPELLED = re.compile(
    rf"\b({'|'.join(CARDINALS)})(?:[- ]({'|'.join(CARDINALS)}))?(?: ({'|'.join(POWERS)}))?\b", re.IGNORECASE
)
# How "thousand", "million" and "billion" begin, abbreviated too, in most European languages.
_SCALE = re.compile(r" ?[kmbt]", re.IGNORECASE)
_SCALED = re.compile(rf"(?<![\d.,])(\d{{1,3}}(?:[.,]\d{{1,3}})?){_SCALE.pattern}", re.IGNORECASE)
_THOUSANDS = tuple(Decimal(1000) ** power for power in range(1, 5))


class Figure(NamedTuple):
    written: str
    start: int
    is_code: bool = False
    may_be_scaled: bool = False
    may_be_rounded: bool = True


def figures_in(text: str) -> Iterator[Figure]:
    """In a text that `plain` has evened out. Dates and places are no figures."""
    for found in _FIGURES.finditer(text):
        if written := found["code"] or found["number"]:
            yield Figure(written, found.start(), bool(found["code"]), bool(_SCALE.match(text, found.end())))


class Figures:
    """Those of some texts. Each index is made when it is first needed, in one pass."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = plain("\n".join(texts))

    def has(self, figure: Figure) -> bool:
        if not figure.is_code:
            return self._has_number(figure)
        if _squeezed(figure.written) in self._codes:
            return True
        # FY2024 may stand for "fiscal 2024", and an account's number may be written in groups.
        in_groups = _squeezed(figure.written) in self._squeezed_text and len(figure.written) >= 10
        in_words = not self.look_alike(figure) and set(_NUMBERS.findall(figure.written)) <= self._numbers
        return in_groups or in_words

    def _has_number(self, figure: Figure) -> bool:
        if (written := figure.written) in self._numbers:
            return True
        if len(written) > LONGEST:
            return False
        if len(written) >= 7 and _squeezed(written) in self._squeezed_text and written.isdecimal():
            return True  # Such as a telephone number without its spaces.
        if _YEAR.fullmatch(written):  # 2020 is no rounding of 2016.
            return Decimal(written) in self._value_set
        pieces = written.split()
        if len(pieces) > 1 and self._numbers.issuperset(pieces):
            return True
        return any(self._has_value(value, figure) for value in _readings(written))

    def look_alike(self, figure: Figure) -> str | None:
        """One that differs by a single character, or by the order of its characters."""
        ours = _squeezed(figure.written)
        if len(ours) < ALIKE_FROM:
            return None
        others = self._codes if figure.is_code else self._by_digits
        swapped = (ours[:at] + ours[at + 1] + ours[at] + ours[at + 2 :] for at in range(len(ours) - 1))
        characters = "0123456789" + "ABCDEFGHIJKLMNOPQRSTUVWXYZ" * figure.is_code
        changed = (ours[:at] + one + ours[at + 1 :] for at in range(len(ours)) for one in characters)
        slips = (*swapped, *changed) if len(ours) <= LONGEST else ()
        return next((others[slip] for slip in slips if slip != ours and slip in others), None)

    def _has_value(self, value: Decimal, figure: Figure) -> bool:
        if not figure.may_be_rounded:  # A share may still stand for a percentage.
            return not self._value_set.isdisjoint((value, value * 100 if value < 1 else value))
        step = Decimal(1).scaleb(int((value.normalize() if value >= 100 else value).as_tuple().exponent))
        # "Over 181 million" drops the rest of 181,674,817. A single digit must be the nearest.
        above = step if value >= 10 * step else step / 2
        scales = (
            1,
            *[Decimal("0.01")] * (value <= 100),
            *_THOUSANDS * figure.may_be_scaled,
            *[100] * (value < 1),
        )
        for scale in scales:
            place = bisect_right(self._values, (value - step / 2) * scale - Decimal("1e-12"))
            if place < len(self._values) and self._values[place] < (value + above) * scale:
                return True
        return False

    @cached_property
    def _numbers(self) -> set[str]:
        found = set(_NUMBERS.findall(self._text))
        # A space may as well part two columns as group one number's digits.
        return found | {piece for number in found if " " in number for piece in number.split()}

    @cached_property
    def _value_set(self) -> set[Decimal]:
        values = {value for number in self._numbers if len(number) <= LONGEST for value in _readings(number)}
        scaled = (value for number in set(_SCALED.findall(self._text)) for value in _readings(number))
        values.update(value * scale for value in scaled for scale in _THOUSANDS)
        values.update(Decimal(century + year) for century, year in _SPAN_OF_YEARS.findall(self._text))
        for tens, ones, power in set(_SPELLED.findall(self._text)):
            count = CARDINALS.get(tens.lower(), 0) + CARDINALS.get(ones.lower(), 0)
            values.update((Decimal(count), Decimal(count).scaleb(POWERS.get(power.lower(), 0))))
        return values

    @cached_property
    def _values(self) -> list[Decimal]:
        return sorted(self._value_set)

    @cached_property
    def _by_digits(self) -> dict[str, str]:
        ordered = sorted(self._numbers)
        whole = {_squeezed(re.sub(r"[.,]\d\d?$", "", number)): number for number in ordered}
        return whole | {_squeezed(number): number for number in ordered}

    @cached_property
    def _codes(self) -> dict[str, str]:
        return {_squeezed(code): code for code in _CODES.findall(self._text.upper())}

    @cached_property
    def _squeezed_text(self) -> str:
        return _squeezed(self._text.upper())


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _readings(number: str) -> Iterator[Decimal]:
    """Its values, with a point and with a comma as the decimal mark. Else each part's, as of a list."""
    digits, is_one_number = re.sub(r"[ ']", "", number), False
    for decimal, grouping in (".,", ",."):
        if re.fullmatch(rf"[1-9]\d{{0,2}}\{decimal}\d00", digits):
            continue  # Nobody writes 48 as 48,000.
        if re.fullmatch(
            rf"(?:\d+|[1-9]\d{{0,2}}(?:\{grouping}\d{{2,3}})*\{grouping}\d{{3}})(?:\{decimal}\d+)?", digits
        ):
            is_one_number = True
            yield Decimal(digits.replace(grouping, "").replace(decimal, "."))
    if not is_one_number:
        yield from map(Decimal, re.findall(r"\d+", digits))
