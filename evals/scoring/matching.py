"""Whether a whole answer is the one that a user expects. Unlike a vote, a score allows no rounding."""

from ...answers.equality import as_hundredths, same_number, without_spacing
from ...answers.maths import Expression
from ...answers.units import same_unit
from ...answers.values import Choice, Described, Items, Quantity, Value, Words, parse


def matches(target: str, answer: str) -> bool:
    """Equal but for case, spacing, a number's spelling, or a unit that only one of them gives."""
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
            return _same(Words(words), Words(other_words)) and _same(value, other)
        case (Choice(letter, None), Words(text)) | (Words(text), Choice(letter, None)):
            return letter == text.upper()
        case Expression(), Expression():
            return first.written == second.written
        case Words(text), Words(other):
            return without_spacing(text.casefold()) == without_spacing(other.casefold())
    return first == second


def _same_quantity(first: Quantity, second: Quantity) -> bool:
    if {first.unit, second.unit} == {"%", ""}:
        percent, bare = (first, second) if first.unit else (second, first)
        return any(same_number(one, bare.number) for one in (percent.number, as_hundredths(percent.number)))
    equal = same_number(first.number, second.number)
    return equal and (not (first.unit and second.unit) or same_unit(first.unit, second.unit))
