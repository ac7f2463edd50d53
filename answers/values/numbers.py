"""Reads a written number, with any script's digits and any country's separators."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

MAX_DIGITS = 1000

NUMBER = re.compile(
    r"""
    (?P<minus> (?<![0-9A-Za-z)]) - [$€£¥]? )?
    (?<!\b[cdk]m)(?<!\bm)  # Not the 2 of m2.
    (?P<digits>
        (?: [1-9]\d{0,2} (?:[ ]\d{3})+ (?!\d) | \d+ | (?<![\w.])(?=\.\d) )
        (?: [.,]\d+ )*
    )
    (?: [eE](?P<exponent>[-+]?\d{1,3})(?!\d)
      | (?: [ ](?P<numerator>\d{1,3}) )? /(?P<denominator>[1-9]\d{0,20})(?!\d)
    )?
    """,
    re.VERBOSE,
)
_GROUPS = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{2,3})*[.,]\d{3}")
_MYRIADS = re.compile(r"(?<![\d.])(\d{1,9}(?:\.\d{1,4})?) ?万(\d{0,4})")
_SUPERSCRIPT = re.compile(r"[⁻⁰¹²³⁴-⁹]++")
_VULGAR_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
# A fraction is left as it is where a slash would bind differently, as in a power.
_LATEX_FRACTION = re.compile(r"(?:(?<=\d)() ?|(?<![\^/}a-z]))\\[dt]?frac\{(-?\d+)\}\{(\d+)\}(?![\^\d])")
_LATEX_ARGUMENTS = re.compile(r"(\\[dt]?frac) ?(\d|\{[^{}]{0,100}+\}) ?(\d|\{[^{}]{0,100}+\})")
_SIGNS = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{FRACTION SLASH}": "/"})


class Number(NamedTuple):
    value: Fraction
    step: Fraction | None = None
    """What its last digit counts, if it is a decimal and so may be rounded. None if it is exact."""
    digits: int = 0
    """The significant digits that a decimal shows."""


def plain_digits(text: str) -> str:
    """The text with ASCII digits and signs, and without LaTeX's ways of writing a number."""
    if not text.isascii():
        # Normalising alone would turn 10² into 102, and 5½ into 51/2.
        text = _VULGAR_FRACTION.sub(" ", _SUPERSCRIPT.sub(_as_power, text))
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
        text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
        text = _MYRIADS.sub(lambda found: str(int(Fraction(found[1]) * 10_000) + int(found[2] or 0)), text)
    return with_braces(text).replace("{,}", ",").replace("\\,", " ").replace("\\!", "")


def with_braces(text: str) -> str:
    """The text with braces around both arguments of each LaTeX fraction. A single digit needs none."""
    return _LATEX_ARGUMENTS.sub(_braced, text)


def with_slashes(text: str) -> str:
    """The text with LaTeX's fractions of two whole numbers written as 1/2, or after a digit as 2 1/2."""
    return _LATEX_FRACTION.sub(lambda found: f"{' ' * (found[1] is not None)}{found[2]}/{found[3]}", text)


def number_alone(text: str, *, point_groups: bool = False) -> Fraction | None:
    """The value of a text that is a number and nothing else. With `point_groups`, 1.250 is 1250."""
    found = NUMBER.fullmatch(with_slashes(plain_digits(text)).strip())
    number = number_in(found, point_groups=point_groups) if found else None
    return number and number.value


def number_in(found: re.Match[str], *, point_groups: bool = False) -> Number | None:
    """The number that `NUMBER` found, unless its separators make it a list or a date."""
    digits = found["digits"].replace(" ", "")
    if len(digits) > MAX_DIGITS:
        return None
    marks = re.findall(r"[.,]", digits)
    only_groups = len(set(marks)) == 1 and _GROUPS.fullmatch(digits) and (marks != ["."] or point_groups)
    if not marks or (only_groups and not found["exponent"]):
        whole, decimals = digits, ""
    else:
        whole, _, decimals = digits.rpartition(marks[-1])
        if len(marks) > 1 and (marks[-1] in whole or not _GROUPS.fullmatch(whole)):
            return None
    exponent = int(found["exponent"] or 0)
    decimal = Decimal(f"{re.sub('[.,]', '', whole)}.{decimals}e{exponent}")
    value, sign = Fraction(decimal), -1 if found["minus"] else 1
    if found["numerator"]:
        return Number(sign * (value + Fraction(int(found["numerator"]), int(found["denominator"]))))
    if found["denominator"] or not decimals:
        return Number(sign * value / int(found["denominator"] or 1))
    return Number(sign * value, Fraction(10) ** (exponent - len(decimals)), len(decimal.as_tuple().digits))


def _braced(fraction: re.Match[str]) -> str:
    return fraction[1] + "".join(f"{{{argument.strip('{}')}}}" for argument in fraction.groups()[1:])


def _as_power(superscript: re.Match[str]) -> str:
    return f"^{superscript[0]}"
