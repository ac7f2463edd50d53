"""Whether two attempts said the same. Code says only what is certain, and calls the rest unsure."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import time
from enum import IntEnum
from fractions import Fraction

from .maths import Expression, read_expression
from .numbers import Number
from .parsing import Described, Items, Lettered, Moment, Quantity, Truth, Value, Wording, parse
from .units import CURRENCIES, is_unit, same_unit

ROUNDED_DIGITS = 3
"""A decimal with fewer significant digits is never taken for a rounding: 0.5 is not 0.54."""
FLOAT_DIGITS = 15
"""A decimal with this many is a raw float, whose last digits are noise."""
LONGEST_UNORDERED = 10
"""In a longer list, another order is a difference. A model asked about it would overlook a swap."""
_NOISE = Fraction(1, 10**12)
_LARGEST_NOISE = Fraction(1, 10**6)
_DIGITS = re.compile(r"\d{1,100}")


class Likeness(IntEnum):
    """Ordered, so that a whole is as alike as the least alike of its parts."""

    DIFFERENT = 0
    UNSURE = 1
    SAME = 2


DIFFERENT, UNSURE, SAME = Likeness


def compare(first: str, second: str, question: str = "", *, computed: bool = False) -> Likeness:
    """`computed` says that a program gave one of them, whose numbers drop a last zero."""
    return SAME if first == second else _Comparison(question, computed).of(parse(first), parse(second))


def same_number(first: Number, second: Number) -> bool:
    """Equal, but for a float's noise."""
    gap = abs(first.value - second.value)
    raw = max(first.digits, second.digits) >= FLOAT_DIGITS
    size = max(abs(first.value), abs(second.value)) if first.value and second.value else 1
    return gap == 0 or (raw and gap <= min(_NOISE * size, _LARGEST_NOISE))


def rounds(short: Number, long: Number) -> bool:
    """Whether `short` is `long`, rounded."""
    if short.step is None or short.digits < ROUNDED_DIGITS or (long.step or 0) >= short.step:
        return False
    return abs(short.value - long.value) <= short.step / 2


def as_hundredths(number: Number) -> Number:
    return Number(number.value / 100, number.step and number.step / 100, number.digits)


def without_spacing(text: str) -> str:
    """The text without the spaces around signs, as in x + 1."""
    return re.sub(r"(?<=\W) | (?=\W)", "", text)


def compare_wording(first: str, second: str) -> Likeness:
    # A name in capitals throughout is the same name. One word may be a symbol, as CO is beside Co.
    shouted = " " in first and (first.isupper() or second.isupper()) and first.casefold() == second.casefold()
    if shouted or _evened(first) == _evened(second):
        return SAME
    if len(first) == len(second) == 1 and first.casefold() != second.casefold():
        return DIFFERENT  # Two options' letters.
    codes = [(_DIGITS.sub("0", text), [*map(int, _DIGITS.findall(text))]) for text in (first, second)]
    return DIFFERENT if codes[0][0] == codes[1][0] and sorted(codes[0][1]) != sorted(codes[1][1]) else UNSURE


