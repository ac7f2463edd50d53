"""The words to mark in a row's input, for each of its fields."""

from typing import Any

from typing_extensions import TypedDict

from ...answers.structured.fields import Path, leaves, path_name
from ..rows import ReviewRow
from .outline import text_of

_CONTINENTAL = str.maketrans(",.", ".,")


class MarkedWords(TypedDict):
    about: str
    quote: str
    is_quote: bool
    """False for a field's own value, which stands in where the model gave no quote."""
    anchor: str
    """The words that say where to look. For a field of a list's item, they are that item's longest value."""
    file: str | None
    place: str | None


def marks_of(row: ReviewRow) -> list[MarkedWords]:
    marks = [
        MarkedWords(
            about=one.get("about", ""),
            quote=one["quote"],
            is_quote=True,
            anchor=one["quote"],
            file=one["file"],
            place=one["place"],
        )
        for one in row["sources"]
    ]
    quoted = {mark["about"] for mark in marks}
    longest: dict[Path, str] = {}
    for path, value in leaves(row["data"]):
        if isinstance(value, str) and any(isinstance(key, int) for key in path[-2:-1]):
            longest[path[:-1]] = max(longest.get(path[:-1], ""), value, key=len)
    return marks + [
        MarkedWords(
            about=name,
            quote=words,
            is_quote=False,
            anchor=longest.get(path[:-1]) or words,
            file=None,
            place=None,
        )
        for path, value in leaves(row["data"])
        if (name := path_name(path)) not in quoted
        for words in _spellings(value)
    ]


def _spellings(value: Any) -> list[str]:
    """A document may have 1250.0 as 1250, 1,250.00 or 1.250,00."""
    if value is None or isinstance(value, bool):
        return []
    if isinstance(value, str) or abs(value) >= 10**15:
        return [text_of(value)]
    grouped = [f"{value:,}".removesuffix(".0"), *[f"{value:,.2f}"] * (round(value, 2) == value)]
    english = [*grouped, *(one.replace(",", "") for one in grouped)]
    return [*dict.fromkeys([*english, *(one.translate(_CONTINENTAL) for one in english)])]
