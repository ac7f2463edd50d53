"""Which of two equal answers the user gets, and whether the other says more."""

import re

from .equality import rounds, same_number
from .maths import Expression
from .parsing import Described, Items, Lettered, Quantity, Truth, Value, Wording, parse

WORDS_OF_A_CAVEAT = 3


def better_spelling(reasoned: str, computed: str) -> str:
    """The reasoned one if it adds a unit, a rounding or plain words."""
    value = parse(reasoned)
    in_lowest_terms = "/" in computed and isinstance(value, Quantity) and reasoned == str(value.number.value)
    return reasoned if in_lowest_terms or _adds_something(value, parse(computed), computed) else computed


def gives_way(answer: str, other: str) -> bool:
    """Whether an equal answer is shown in its place, as it adds a full stop or a caveat, or drops zeros."""
    is_unpadded = answer.removesuffix(".") == re.sub(r"\b0(?=\d)", "", other) != other
    return answer == f"{other}." or is_unpadded or adds_a_caveat(answer, other)


def adds_a_caveat(fuller: str, bare: str) -> bool:
    """As in `429, though that is another RFC` beside `429`, but not `The total is 18` beside `18`."""
    if len(fuller.split()) < len(bare.split()) + WORDS_OF_A_CAVEAT:
        return False
    match parse(fuller):
        case Described(value, _, only_names_it):
            return isinstance(value, Truth) or not only_names_it
        case Items(items):
            other = parse(bare)
            return not isinstance(other, Items) or len(items) > len(other.items)
        case Wording():
            return True
    return False


def _adds_something(reasoned: Value, computed: Value, printed: str) -> bool:
    match reasoned, computed:
        case Quantity(number, unit), Quantity(exact, own_unit):
            if unit != own_unit:
                return bool(unit)
            if not same_number(number, exact):
                return rounds(number, exact)
            # 18 for 18.0 and 3/4 for 0.75, but not 3.1 for the text 3.10.
            is_float = printed.endswith(".0") or (exact.step is not None and not printed.endswith("0"))
            return is_float and (number.step is None or number.digits < exact.digits)
        case Items(), Items():
            return not reasoned.bracketed
        case Quantity(number, unit), Expression():
            return bool(unit) or number.step is not None
        case Wording(), Wording() | Lettered() | Described():
            return False
        case Expression(written=ours), Expression(written=theirs):
            return ours != theirs  # The request may be for a form, such as factors.
    return True
