"""The one parser of values. Votes and scores compare what it gives, each by rules of their own."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from fractions import Fraction
from functools import lru_cache

from ..replies.markdown import without_style
from .latex import from_latex
from .maths import Expression, read_expression
from .numbers import NUMBER, Number, number_in, plain, with_slashes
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


@dataclass(frozen=True)
class Items:
    items: tuple["Value", ...]
    bracketed: bool
    ordered: bool = True


@dataclass(frozen=True)
class Words:
    text: str


Value = Quantity | Truth | Moment | Lettered | Described | Expression | Items | Words

_WRAPPER = re.compile(r"""\$\$?([^$]+)\$\$?|\\\((.+)\\\)|\\\[(.+)\\\]|"([^"]*)"|'([^']*)'|`([^`]+)`""")
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
BULLET = re.compile(r"\s*(?:[-*•]|\d{1,4}[.)]) +")
_LIST_PART = re.compile(r"""(?<!\w)(?:"[^"]*+"|'[^']*+')|[(\[{]|[)\]}]|,|[^,()\[\]{}"']++|.""")
_BETWEEN_ROOTS = re.compile(r"(?<=\d) (?:and (?=-?\d)|(?:and|or) (?=[a-z] ?=))")
_THOUSANDS_COMMA = re.compile(r"(?<=\d),\d{3}(?!\d)")
_REPR = re.compile(r"(?:Fraction|Rational)\((-?\d+), (\d+)\)|(?:Decimal|np\.\w+)\('?([^()']*)'?\)")
_POWER_OF_TEN = re.compile(r"(?<=\d) ?[x*\u00d7\u00b7] ?10(?:\^|\*\*)\(?([-+]?\d{1,3})\)?(?![\d.])")
_QUANTITY = re.compile(rf"(?P<sign>[-+]?)(?P<currency>[{CURRENCIES}]|USD|EUR|GBP|) ?(?P<rest>[-.\d].*)")
_UNIT_WORD = r"(?:[^\W\d_]|°)++(?:\^\(?-?\d\)?)?"
_UNIT = re.compile(rf"[%{CURRENCIES}]|{_UNIT_WORD}(?:[ /]{_UNIT_WORD}){{0,3}}")
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
# Beside a number, these change its value or its meaning, so they can't be left out as a unit can.
_QUALIFIER = re.compile(
    r"(?<![^\W\d_])(?:(?:(?:hundred|thousand|[mb]illion|trillion)(?:th)?|dozen|lakh|crore|third|quarter"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w{1,8}teen|\w{1,8}tie)th)s?|half|halves|squared|cubed"
    r"|factorial|or|and|not|no|more|less|fewer|least|most|plus|minus|negative|below|under|over|wrong"
    r"|pi|bn|mn|mil|grand|[ap]m|bce?|[eixyz]|(?-i:[kn]|MM?|B))\b(?!/)|n't|π",
    re.IGNORECASE,
)
# Straight after a number, any other letter is a variable.
_JOINED_LETTERS = "gmlsh"
_LARGE_SUMS = ("m", "mm", "b", "t")
_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_TRUTH = re.compile(r"(yes|true|no|false)!?(?:(?:[,.;:]| [-—]) (.+))?", re.IGNORECASE)
_CHOICE = re.compile(
    r"(?:\(([A-Za-z])\)|(?i:option|choice) ([A-Z])\b|([A-Z])(?:\)|[.:](?= )))(?:[.:]?(?: -)? (.+))?"
)
_LABEL = re.compile(r"([^\W\d][\w ]{0,40}?) ?(?:[=≈]|: | (?:is|are|has|have)(?= [-\d$])) ?([^=]+)")
_REMARK = re.compile(r"([^()]*[^()\s*/+^-]) \(([^()\d]+)\)")
_NAME_AND_FIGURE = re.compile(r"([A-Z][^()\d]{2,}?) \(([^()]+)\)")
_APPROXIMATION = re.compile(r"(?:[≈~]|about |approximately |roughly ) ?(.+)", re.IGNORECASE)
_DATE_FORMATS = ("%Y-%m-%d", "%Y-%m-%d 00:00:00", "%B %d %Y", "%d %B %Y", "%b %d %Y", "%d %b %Y")
_TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M%p", "%I %p", "%I%p")
_MAY_BE_MOMENT = re.compile(r"\b\d{4}\b|:\d\d|[ap]\.?m$", re.IGNORECASE)


def parse(answer: str) -> Value:
    return _remembered(answer) if len(answer) <= LONGEST_ITEM else _parse(answer, 0)


