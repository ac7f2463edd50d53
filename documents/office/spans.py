"""Joins runs of text, and marks the formatting that changes their meaning."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from ..markings import linked, struck
from ..symbols import from_symbol_font
from .package import Element, local_name

Script = Literal["", "^", "_"]

_FIGURES = "0123456789+-\u2212\u2013=()"
_SMALL = {
    "^": str.maketrans(_FIGURES, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾"),
    "_": str.maketrans(_FIGURES, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"),
}
_TICKS = set("☐☑☒✓✔✗✘❑❒")
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_MATH_PARTS = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}


class StyledText(NamedTuple):
    text: str
    is_struck: bool = False
    address: str = ""
    script: Script = ""


def joined(spans: Iterable[StyledText]) -> str:
    """Office splits runs anywhere, even inside a number, so neighbours that look alike share one mark."""
    return "".join(
        _marked("".join(_links(alike)), struck if is_struck else str)
        for is_struck, alike in groupby((span for span in spans if span.text), attrgetter("is_struck"))
    )


def in_formula(element: Element, spans: list[StyledText]) -> list[StyledText]:
    """The content of an element, with brackets if that is a part of an equation."""
    form = _MATH_PARTS.get(local_name(element)) if spans and element.tag.startswith(_MATH) else None
    if form is None:
        return spans
    before, after = form.split("{}")
    return [spans[0]._replace(text=before), *spans, spans[-1]._replace(text=after)]


def bullet(character: str, font: str) -> str:
    """Only a box, a tick or a cross says more than that this is an item."""
    shown = from_symbol_font(character, font)
    return shown if shown in _TICKS else "-"


def _links(spans: Iterable[StyledText]) -> Iterator[str]:
    for address, alike in groupby(spans, attrgetter("address")):
        words = "".join(_scripts(alike))
        yield _marked(words, lambda inner, address=address: linked(inner, address)) if address else words


def _scripts(spans: Iterable[StyledText]) -> Iterator[str]:
    for script, alike in groupby(spans, attrgetter("script")):
        words = "".join(span.text for span in alike)
        yield _marked(words, lambda inner, script=script: _scripted(inner, script)) if script else words


def _scripted(text: str, script: Script) -> str:
    if not text.strip(_FIGURES):
        return text.translate(_SMALL[script])
    if not any(map(str.isalnum, text)):  # Such as ® or †, which mean the same on the line.
        return text
    return f"{script}{text}" if text.isalnum() else f"{script}({text})"


def _marked(text: str, mark: Callable[[str], str]) -> str:
    """Spaces at either end stay outside the mark."""
    words = text.strip()
    return text.replace(words, mark(words), 1) if words else text
