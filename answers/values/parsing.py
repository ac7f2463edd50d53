"""The one parser of values. Votes and scores compare what it gives, each by rules of their own."""

import re
from dataclasses import dataclass, field
from datetime import date, time
from fractions import Fraction
from functools import lru_cache

from ..replies.markdown import BULLET, without_style
from .latex import from_latex
from .maths import Expression, read_expression
from .moments import read_moment
from .number_words import CARDINALS, POWERS
from .numbers import NUMBER, Number, number_in, plain_digits, with_slashes
from .units import CURRENCIES, symbol

PROSE_WORDS = 5
# An answer with more characters than these, or more levels of lists and labels, is compared as text.
LONGEST_LIST = 100_000
LONGEST_ITEM = 1200
DEEPEST = 4


@dataclass(frozen=True)
class Quantity:
    number: Number
    unit: str = ""
    """A currency's sign, and whatever words follow the number."""
    written: str = field(default="", compare=False)


@dataclass(frozen=True)
class Truth:
    value: bool


@dataclass(frozen=True)
class Moment:
    value: date | time


@dataclass(frozen=True)
class Lettered:
    """`(C)`, or `(C) 14`."""

    letter: str
    option: "Value | None"


@dataclass(frozen=True)
class Described:
    """A value with words around it: `x = 5`, `Yes, it is prime`, `The total is 18`."""

    value: "Value"
    words: str
    only_names_it: bool = True
    """False where the words may change the value, as in `a loss of 20` and `17 (remainder 2)`."""


@dataclass(frozen=True)
class Items:
    items: tuple["Value", ...]
    bracketed: bool
    ordered: bool = True


@dataclass(frozen=True)
class Wording:
    text: str


Value = Quantity | Truth | Moment | Lettered | Described | Expression | Items | Wording

_WRAPPER = re.compile(r"""\$\$?([^$]+)\$\$?|\\\((.+)\\\)|\\\[(.+)\\\]|"([^"]*)"|'([^']*)'|`([^`]+)`""")
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_LIST_PART = re.compile(r"""(?<!\w)(?:"[^"]*+"|'[^']*+')|[(\[{]|[)\]}]|,|[^,()\[\]{}"']++|.""")
_BETWEEN_ROOTS = re.compile(r"(?<=\d) (?:and (?=-?\d)|(?:and|or) (?=[a-z] ?=))")
_THOUSANDS_COMMA = re.compile(r"(?<=\d),\d{3}(?!\d)")
_REPR = re.compile(r"(?:Fraction|Rational)\((-?\d+), (\d+)\)|(?:Decimal|np\.\w+)\('?([^()']*)'?\)")
_POWER_OF_TEN = re.compile(r"(?<=\d) ?[x*\u00d7\u00b7] ?10(?:\^|\*\*)\(?([-+]?\d{1,3})\)?(?![\d.])")
_QUANTITY = re.compile(rf"(?P<sign>[-+]?)(?P<currency>[{CURRENCIES}]|USD|EUR|GBP|) ?(?P<rest>[-.\d].*)")
_UNIT_WORD = r"(?:[^\W\d_]|°)++(?:\^\(?-?\d\)?)?"
_UNIT = re.compile(rf"[%{CURRENCIES}]|{_UNIT_WORD}(?:[ /]{_UNIT_WORD}){{0,3}}")
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_TRUTH = re.compile(r"(yes|true|no|false)!?(?:(?:[,.;:]| [-—]) (.+))?", re.IGNORECASE)
_CHOICE = re.compile(
    r"(?:\(([A-Za-z])\)|(?i:option|choice) ([A-Z])\b|([A-Z])(?:\)|[.:](?= )))(?:[.:]?(?: -)? (.+))?"
)
_LABEL = re.compile(r"([^\W\d][\w ]{0,40}?) ?(?:[=≈]|: | (?:is|are|has|have)(?= [-\d$])) ?([^=]+)")
_BRACKETED = re.compile(r"([^()]*[^()\s*/+^-]) \(([^()]+)\)")
_WORDS_BEFORE = re.compile(r"((?:[^\W\d_]++ ){1,3})([-\d$€£].*)")


def parse(answer: str) -> Value:
    return _remembered(answer) if len(answer) <= LONGEST_ITEM else _parse(answer, 0)


def is_prose(answer: str) -> bool:
    """Whether an answer is sentences or code, and no value."""
    value = parse(answer)
    if not isinstance(value, Wording):
        return False
    # A name or a title is mostly in capitals.
    words = value.text.split()
    is_sentence = len(words) >= PROSE_WORDS and 2 * sum(not word[0].isupper() for word in words) > len(words)
    return is_sentence or "\n" in value.text


def is_yes_or_no(answer: str) -> bool:
    return _TRUTH.fullmatch(answer.strip(" *.")) is not None


@lru_cache(maxsize=4096)
def _remembered(answer: str) -> Value:
    return _parse(answer, 0)


def _parse(answer: str, depth: int) -> Value:
    text = answer.strip()
    if len(text) > LONGEST_LIST or depth > DEEPEST:
        return Wording(text)
    if "\n" in text:
        return _lines(text, depth)
    text = _bare(text)
    return _single(text, depth) or _items(text, depth) or _described(text, depth) or Wording(text)


def _lines(text: str, depth: int) -> Value:
    lines = [line.rstrip() for line in text.split("\n")]
    bullets = [BULLET.match(line) for line in lines]
    if all(bullets):
        items = (line[bullet.end() :] for line, bullet in zip(lines, bullets, strict=True) if bullet)
        return Items(tuple(_parse(item, depth + 1) for item in items), bracketed=False)
    # It may be code, where case and indentation matter.
    return Wording("\n".join(lines))