@dataclass(frozen=True)
class _Comparison:
    question: str
    computed: bool

    def of(self, first: Value, second: Value) -> Likeness:
        found = (self._in_order(first, second), self._in_order(second, first))
        return max((one for one in found if one is not None), default=UNSURE)

    def _in_order(self, first: Value, second: Value) -> Likeness | None:
        """None if no rule takes the two in this order."""
        match first, second:
            case Quantity(), Quantity():
                return self._quantities(first, second)
            case Truth(), Truth():
                return _certainly(first == second)
            case Moment(moment), Moment(other) if type(moment) is type(other):
                # 2:30 may be in the afternoon.
                clocks = [f"{one:%I:%M:%S}" if isinstance(one, time) else one for one in (moment, other)]
                return SAME if moment == other else UNSURE if clocks[0] == clocks[1] else DIFFERENT
            case Wording(text), Wording(other):
                return compare_wording(text, other)
            case Expression(), Expression():
                return _certainly(first.same(second))
            case Expression(), Quantity():
                return self._expression_and_quantity(first, second)
            case Lettered(letter, option), Lettered(other_letter, other):
                options = self.of(option, other) if option and other else SAME
                return min(_certainly(letter == other_letter), options)
            case Described(value, words, only_names_it), Described(other, other_words):
                if words and other_words and compare_wording(words, other_words) is SAME:
                    return self.of(value, other)
                has_no_rival_words = not (words and other_words) and only_names_it and second.only_names_it
                return self.of(value, other) if has_no_rival_words else self._under(first, other, UNSURE)
            case Described(_, words, only_names_it), _:
                return self._under(
                    first, second, SAME if only_names_it or self._is_asked_for(words) else UNSURE
                )
            case _, Described():
                return None
            case Lettered(letter, option), _:
                if isinstance(second, Wording) and len(second.text) == 1 and second.text.isupper():
                    return _certainly(second.text == letter)
                return self.of(option, second) if option else UNSURE
            case Items(), Items():
                return self._items(first, second)
            case Items(items=(only,)), _:
                return self.of(only, second)
            case Items(), Wording(text) if len(words := text.split()) == len(first.items):
                return max(self._items(first, Items(tuple(map(parse, words)), bracketed=False)), UNSURE)
        return None

    def _under(self, described: Described, other: Value, at_most: Likeness) -> Likeness:
        """Words that may change a value may also make it equal to another, as in `minus 5` and `-5`."""
        values = self.of(described.value, other)
        return min(values, at_most) if described.only_names_it or at_most is SAME else UNSURE

    def _quantities(self, first: Quantity, second: Quantity) -> Likeness:
        numbers = [first.number]
        if first.unit == "%" and not second.unit:
            numbers.append(as_hundredths(first.number))
        equal = any(_near(number, second.number) for number in numbers)
        shorter, longer = sorted((first.unit, second.unit), key=len)
        if not shorter or (shorter in CURRENCIES and longer.startswith(shorter)):
            units = self._may_be_left_out(longer)
        else:
            units = same_unit(shorter, longer)
        if not units:
            return UNSURE
        if not equal:
            # "In millions" may be understood.
            figures = [_DIGITS.findall(one.written) for one in (first, second)]
            return (
                UNSURE
                if figures[0] == figures[1] and first.number.value * second.number.value > 0
                else DIFFERENT
            )
        # 3.1 and 3.10 may be versions.
        padded = first.number.value == second.number.value and first.number.digits != second.number.digits
        bare = "." in first.written and "." in second.written and not (first.unit or second.unit)
        return UNSURE if padded and bare and not self.computed else SAME

    def _expression_and_quantity(self, expression: Expression, quantity: Quantity) -> Likeness:
        if (number := expression.number()) is not None:
            return self._quantities(Quantity(number), quantity)
        other = read_expression(quantity.written)
        return UNSURE if other is None else _certainly(expression.same(other))

    def _may_be_left_out(self, unit: str) -> bool:
        words = unit.lstrip(CURRENCIES).strip()
        if words in ("", "%") or words.startswith("°"):
            return True
        # After a currency, even a unit's symbol is likelier a multiple, as in $5 mm.
        return len(words) > 1 and (self._is_asked(words) or (words == unit and is_unit(words)))

    def _is_asked(self, words: str) -> bool:
        """Whether the question has these words, and so a bare number takes them as read."""
        pattern = rf"(?<!\w){re.escape(words.removesuffix('s'))}s?(?!\w)"
        return len(words) > 1 and re.search(pattern, self.question, re.IGNORECASE) is not None

    def _is_asked_for(self, words: str) -> bool:
        """Whether the question asks for a thing of this name, such as a port. "3 minus 8" does not."""
        name = re.escape(words)
        pattern = rf"\b(?:which|what) (?:\w+ )?{name}\b|\b{name}(?: of | for | number\b|\?)"
        return re.search(pattern, self.question, re.IGNORECASE) is not None

    def _items(self, first: Items, second: Items) -> Likeness:
        ours, theirs = first.items, second.items
        if len(ours) != len(theirs):
            # What follows a comma may be a remark, as in "429, but see the RFC".
            return DIFFERENT if max(len(ours), len(theirs)) > 3 or _all_numbers((*ours, *theirs)) else UNSURE
        in_order = self._in_step(ours, theirs)
        if in_order is SAME:
            return SAME
        in_any_order = self._in_step(sorted(ours, key=_rank), sorted(theirs, key=_rank))
        if not (first.ordered and second.ordered):
            return in_any_order
        if len(ours) > LONGEST_UNORDERED and in_any_order is SAME:
            return DIFFERENT
        return max(in_order, min(in_any_order, UNSURE))

    def _in_step(self, ours: Iterable[Value], theirs: Iterable[Value]) -> Likeness:
        return min(map(self.of, ours, theirs), default=SAME)


def _certainly(equal: bool) -> Likeness:
    return SAME if equal else DIFFERENT


def _near(first: Number, second: Number) -> bool:
    return same_number(first, second) or rounds(first, second) or rounds(second, first)


def _all_numbers(items: Iterable[Value]) -> bool:
    return all(isinstance(item, Quantity) for item in items)


def _rank(value: Value) -> tuple[Fraction, str]:
    if isinstance(value, Quantity):
        return value.number.value, ""
    return Fraction(0), repr(value).casefold()


def _evened(text: str) -> str:
    """The text without a leading "the" or first capitals. `Mg`, `MW` and `Bxc4` keep theirs, as notation."""
    if "\n" in text:
        return text
    words = [
        word.lower() if word.isalpha() and word.istitle() and (len(word) > 2 or word != text) else word
        for word in text.split()
    ]
    return without_spacing(" ".join(words).removeprefix("the "))
