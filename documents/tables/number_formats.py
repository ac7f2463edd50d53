"""Shows a number as its spreadsheet format does: `1200` under `[$£-809]#,##0.00` is `£1,200.00`."""

import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

MAX_FORMAT_CHARACTERS = 255
"""Excel's own limit."""

BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
}
"""The formats that a file may give by their number alone."""

_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]?|[\\_*].|general|e[-+]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_PLACES = ("0", "#", "?")
_AS_EXCEL_ROUNDS = Context(prec=1000, rounding=ROUND_HALF_UP)
_NUMBER = re.compile(r"[0-9](?:[0-9.,'\s]*[0-9])?")


@lru_cache(maxsize=1000)
def formatter(code: str) -> Callable[[str], str] | None:
    """What turns a stored number's text into the shown one. None if the format leaves it as it is."""
    if code.lower() in ("", "general", "@") or len(code) > MAX_FORMAT_CHARACTERS:
        return None
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = [_Section(tokens) for tokens in parts[:3] if "@" not in tokens]
    if not sections:
        return None
    if len(sections) > 1 and not sections[0].condition and not sections[1].condition:
        positive, negative = (set(section.before + section.after) for section in sections[:2])
        sections[1].writes_sign |= bool(negative - positive - {" "})
    usual = {1: [], 2: [(">=", 0)], 3: [(">", 0), ("<", 0)]}[len(sections)]
    for section, condition in zip(sections, usual, strict=False):
        section.condition = section.condition or condition

    def show(stored: str) -> str:
        number = Decimal(stored)
        for section in sections:
            if section.applies_to(number):
                return section.show(number, stored)
        return stored

    return show


def with_all_digits(shown: str, stored: str) -> str:
    """The shown form, with the digits that it rounds away put back: `$107.99` is `$107.9892`."""
    digits = re.sub(r"[^0-9]", "", shown)
    if digits.strip("0") == re.sub(r"[^0-9]", "", stored).strip("0"):
        return shown
    if len(_NUMBER.findall(shown)) == 1 and _NUMBER.fullmatch(stored.removeprefix("-")):
        exact = abs(Decimal(stored)).scaleb(2 * shown.count("%"))
        # Not where the format counts in thousands, or shows a small number as 0 and so without its sign.
        if int(digits) and any(abs(exact.scaleb(places) - int(digits)) < 1 for places in range(16)):
            return _NUMBER.sub(f"{exact:f}", shown)
    return stored


class _Section:
    """One of the parts between a format's semicolons."""

    def __init__(self, tokens: list[str]) -> None:
        found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        self.condition: tuple[str, Decimal | int] | None = found and (found[1], Decimal(found[2]))
        places = [place for place, token in enumerate(tokens) if token in _PLACES]
        self.is_general = any(token.lower() == "general" for token in tokens)
        # An exponent or a fraction says no more than the stored number.
        self.is_stored = any(token.lower() in ("e+", "e-", "/") for token in tokens)
        if self.is_general:
            places = [[token.lower() for token in tokens].index("general")]
        start, end = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
        start -= tokens[start - 1 : start] == ["."]
        thousands = 0
        while tokens[end : end + 1] in ([","], ["."]):
            thousands, end = thousands + (tokens[end] == ","), end + 1
        self.before, self.after = ("".join(map(_literal, part)) for part in (tokens[:start], tokens[end:]))
        number = tokens[start:end]
        while number[-1:] in ([","], ["."]):
            number.pop()
        point = number.index(".") if "." in number else len(number)
        whole, decimals = number[:point], [token for token in number[point:] if token in _PLACES]
        self.has_digits = bool(places)
        self.writes_sign = self.before.startswith("-") or (self.condition == ("<", 0) and "(" in self.before)
        """Whether it marks a negative number itself. One that is only red needs a minus here."""
        self.scale = 2 * tokens.count("%") - 3 * thousands
        self.step, self.style = Decimal(1).scaleb(-len(decimals)), ",f" if "," in whole else "f"
        self.least_decimals = len("".join(decimals).rstrip("#?"))
        self.least_digits = len("".join(token for token in whole if token in _PLACES).lstrip("#?"))
        self.pattern = whole if set(whole) - {*_PLACES, ","} else None
        """Only where other characters stand among the digits, as in a telephone number."""

    def applies_to(self, number: Decimal) -> bool:
        if self.condition is None:
            return True
        return _COMPARE.get(self.condition[0], operator.ne)(number, self.condition[1])

    def show(self, number: Decimal, stored: str) -> str:
        if self.is_stored or not number.is_finite():
            return stored
        digits = stored.removeprefix("-") if self.is_general else self._digits(number) * self.has_digits
        text = f"{self.before}{digits}{self.after}".strip()
        if number < 0 and not self.writes_sign and digits.strip("0.,"):
            return f"-{text}"
        return text or stored

    def _digits(self, number: Decimal) -> str:
        rounded = _AS_EXCEL_ROUNDS.quantize(abs(number).scaleb(self.scale), self.step)
        whole, _, decimals = format(rounded, "f" if self.pattern else self.style).partition(".")
        if not (whole == "0" and decimals):
            whole = whole.lstrip("0").zfill(self.least_digits)
        if self.pattern:
            whole = _spread(whole, self.pattern)
        decimals = decimals.rstrip("0").ljust(self.least_decimals, "0")
        return f"{whole}.{decimals}" if decimals else whole


def _spread(digits: str, pattern: list[str]) -> str:
    """Fills the places from the right. The first takes all the digits that are left."""
    parts = []
    for token in reversed(pattern):
        parts.append(digits[-1:] if token in _PLACES else _literal(token))
        digits = digits[:-1] if token in _PLACES else digits
    return digits + "".join(reversed(parts))


def _literal(token: str) -> str:
    match token[0]:
        case '"':
            return token.strip('"')
        case "\\":
            return token[1:]
        case "[":  # A currency, as in [$€-407]. The others are colours and conditions.
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        case "_" | "*":  # These only pad the cell.
            return ""
    return token
