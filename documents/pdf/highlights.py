"""A page's picture for a person to read, and the places on it where quotes stand. For a worker to call."""

import ctypes
from collections.abc import Collection, Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from ..quotes import spans_of
from . import pictures
from .annotations import annotations_of
from .characters import characters_of
from .geometry import Box, around, turned_level
from .letters import text_of
from .reader import opened

SEARCHED_PAGES = 50
_GRID = 100_000
"""PDFium places a point on a picture in whole pixels, so it is asked about a picture this large."""
_WORD_GAP, _COLUMN_GAP = 0.15, 1.5
"""As shares of a letter's height."""


class _Letter(NamedTuple):
    text: str
    box: Box
    """On the picture, as shares of its sides: left, top, right and bottom."""
    level_box: Box
    """In points, once its line is turned level."""
    is_after_space: bool


def rough_texts(name: str, data: bytes) -> list[str]:
    """One for each page, good enough to find a value by. Those beyond `SEARCHED_PAGES` are empty."""
    with opened(name, data) as document:
        texts = [""] * len(document)
        for index in range(min(len(document), SEARCHED_PAGES)):
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                texts[index] = text.get_text_bounded()
        return texts


def highlighted(
    name: str, data: bytes, index: int, quotes: Collection[str]
) -> tuple[str, dict[str, list[Box]]]:
    """The page as a data URL, and the boxes that cover each quote, as shares of the picture's sides."""
    with opened(name, data) as document, closing(document[index]) as page:
        letters = _letters(page) if quotes else []
        picture = pictures.rendered(page, name)
    # A PDF may draw a table column by column, so a quote is also sought as the eye reads.
    readings = [_Reading(letters), _Reading(_by_line(letters))]
    return picture, {quote: _boxes(quote, readings) for quote in quotes}


class _Reading:
    """A page's letters in one order."""

    def __init__(self, letters: Iterable[_Letter]) -> None:
        self._letters = [each for one in letters for each in ([None, one] if one.is_after_space else [one])]
        self._text = "".join(one.text if one else " " for one in self._letters)

    def places_of(self, quote: str) -> list[list[Box]]:
        return [_joined(filter(None, self._letters[start:end])) for start, end in spans_of(quote, self._text)]


def _boxes(quote: str, readings: list[_Reading]) -> list[Box]:
    for reading in readings:
        if places := reading.places_of(quote):
            return [box for place in places for box in place]
    # Where a table's cells wrap, neither order has the whole row. A cell that occurs once is still certain.
    cells = (readings[0].places_of(cell) for cell in quote.split("|"))
    return [box for places in cells if len(places) == 1 for box in places[0]]


def _letters(page: pdfium.PdfPage) -> list[_Letter]:
    characters = characters_of(page)
    level = characters.boxes.copy()
    for angle in np.unique(characters.angles):
        level[characters.angles == angle] = turned_level(level[characters.angles == angle], angle)
    letters = [
        _Letter(text, _on_picture(page, box), tuple(level_box), is_after_space)
        for text, box, level_box, is_after_space in zip(
            text_of(characters.codes),
            characters.boxes.tolist(),
            level.tolist(),
            characters.after_space.tolist(),
            strict=False,
        )
    ]
    for words, box in annotations_of(page).placed:
        place, level_box = _on_picture(page, box), tuple(turned_level(box, page.get_rotation())[0].tolist())
        letters += [_Letter(text, place, level_box, not number) for number, text in enumerate(words)]
    return letters


def _on_picture(page: pdfium.PdfPage, box: Box) -> Box:
    """The picture has the page cropped and turned."""
    x, y, corners = ctypes.c_int(), ctypes.c_int(), []
    for corner in (box[:2], box[2:]):
        raw.FPDF_PageToDevice(page, 0, 0, _GRID, _GRID, 0, *corner, x, y)
        corners.append((x.value / _GRID, y.value / _GRID))
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    return left, top, right, bottom


def _by_line(letters: list[_Letter]) -> list[_Letter]:
    lines: list[list[_Letter]] = []
    for letter in sorted(letters, key=lambda one: -_middle(one)):
        if not lines or not _share_a_line(lines[-1][0], letter):
            lines.append([])
        lines[-1].append(letter)
    read: list[_Letter] = []
    for line in lines:
        line.sort(key=lambda one: one.level_box[0])
        for before, letter in zip([None, *line], line, strict=False):
            read.append(letter._replace(is_after_space=not before or _gap(before, letter) > _WORD_GAP))
    return read


def _joined(letters: Iterable[_Letter]) -> list[Box]:
    """One box for each stretch of a line."""
    boxes: list[Box] = []
    before = None
    for letter in letters:
        if before and _share_a_line(before, letter) and _gap(before, letter) < _COLUMN_GAP:
            boxes[-1] = around(boxes[-1], letter.box)
        else:
            boxes.append(letter.box)
        before = letter
    return boxes


def _middle(letter: _Letter) -> float:
    return (letter.level_box[1] + letter.level_box[3]) / 2


def _share_a_line(one: _Letter, other: _Letter) -> bool:
    return one.level_box[1] <= _middle(other) <= one.level_box[3]


def _gap(one: _Letter, other: _Letter) -> float:
    (left, bottom, right, top), (other_left, _, other_right, _) = one.level_box, other.level_box
    return max(other_left - right, left - other_right) / max(top - bottom, 1)
