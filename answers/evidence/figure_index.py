"""Looks a figure or a code up in some texts, allowing for rounding and formats."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from ..values.number_words import CARDINALS, POWERS, power_of
from ..values.numbers import plain_digits
from .figures import CODE, NEXT_WORD, NUMBER, Figure, readings, squeezed

LONGEST = 40
"""Characters. A longer run of digits is data, and is looked up only as it is written."""
ALIKE_FROM = 3
"""Characters. Every shorter figure is one slip away from most others."""
DIALLED_DIGITS = 7

_NUMBERS = re.compile(NUMBER)
_CODES = re.compile(CODE)
_BEFORE_A_WORD = re.compile(rf"(?P<number>{NUMBER})(?:{NEXT_WORD})?")
_CARDINAL = "|".join(CARDINALS)
_SPELLED = re.compile(
    rf"\b({_CARDINAL})\b(?:[- ]({_CARDINAL})\b)?(?: ({'|'.join(POWERS)})\b)?(?:{NEXT_WORD})?"
)
_YEAR = re.compile(r"(?:19|20)(?!00)\d\d")
_SPAN_OF_YEARS = re.compile(r"\b(\d\d)\d\d ?-{1,2} ?(\d\d)\b")
# Telephone numbers and accounts are written in groups, as each writer likes.
_DIALLED = re.compile(r"\d++(?:[ ()./-]{1,2}+\d++)*+")
_IN_GROUPS = re.compile(r"\b[A-Z]{2}\d\d(?: [A-Z\d]{4}\b)++(?: [A-Z\d]{1,3}\b)?")


class FigureIndex:
    """Each of its parts is made when it is first needed, in one pass over the texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = plain_digits("\n".join(texts))

    def has(self, figure: Figure) -> bool:
        written = figure.written
        if figure.is_code:
            return self._has_code(figure)
        if figure.power and len(written) <= LONGEST:
            return any(self._has_scaled(value, figure) for value in readings(written))
        if self._numbers.issuperset(written.split()) or written in self._numbers:
            return True
        if len(written) > LONGEST:
            return False
        if _YEAR.fullmatch(written):  # 2020 is no rounding of 2016.
            return Decimal(written) in self._value_set
        return any(self._has_value(value, figure) for value in readings(written)) or self.has_dialled(written)

    def has_dialled(self, text: str) -> bool:
        """Whether the text's digits are a number of the files, with or without its area's code."""
        digits = re.sub(r"\D", "", text).lstrip("0")
        others = self._dialled.get(digits[-DIALLED_DIGITS:], ()) if len(digits) >= DIALLED_DIGITS else ()
        return any(digits.endswith(other) or other.endswith(digits) for other in others)

    def counts(self, word: str) -> bool:
        """Whether the texts put any number before this word."""
        return word.removesuffix("s") in self._counted

    def look_alike(self, figure: Figure) -> str | None:
        """One that differs by a single character, or by the order of two."""
        ours = squeezed(figure.written)
        if not ALIKE_FROM <= len(ours) <= LONGEST:
            return None
        others = self._codes if figure.is_code else self._by_digits
        swapped = (ours[:at] + ours[at + 1] + ours[at] + ours[at + 2 :] for at in range(len(ours) - 1))
        characters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" if figure.is_code else "0123456789"
        changed = (ours[:at] + one + ours[at + 1 :] for at in range(len(ours)) for one in characters)
        return next((others[slip] for slip in (*swapped, *changed) if slip != ours and slip in others), None)

    def _has_code(self, figure: Figure) -> bool:
        if squeezed(figure.written) in self._codes:
            return True
        # FY2024 may stand for "fiscal 2024", but not for another code with those digits.
        numbers = set(_NUMBERS.findall(figure.written))
        return numbers <= self._numbers and re.sub(r"\D", "", figure.written) not in self._digits_of_codes

    def _has_scaled(self, value: Decimal, figure: Figure) -> bool:
        # A table may count in thousands or millions, and 5 m may be metres.
        powers = (figure.power,) if value in self._scaled else range(0, figure.power + 1, 3)
        return any(self._is_near(value, power) for power in powers)

    def _has_value(self, value: Decimal, figure: Figure) -> bool:
        # A share and a percentage stand for each other.
        powers = (0, 2) if value < 1 else (0, -2) if figure.next_word in ("%", "percent", "per") else (0,)
        if figure.may_be_rounded:
            return any(self._is_near(value, power) for power in powers)
        return any(value.scaleb(power) in self._value_set for power in powers)

    def _is_near(self, value: Decimal, power: int) -> bool:
        step = Decimal(1).scaleb(int((value.normalize() if value >= 100 else value).as_tuple().exponent))
        # "Over 181 million" drops the rest of 181,674,817. A single digit must be the nearest.
        above = step if value >= 10 * step else step / 2
        place = bisect_left(self._values, (value - step / 2).scaleb(power))
        return place < len(self._values) and self._values[place] < (value + above).scaleb(power)

    @cached_property
    def _numbers(self) -> set[str]:
        found = set(_NUMBERS.findall(self._text))
        # A space may as well part two columns as group one number's digits.
        return found | {piece for number in found if " " in number for piece in number.split()}

    @cached_property
    def _with_words(self) -> set[tuple[str, str]]:
        found = set(_BEFORE_A_WORD.findall(self._text))
        return {(number, word.casefold()) for number, word in found if word and len(number) <= LONGEST}

    @cached_property
    def _spelled(self) -> set[tuple[str, str, str, str]]:
        return set(_SPELLED.findall(self._text.casefold()))

    @cached_property
    def _counted(self) -> set[str]:
        return {found[-1].removesuffix("s") for found in (*self._with_words, *self._spelled) if found[-1]}

    @cached_property
    def _scaled(self) -> dict[Decimal, set[int]]:
        """The powers of ten that words such as "million" give each number."""
        scaled: dict[Decimal, set[int]] = {}
        for number, word in self._with_words:
            for value in readings(number) if power_of(word) else ():
                scaled.setdefault(value, set()).add(power_of(word))
        return scaled

    @cached_property
    def _value_set(self) -> set[Decimal]:
        values = {value for number in self._numbers if len(number) <= LONGEST for value in readings(number)}
        values.update(value.scaleb(power) for value, powers in self._scaled.items() for power in powers)
        values.update(Decimal(century + year) for century, year in _SPAN_OF_YEARS.findall(self._text))
        for tens, ones, power, _ in self._spelled:
            count = Decimal(CARDINALS.get(tens, 0) + CARDINALS.get(ones, 0))
            values.update((count, count.scaleb(POWERS.get(power, 0))))
        return values

    @cached_property
    def _values(self) -> list[Decimal]:
        return sorted(self._value_set)

    @cached_property
    def _by_digits(self) -> dict[str, str]:
        ordered = sorted(self._numbers)
        whole = {squeezed(re.sub(r"[.,]\d\d?$", "", number)): number for number in ordered}
        return whole | {squeezed(number): number for number in ordered}

    @cached_property
    def _dialled(self) -> dict[str, set[str]]:
        """By their last digits."""
        index: dict[str, set[str]] = {}
        for run in set(_DIALLED.findall(self._text)):
            digits = squeezed(run).lstrip("0")
            index.setdefault(digits[-DIALLED_DIGITS:], set()).add(digits)
        return index

    @cached_property
    def _codes(self) -> dict[str, str]:
        codes = (*_CODES.findall(self._text.upper()), *_IN_GROUPS.findall(self._text))
        return {squeezed(code): code for code in codes}

    @cached_property
    def _digits_of_codes(self) -> set[str]:
        return {re.sub(r"\D", "", code) for code in self._codes}
