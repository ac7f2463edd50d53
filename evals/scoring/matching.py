"""Whether a whole answer is the one that a user expects. Unlike a vote, a score allows no rounding."""

import re

from ...answers.values.equality import as_hundredths, same_number, without_spacing
from ...answers.values.maths import Expression, read_expression
from ...answers.values.number_words import multiplies
from ...answers.values.parsing import Described, Items, Lettered, Quantity, Value, Wording, parse
from ...answers.values.units import is_unit, same_unit

_VARIABLE = re.compile(r"[^\W\d]\d?")
_THINGS_COUNTED = re.compile(r"[a-z]+[^s]s|people|children|(?:wo)?men")
_THOUSANDS_AND_MILLIONS = ("k", "M", "B")
"""These are also the symbols of units."""


def matches(target: str, answer: str) -> bool:
    """Equal but for case, spacing and spelling. One may add a unit, `x =` or an option's letter."""
    return _same(parse(target), parse(answer)) or _letters_match(target, answer)


def _letters_match(target: str, answer: str) -> bool:
    # The parser keeps letter case, and only a unit's can matter here.
    folded = [parse(" ".join(text.split()).casefold()) for text in (target, answer)]
    return not any(isinstance(value, Quantity) for value in folded) and _same(*folded)


def _same(first: Value, second: Value) -> bool:
    match first, second:
        case Quantity(), Quantity():
            return _same_quantity(first, second)
        case Items(items), Items(others):
            return len(items) == len(others) and all(map(_same, items, others))
        case (Items(items=(only,)), other) | (other, Items(items=(only,))):
            return _same(only, other)
        case Described(value, words), Described(other, other_words):
            return _same(Wording(words), Wording(other_words)) and _same(value, other)
        case (Described(value, words, True), other) | (other, Described(value, words, True)):
            return _VARIABLE.fullmatch(words) is not None and _same(value, other)
        case Lettered(letter, option), Lettered(other_letter, other):
            return letter == other_letter and (not (option and other) or _same(option, other))
        case (Lettered(letter, option), other) | (other, Lettered(letter, option)):
            return _same(Wording(letter), other) or (option is not None and _same(option, other))
        case Expression(), Expression():
            return first.written == second.written
        case (Expression(written=written), Quantity(written=other)) | (
            Quantity(written=other),
            Expression(written=written),
        ):
            return (expression := read_expression(other)) is not None and expression.written == written
        case Wording(text), Wording(other):
            return without_spacing(text.casefold()) == without_spacing(other.casefold())
    return first == second


def _same_quantity(first: Quantity, second: Quantity) -> bool:
    if first.unit and second.unit:
        return same_number(first.number, second.number) and same_unit(first.unit, second.unit)
    named, bare = (first, second) if first.unit else (second, first)
    if named.unit == "%":
        # A bare number up to 1 is a share, so 0.5 is 50% and not 0.5%.
        in_percent = abs(bare.number.value) > 1 and same_number(named.number, bare.number)
        return in_percent or same_number(as_hundredths(named.number), bare.number)
    return same_number(named.number, bare.number) and _may_be_left_out(named)


def _may_be_left_out(quantity: Quantity) -> bool:
    """A unit, or what was counted. Any other word is part of the answer, as in 14 March or $20 loss."""
    if not (unit := quantity.unit):
        return True
    if unit in _THOUSANDS_AND_MILLIONS or multiplies(unit):
        return False
    # Straight after a number, a letter may be a variable.
    is_joined = len(unit) == 1 and unit.isalpha() and not quantity.written.endswith(f" {unit}")
    return not is_joined and (_THINGS_COUNTED.fullmatch(unit) is not None or is_unit(unit))
