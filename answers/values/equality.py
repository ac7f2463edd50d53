"""Whether two attempts said the same, and whose spelling the user gets."""

import re
from fractions import Fraction

from .maths import Expression
from .numbers import Number
from .parsing import Described, Items, Lettered, Moment, Quantity, Truth, Value, Words, parse
from .units import same_unit

ROUNDED_DIGITS = 3
"""A decimal with fewer significant digits is never taken for a rounding: 0.5 is not 0.54."""
FLOAT_DIGITS = 15
"""A decimal with this many is a raw float, whose last digits are noise."""
_NOISE = Fraction(1, 10**12)
_LARGEST_NOISE = Fraction(1, 10**6)


def same_vote(first: str, second: str) -> bool:
    return first == second or _same(parse(first), parse(second))


def better_spelling(reasoned: str, computed: str) -> str:
    """Chooses between two equal answers: the reasoned one if it adds a unit, a rounding or plain words."""
    value = parse(reasoned)
    in_lowest_terms = "/" in computed and isinstance(value, Quantity) and reasoned == str(value.number.value)
    return reasoned if in_lowest_terms or _adds_something(value, parse(computed), computed) else computed


def same_number(first: Number, second: Number) -> bool:
    """Equal, but for a float's noise."""
    gap = abs(first.value - second.value)
    raw = max(first.digits, second.digits) >= FLOAT_DIGITS
    size = max(abs(first.value), abs(second.value)) if first.value and second.value else 1
    return gap == 0 or (raw and gap <= min(_NOISE * size, _LARGEST_NOISE))


def as_hundredths(number: Number) -> Number:
    return Number(number.value / 100, number.step and number.step / 100, number.digits)


def without_spacing(text: str) -> str:
    """The text without the spaces around signs, as in x + 1."""
    return re.sub(r"(?<=\W) | (?=\W)", "", text)


def _same(first: Value, second: Value) -> bool:
    return _same_in_order(first, second) or _same_in_order(second, first)


def _same_in_order(first: Value, second: Value) -> bool:
    match first, second:
        case Quantity(), Quantity():
            return _same_quantity(first, second)
        case (Truth(), Truth()) | (Moment(), Moment()):
            return first == second
        case Words(text), Words(other):
            return _wording(text) == _wording(other)
        case Expression(), Expression():
            return first.same(second)
        case Expression(), Quantity():
            return (number := first.number()) is not None and _same_quantity(Quantity(number), second)
        case Lettered(letter, option), Lettered(other_letter, other):
            return letter == other_letter and (not (option and other) or _same(option, other))
        case Described(value, words), Described(other, other_words):
            alike = not (words and other_words) or _wording(words) == _wording(other_words)
            return alike and _same_in_order(value, other)
        case Described(value, _), _:
            return _same(value, second)
        case Lettered(letter, option), _:
            return second == Words(letter) or (option is not None and _same(option, second))
        case Items() as ours, Items() as theirs:
            return _same_items(ours, theirs)
        case Items(items=(only,)), _:
            return _same(only, second)
        case Items() as ours, Words(text):
            return _same_items(ours, Items(tuple(map(parse, text.split())), bracketed=False))
    return False


def _same_quantity(first: Quantity, second: Quantity) -> bool:
    numbers = [first.number]
    if first.unit == "%" and not second.unit:
        numbers.append(as_hundredths(first.number))
    equal = any(
        same_number(number, second.number) or _rounds(number, second.number) or _rounds(second.number, number)
        for number in numbers
    )
    return equal and (not (first.unit and second.unit) or same_unit(first.unit, second.unit))


def _rounds(short: Number, long: Number) -> bool:
    """Whether `short` is `long`, rounded."""
    if short.step is None or short.digits < ROUNDED_DIGITS or (long.step or 0) >= short.step:
        return False
    return abs(short.value - long.value) <= short.step / 2


def _same_items(first: Items, second: Items) -> bool:
    ours, theirs = first.items, second.items
    if not (first.ordered and second.ordered):
        ours, theirs = sorted(ours, key=_rank), sorted(theirs, key=_rank)
    return len(ours) == len(theirs) and all(map(_same, ours, theirs))


def _rank(value: Value) -> tuple[Fraction, str]:
    if isinstance(value, Quantity):
        return value.number.value, ""
    return Fraction(0), repr(value).casefold()


def _wording(text: str) -> str:
    """The text without a leading "the" or first capitals. `Mg`, `MW` and `Bxc4` keep theirs, as notation."""
    if "\n" in text:
        return text
    words = [
        word.lower() if word.isalpha() and word.istitle() and (len(word) > 2 or word != text) else word
        for word in text.split()
    ]
    return without_spacing(" ".join(words).removeprefix("the "))


def _adds_something(reasoned: Value, computed: Value, printed: str) -> bool:
    match reasoned, computed:
        case Quantity(number, unit), Quantity(exact, own_unit):
            if unit != own_unit:
                return bool(unit)
            if not same_number(number, exact):
                return _rounds(number, exact)
            # 18 for 18.0 and 3/4 for 0.75, but not 3.1 for the text 3.10.
            is_float = printed.endswith(".0") or (exact.step is not None and not printed.endswith("0"))
            return is_float and (number.step is None or number.digits < exact.digits)
        case Items(), Items():
            return not reasoned.bracketed
        case Quantity(number, unit), Expression():
            return bool(unit) or number.step is not None
        case Words(), Words() | Lettered() | Described():
            return False
        case Expression(written=ours), Expression(written=theirs):
            return ours != theirs  # The request may be for a form, such as factors.
    return True
