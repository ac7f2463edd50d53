"""Reads the number that an answer states, however it is written."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from ...state.errors import InputError

MAX_DIGITS = 1000

_NUMBER = re.compile(
    r"""
    (?P<minus> (?<![0-9A-Za-z)]) - [$€£¥]? )?
    (?<!\b[cdk]m)(?<!\bm)  # Not the 2 of m2.
    (?P<digits>
        (?: [1-9]\d{0,2} (?:[ ]\d{3})+ (?!\d) | \d+ | (?<![\w.])(?=\.\d) )
        (?: [.,]\d+ )*
    )
    (?: [eE](?P<exponent>[-+]?\d{1,3})(?!\d) | /(?P<denominator>[1-9]\d{0,20})(?!\d) )?
    """,
    re.VERBOSE,
)
_GROUPS = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{2,3})*[.,]\d{3}")
# What stands between the numbers of a list, a range or a choice, in MGSM's languages.
_OR = re.compile(r"(?<!\S)(?:or|oder|ou|o|или|au|বা|অথবা|లేదా)(?!\S)|或|または|หรือ", re.IGNORECASE)
_AND = re.compile(r"[\W_]*+(?:and|to|und|bis|et|à|y|a|и|до|na)?[\W_]*+", re.IGNORECASE)
_MYRIADS = re.compile(r"(?<![\d.])(\d{1,9}(?:\.\d{1,4})?) ?万(\d{0,4})")
_POWER = re.compile(r"(?<=\d)(?=[⁻⁰¹²³⁴-⁹])")
_MIXED = re.compile(r"(?<!\d)(?:(\d{1,20}) ?)?([¼-¾⅐-⅞])")
_FRACTION = re.compile(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}")


def plain(text: str) -> str:
    """The text with ASCII digits and signs, and without LaTeX's ways of writing a number."""
    # Normalising alone would turn 10² into 102, and 5½ into 51/2.
    text = _MIXED.sub(_as_fraction, _POWER.sub("^", text))
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
    text = _FRACTION.sub(r"\1/\2", text.replace("{,}", ",").replace("\\,", " ").replace("\\!", ""))
    return _MYRIADS.sub(lambda found: str(int(Fraction(found[1]) * 10_000) + int(found[2] or 0)), text)


def read_number(answer: str, question: str = "", *, point_groups: bool = False) -> Fraction | None:
    """The one number that `answer` gives, or None. With `point_groups`, 1.250 is 1250, as in German."""
    text = plain(answer).rpartition("=")[2]
    stated = list(dict.fromkeys(_numbers(text, point_groups)))
    if len(stated) < 2:
        return stated[0] if stated else None
    if _offers_several(text):
        return None
    # A sentence may repeat the question's numbers around its own. If it has no other, the first is its own.
    given = set(_numbers(plain(question), point_groups))
    own = [number for number in stated if number not in given] or stated[:1]
    return own[0] if len(own) == 1 else None


def whole_number(text: str, *, point_groups: bool = False) -> Fraction | None:
    """The value of a text that is a number and nothing else."""
    found = _NUMBER.fullmatch(plain(text).strip())
    return _value(found, point_groups) if found else None


def require_number(target: str) -> None:
    if whole_number(target) is None:
        raise InputError(f"the target {target[:40]!r} is not a number.")


def _as_fraction(mixed: re.Match[str]) -> str:
    return str(int(mixed[1] or 0) + Fraction(unicodedata.numeric(mixed[2])).limit_denominator(10))


def _offers_several(text: str) -> bool:
    gaps = [text[before.end() : after.start()] for before, after in pairwise(_NUMBER.finditer(text))]
    return any(_OR.search(gap) or _AND.fullmatch(gap) for gap in gaps)


def _numbers(text: str, point_groups: bool) -> Iterator[Fraction | None]:
    return (_value(found, point_groups) for found in _NUMBER.finditer(text))


def _value(found: re.Match[str], point_groups: bool) -> Fraction | None:
    digits = found["digits"].replace(" ", "")
    if len(digits) > MAX_DIGITS:
        return None
    marks = re.findall(r"[.,]", digits)
    only_groups = len(set(marks)) == 1 and _GROUPS.fullmatch(digits) and (marks != ["."] or point_groups)
    if not marks or (only_groups and not found["exponent"]):
        whole, decimals = digits, "0"
    else:
        whole, _, decimals = digits.rpartition(marks[-1])
        if len(marks) > 1 and (marks[-1] in whole or not _GROUPS.fullmatch(whole)):
            return None  # A list such as 17,18,19, or a date.
    value = Fraction(f"{re.sub('[.,]', '', whole)}.{decimals}e{found['exponent'] or 0}")
    return value / int(found["denominator"] or 1) * (-1 if found["minus"] else 1)