def is_prose(answer: str) -> bool:
    """Whether an answer is sentences or code, and no value."""
    value = parse(answer)
    if not isinstance(value, Words):
        return False
    # A name or a title is mostly in capitals.
    words = value.text.split()
    is_sentence = len(words) >= PROSE_WORDS and 2 * sum(not word[0].isupper() for word in words) > len(words)
    return is_sentence or "\n" in value.text


def is_yes_or_no(answer: str) -> bool:
    return _TRUTH.fullmatch(answer.strip(" *.")) is not None


def differ_only_in_reasons(answers: Sequence[str]) -> bool:
    """Whether these are one yes or no, each time with other words after it."""
    if len(answers) < 2:
        return False
    values = [value.value if isinstance(value, Described) else value for value in map(parse, answers)]
    return all(isinstance(value, Truth) and value == values[0] for value in values)


@lru_cache(maxsize=4096)
def _remembered(answer: str) -> Value:
    return _parse(answer, 0)


def _parse(answer: str, depth: int) -> Value:
    text = answer.strip()
    if len(text) > LONGEST_LIST or depth > DEEPEST:
        return Words(text)
    if "\n" in text:
        return _lines(text, depth)
    text = _bare(text)
    return _single(text, depth) or _items(text, depth) or _described(text, depth) or Words(text)


def _lines(text: str, depth: int) -> Value:
    lines = [line.rstrip() for line in text.split("\n")]
    bullets = [BULLET.match(line) for line in lines]
    if all(bullets):
        items = (line[bullet.end() :] for line, bullet in zip(lines, bullets, strict=True) if bullet)
        return Items(tuple(_parse(item, depth + 1) for item in items), bracketed=False)
    # It may be code, where case and indentation matter.
    return Words("\n".join(lines))


def _bare(text: str) -> str:
    """The text without its Markdown, LaTeX, quotes and full stop."""
    text = without_style(plain(text).translate(_STRAIGHT_QUOTES))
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
    if text.casefold() in _SMALL_NUMBERS:
        return Described(Quantity(Number(Fraction(_SMALL_NUMBERS.index(text.casefold())))), "")
    return _moment(text) or _quantity(text) or read_expression(text)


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
    if power := _SCALES.get(first.casefold()):
        scale, after = Fraction(10**power), f" {others}"
        number = Number(number.value * scale, number.step and number.step * scale, number.digits)
    unit = after.strip()
    if unit and (not _UNIT.fullmatch(unit) or _QUALIFIER.search(unit)):
        return None
    if (currency and unit.casefold() in _LARGE_SUMS) or _is_variable(after):
        return None
    # Python prints a whole float as 18.0, which is no rounding.
    if text.endswith(".0") and not currency:
        number = Number(number.value)
    return Quantity(number, " ".join(dict.fromkeys(filter(None, (currency, symbol(unit))))))


def _is_variable(after_number: str) -> bool:
    letter = after_number.partition("^")[0]
    return len(letter) == 1 and letter.isalpha() and letter.casefold() not in _JOINED_LETTERS


def _moment(text: str) -> Moment | None:
    """A time, or a date that can be read in one way only."""
    if len(text) > 40 or not _MAY_BE_MOMENT.search(text):
        return None
    text = re.sub(r"(?<=[ap])\.(?=m)|(?<=\d)(?:st|nd|rd|th)\b|,| of\b", "", text)
    weekday, _, rest = text.partition(" ")
    for format in (*_DATE_FORMATS, *_TIME_FORMATS):
        with suppress(ValueError):
            read = datetime.strptime(rest if weekday.endswith("day") else text, format)
            if not weekday.endswith("day") or (format in _DATE_FORMATS and weekday == f"{read:%A}"):
                return Moment(read.date() if format in _DATE_FORMATS else read.time())
    return None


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
    if approximate := _APPROXIMATION.fullmatch(text):
        inner, words = approximate[1], ""
    elif (labelled := _LABEL.fullmatch(text)) and (
        len(labelled[1]) == 1 or not _QUALIFIER.search(labelled[1])
    ):
        words, inner = labelled.groups()
    elif (remarked := _REMARK.fullmatch(text) or _NAME_AND_FIGURE.fullmatch(text)) and not _QUALIFIER.match(
        remarked[2]
    ):
        inner, words = remarked.groups()
    elif text.count("=") == 1 and all(_quantity(side.strip()) for side in text.split("=")):
        words, inner = text.split("=")
    else:
        return None
    return Described(_parse(inner, depth + 1), words)
