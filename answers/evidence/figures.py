"""Finds the figures and codes in a text."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from ..values.number_words import power_of

NUMBER = r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)|\d++)(?:[.,]\d++)*+"
# Capitals and digits together, as in GF-5521. "5kg" and "15-year-old" are figures.
CODE = r"(?<![\w/-])(?=[A-Z/-]{0,20}+\d)(?=[\d/-]{0,20}+[A-Z])[A-Z\d]++(?:[-/][A-Z\d]++)*+(?!\w)"
NEXT_WORD = r"[ -]?(?P<word>[^\W\d_]{1,30}+|%)"

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\b\.?"
_NO_FIGURE = "|".join(
    (
        r"\d{1,4}(?P<mark>[-/.])\d\d?(?P=mark)\d{2,4}\b|\d\d?(?::\d\d)+",  # A date or a time.
        rf"\b\d\d?\w{{0,2}} (?:of )?{_MONTH}(?:,? \d{{4}})?",
        rf"{_MONTH} \d\d?\w{{0,2}}\b(?<!\d{{4}})(?:,? \d{{4}})?",
        r"(?m:^[\W_]{0,8}\d{1,3}(?:[.)]| \|) )",  # The number of an item, or of a table's row.
        r"(?i:\b(?:page|line|row)s? \d++(?: ?(?:to|-) ?\d++)?)",  # A place in a file.
        r"://\S++",
    )
)
_FIGURES = re.compile(
    rf"{_NO_FIGURE}|(?P<code>(?!\d++[A-Z]{{1,2}}\b){CODE})|(?P<number>{NUMBER})(?=(?:{NEXT_WORD})?)"
)


class Figure(NamedTuple):
    written: str
    start: int = 0
    is_code: bool = False
    next_word: str = ""
    may_be_rounded: bool = True

    @property
    def power(self) -> int:
        """Of ten, by a word such as "million" after it."""
        return power_of(self.next_word)


def figures_in(text: str) -> Iterator[Figure]:
    """In a text that `plain_digits` has evened out. Dates and places are no figures."""
    for found in _FIGURES.finditer(text):
        if written := found["code"] or found["number"]:
            yield Figure(written, found.start(), bool(found["code"]), (found["word"] or "").casefold())


def squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def readings(number: str) -> Iterator[Decimal]:
    """Its values, with a point and with a comma as the decimal mark. Else each part's, as of a list."""
    digits, is_one_number = re.sub(r"[ ']", "", number), False
    for decimal, grouping in (".,", ",."):
        whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:\{grouping}\d{{2,3}})*\{grouping}\d{{3}})"
        # Nobody writes 48 as 48,000.
        is_thousands = re.fullmatch(rf"[1-9]\d{{0,2}}\{decimal}000", digits)
        if not is_thousands and re.fullmatch(rf"{whole}(?:\{decimal}\d+)?", digits):
            is_one_number = True
            yield Decimal(digits.replace(grouping, "").replace(decimal, "."))
    if not is_one_number:
        yield from map(Decimal, re.findall(r"\d+", digits))
