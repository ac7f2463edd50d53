"""Finds every line of the documents on which a value stands, without a search of all the text for each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from ...documents.markings import without_addresses, without_struck
from ...documents.places import lines_with_places
from ...state.attachment import Attachment
from ...state.steps import Source
from ..values.numbers import plain_digits
from .figure_index import LONGEST
from .figures import figures_in, readings
from .sources import is_document

LONGEST_LINE = 240
"""Characters. A longer line is a paragraph, and is cut into sentences."""
MOST_LINES = 4
"""That a wrapped value may run over."""

_STRETCH = rf"\S.{{0,{LONGEST_LINE}}}"
# The rest of the line, or else a sentence, or else as many words as fit.
_PIECES = re.compile(rf"{_STRETCH}$|{_STRETCH}?[^\W\d]{{3}}[.!?](?=\s)|{_STRETCH}(?=\s)|{_STRETCH}")
# From Thai on, many scripts have no spaces. Elsewhere "refundable" is no word of "non-refundable".
_RUN = r"[^\W_\u0e00-\U0010ffff]++"
_WORDS = re.compile(rf"{_RUN}(?:(?:[-/.@]|(?<=\d)[,:](?=\d)){_RUN})*+|[^\W_]")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)


class LineRange(NamedTuple):
    first: int
    last: int


class LineIndex:
    """Each of its parts is made when it is first needed, in one pass. What is struck out is not in it."""

    def __init__(self, files: Mapping[str, Attachment]) -> None:
        self._lines = [
            Source(file=name, place=place, quote=piece)
            for name, file in files.items()
            if is_document(file)
            for line, place in lines_with_places(
                {**file, "text": without_addresses(without_struck(file["text"]))}
            )
            for piece in _PIECES.findall(" ".join(line.split()))
        ]
        self._known: dict[str | Decimal, dict[int, LineRange]] = {}

    def find(self, value: str | Decimal) -> Mapping[int, LineRange]:
        """Each place that has it, by its first line. A number's sign is not looked at."""
        if value not in self._known:
            if isinstance(value, Decimal):
                spans = [LineRange(line, line) for line in self._numbers.get(value.copy_abs(), ())]
            else:
                spans = [span for one in _spellings(value) for span in self._spans_of(_words_in(one))]
            self._known[value] = {span.first: span for span in sorted(spans)}
        return self._known[value]

    def source(self, span: LineRange) -> Source:
        lines = self._lines[span.first : span.last + 1]
        return {**lines[0], "quote": " ".join(line["quote"] for line in lines)}

    def _spans_of(self, words: list[str]) -> list[LineRange]:
        wanted = _joined(words)
        lines = min((self._words.get(word, ()) for word in words), key=len, default=())
        for length in range(min(MOST_LINES, len(words))):
            spans = {
                LineRange(first, first + length)
                for line in lines
                for first in range(max(line - length, 0), line + 1)
            }
            if found := [span for span in spans if self._holds(span, wanted)]:
                return found
        return []

    def _holds(self, span: LineRange, wanted: str) -> bool:
        is_in_one_file = (
            span.last < len(self._lines) and self._lines[span.first]["file"] == self._lines[span.last]["file"]
        )
        return is_in_one_file and wanted in _joined(self._wordings[span.first : span.last + 1])

    @cached_property
    def _wordings(self) -> list[str]:
        return [" ".join(_words_in(line["quote"])) for line in self._lines]

    @cached_property
    def _words(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for line, wording in enumerate(self._wordings):
            for word in set(wording.split()):
                index[word].append(line)
        return index

    @cached_property
    def _numbers(self) -> dict[Decimal, set[int]]:
        by_spelling, index = defaultdict(list), defaultdict(set)
        for line, source in enumerate(self._lines):
            # After a word, a quantity in a table's first column is not taken for the row's number.
            for figure in figures_in(plain_digits(f"has {source['quote']}")):
                if not figure.is_code and len(figure.written) <= LONGEST:
                    by_spelling[figure.written].append(line)
        for written, lines in by_spelling.items():
            # A space may as well part two columns as group one number's digits.
            for value in (one for piece in {written, *written.split()} for one in readings(piece)):
                index[value].update(lines)
        return index


def _words_in(text: str) -> list[str]:
    return _WORDS.findall(plain_digits(text).casefold())


def _joined(words: list[str]) -> str:
    return f" {' '.join(filter(None, words))} "


def _spellings(text: str) -> Iterator[str]:
    """A schema mostly wants a date in the ISO form, which the file seldom has."""
    yield text
    with suppress(ValueError):
        when = date.fromisoformat(text if _ISO_DATE.fullmatch(text) else "")
        year, name = str(when.year), _MONTHS[when.month - 1]
        for day, month in {(f"{when.day:0{width}}", f"{when.month:0{width}}") for width in (1, 2)}:
            for short in (year, year[2:]):
                yield from (f"{day}{mark}{month}{mark}{short}" for mark in "./-")
                yield f"{month}/{day}/{short}"
            for word in {name, name[:3]}:
                yield from (f"{day} {word} {year}", f"{word} {day} {year}", f"{day}-{word}-{year}")
