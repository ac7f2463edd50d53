"""Reads one page: its text, and whether that tells all that a person sees on it."""

from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from ..markings import linked
from . import pictures
from .annotations import Annotations, annotations_of
from .characters import Characters, characters_of
from .geometry import Box, turned_level
from .illustrations import is_illustrated
from .layout import laid_out
from .letters import plain, text_of, unnamed
from .pieces import Piece, pieces_of
from .right_to_left import Glyph
from .rules import Rules
from .runs import TextRun, runs_of
from .shapes import drawing_of
from .strikes import strikes_of
from .turned import has_turned_text, set_headings_level

_FIELD_SIZE = 10
"""Points. The size that a field's words are taken to have."""


class Page(NamedTuple):
    text: str
    is_told: bool
    """Whether the text says all that a person sees, so that a model needs no picture of the page."""


def read_page(page: pdfium.PdfPage) -> Page:
    characters, drawing, annotations = characters_of(page), drawing_of(page), annotations_of(page)
    unknown = unnamed(characters.codes, characters.unmapped)
    # A bullet or a dingbat is often unnamed. Where a good part of the page is, its text would mislead.
    if len(set(unknown)) > 2 and len(unknown) > 0.15 * len(characters):
        characters = characters.only(np.zeros(len(characters), bool))
    page_angle = page.get_rotation()
    is_marked = bool(unknown or annotations.has_drawings or annotations.strikes)
    pieces: dict[float, list[Piece]] = {page_angle: []}
    angles = np.unique(characters.angles).tolist()
    rules = {
        angle: Rules(turned_level([] if angle % 90 else drawing.rules, angle))
        for angle in {page_angle, *angles}
    }
    for angle in angles:
        turned = characters.only(characters.angles == angle)
        struck, is_crossed = strikes_of(turned, drawing, annotations.strikes, angle)
        pieces[angle] = _pieces(turned, angle, struck, annotations, rules[angle])
        is_marked |= is_crossed
    for words, box in annotations.placed:
        pieces[page_angle].append(
            _field(words, turned_level(box, page_angle)[0].tolist(), len(pieces[page_angle]))
        )
    set_headings_level(pieces, page_angle)
    texts = [laid_out(each, rules[angle]) for angle, each in pieces.items()]
    text = plain("\n".join(filter(None, [*texts, *_notes(annotations, characters)])))
    if not characters and not annotations.placed:
        return Page(text, not (is_marked or drawing.orders) or pictures.is_blank(page))
    if is_marked or has_turned_text(characters, page_angle):
        return Page(text, False)
    fields = [box for _, box in annotations.placed]
    return Page(text, not is_illustrated(drawing, characters, fields, page.get_bbox(), page_angle))


def _pieces(
    characters: Characters, angle: float, struck: NDArray[np.bool_], annotations: Annotations, rules: Rules
) -> list[Piece]:
    """Of characters that all run at this angle."""
    links = np.full(len(characters), -1)
    for number, (_, areas) in enumerate(annotations.links):
        for area in areas:
            links[characters.inside(area)] = number
    boxes = turned_level(characters.boxes, angle)

    def glyphs(run: TextRun) -> list[Glyph]:
        letters = text_of(characters.codes[run.start : run.end])
        return list(zip(letters, map(tuple, boxes[run.start : run.end].tolist()), strict=True))

    addresses = [address for address, _ in annotations.links]
    return pieces_of(runs_of(characters, boxes, struck, links, rules), rules, addresses, glyphs)


def _field(words: str, box: Box, order: int) -> Piece:
    """The words of a tall field begin at its top."""
    left, bottom, right, top = box
    baseline = max((bottom + top) / 2, top - _FIELD_SIZE) - 0.3 * _FIELD_SIZE
    return Piece(words, left, right, baseline, _FIELD_SIZE, order)


def _notes(annotations: Annotations, characters: Characters) -> list[str]:
    """The links that have no words, as on a button that is a picture, and the comments."""
    wordless = (
        address
        for address, areas in annotations.links
        if not any(characters.inside(area).any() for area in areas)
    )
    return [*(linked("[Link]", address) for address in dict.fromkeys(wordless)), *annotations.comments]