def _bare(text: str) -> str:
    """The text without its Markdown, LaTeX, quotes and full stop."""
    text = without_style(plain_digits(text).translate(_STRAIGHT_QUOTES))
    for _ in range(3):
        text = text if text.endswith("..") else text.removesuffix(".")
        if wrapped := _WRAPPER.fullmatch(text):
            text = wrapped[wrapped.lastindex or 0].strip()
    return " ".join(from_latex(with_slashes(text)).split())


def _single(text: str, depth: int) -> Value | None:
    if len(text) > LONGEST_ITEM:
        return None
    if printed := _REPR.fullmatch(text):
        return _parse(printed[3] or f"{printed[1]}/{printed[2]}", depth + 1)
    if truth := _TRUTH.fullmatch(text):
        value, remark = Truth(_TRUTHS[truth[1].casefold()]), truth[2]
        if not remark:
            return value
        # In "yes, no, yes" the rest is no remark.
        return None if _TRUTH.fullmatch(remark) else Described(value, remark)
    if choice := _CHOICE.fullmatch(text):
        letter = choice[1] or choice[2] or choice[3]
        return Lettered(letter.upper(), _parse(choice[4], depth + 1) if choice[4] else None)
    if text.casefold() in CARDINALS:
        return Described(Quantity(Number(Fraction(CARDINALS[text.casefold()]))), "")
    if (moment := read_moment(text)) is not None:
        return Moment(moment)
    if text[:1] + text[-1:] == "()" and (quantity := _quantity(text[1:-1])) and "," not in text[-4:]:
        return Described(quantity, "in brackets", only_names_it=False)  # In accounts, (250) is -250.
    quantity = _quantity(text)
    if quantity and not quantity.unit:
        return quantity
    # 2π is a number, but the letter of 2x or 5m may be a unit.
    expression = read_expression(text)
    return expression if expression and (expression.is_constant or not quantity) else quantity


def _quantity(text: str) -> Quantity | None:
    parts = _QUANTITY.fullmatch(_POWER_OF_TEN.sub(r"e\1", text))
    # A leading zero marks a code, such as a postcode, whose digits all count.
    if not parts or re.match(r"0\d", parts["rest"]):
        return None
    signed = parts["sign"].strip("+") + parts["rest"]
    if not (found := NUMBER.match(signed)) or not (number := number_in(found)):
        return None
    after, currency = signed[found.end() :], symbol(parts["currency"])
    first, _, others = after.strip().partition(" ")
    if power := POWERS.get(first.casefold()):
        scale, after = Fraction(10**power), f" {others}"
        number = Number(number.value * scale, number.step and number.step * scale, number.digits)
    unit = after.strip()
    if unit and not _UNIT.fullmatch(unit):
        return None
    # Python prints a whole float as 18.0, which is no rounding.
    if text.endswith(".0") and not currency:
        number = Number(number.value)
    return Quantity(number, " ".join(dict.fromkeys(filter(None, (currency, symbol(unit))))), text)


def _items(text: str, depth: int) -> Items | None:
    bracketed = text[:1] + text[-1:] in ("[]", "()", "{}")
    parts = _split(text[1:-1], ", " in text) if bracketed else []
    if not parts:
        bracketed, parts = False, _split(text, True)
        if len(parts) == 1 and len(pair := _BETWEEN_ROOTS.split(text)) == 2:
            parts = pair
        if len(parts) < 2 or _is_sentence(parts):
            return None
        last = parts.pop().removeprefix("and ")
        parts += last.split(" and ") if last.count(" and ") == 1 else [last]
    items = tuple(_parse(part, depth + 1) for part in parts)
    return Items(items, bracketed, ordered=not (bracketed and text[0] == "{"))


def _is_sentence(parts: list[str]) -> bool:
    return any(part.count(" ") > 5 for part in parts)


def _split(text: str, may_group_digits: bool) -> list[str]:
    """The parts between the commas that no bracket, quote or number holds. Empty if brackets don't pair."""
    parts, start, level = [], 0, 0
    for token in _LIST_PART.finditer(text):
        level += (token[0] in "([{") - (token[0] in ")]}")
        if level < 0:
            return []
        in_number = may_group_digits and _THOUSANDS_COMMA.match(text, token.start())
        if token[0] == "," and level == 0 and not in_number:
            parts.append(text[start : token.start()])
            start = token.end()
    return [part.strip() for part in (*parts, text[start:])]


def _described(text: str, depth: int) -> Described | None:
    if len(text) > LONGEST_ITEM:
        return None
    if text.startswith(("≈", "~")):
        return Described(_parse(text[1:], depth + 1), "")
    if labelled := _LABEL.fullmatch(text):
        return Described(_parse(labelled[2], depth + 1), labelled[1])
    if text.count("=") == 1 and all(_quantity(side.strip()) for side in text.split("=")):
        words, inner = text.split("=")
        return Described(_parse(inner, depth + 1), words)
    if bracketed := _BRACKETED.fullmatch(text):
        value = _parse(bracketed[1], depth + 1)
        # A figure after a name, as in "Finland (338,424 km²)", can't change the name.
        is_a_figure_of_it = isinstance(value, Wording) and _quantity(bracketed[2]) is not None
        return Described(value, bracketed[2], only_names_it=is_a_figure_of_it)
    if (led := _WORDS_BEFORE.fullmatch(text)) and len(led[1]) > 2 and (quantity := _quantity(led[2])):
        return Described(quantity, led[1].strip(), only_names_it=False)
    return None
