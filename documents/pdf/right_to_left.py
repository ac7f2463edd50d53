"""Puts a line with Arabic or Hebrew in logical order, from where its letters stand.

PDFium's own order reverses ligatures, and the words of a phrase that runs against its line.
"""

import math
import re
from unicodedata import bidirectional, combining

from .geometry import Box

_LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")
_LAM = "\u0644"
# Over one letter for each glyph: R and L for the two directions, D for a digit, S for a number's separator,
# T for a sign such as % or $, and N for anything else.
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "T"}
_NUMBER = "T*D(?:S?D)*T*"
_LEFT_TO_RIGHT = re.compile(f"L[^R]*[LD]T*|L|{_NUMBER}|.")
_RIGHT_TO_LEFT = re.compile("R[^L]*R|.")
_MIRRORED = str.maketrans("()[]{}", ")(][}{")

Glyph = tuple[str, Box]


def is_in(text: str) -> bool:
    return not text.isascii() and bool(_LETTER.search(text))


def prevails(text: str) -> bool:
    return is_in(text) and 2 * len(_LETTER.findall(text)) >= sum(map(str.isalpha, text))


def read(characters: list[Glyph], size: float) -> str:
    """`characters` are those of one line, without its spaces."""
    seen: list[str] = []
    end = math.inf
    for text, (left, _, right, _) in _glyphs(characters):
        seen += [" ", text] if left - end > 0.15 * size else [text]
        end = right
    return logical(seen)


def logical(glyphs: list[str]) -> str:
    """`glyphs` are as seen from left to right. The direction with more letters is taken as the line's."""
    classes = _classes(glyphs)
    if classes.count("R") >= classes.count("L"):
        return _from_the_right(glyphs)
    return "".join(_from_the_right(glyphs[slice(*run.span())]) for run in _RIGHT_TO_LEFT.finditer(classes))


def _from_the_right(glyphs: list[str]) -> str:
    runs = [glyphs[slice(*run.span())] for run in _LEFT_TO_RIGHT.finditer(_classes(glyphs))]
    text = "".join(glyph for run in reversed(runs) for glyph in run)
    # Some files name a bracket by its shape and others by its meaning, so only their order tells.
    brackets = re.sub(r"[^()\[\]{}]", "", text)
    is_mirrored = len(brackets) > 1 and brackets[0] in ")]}" and brackets[-1] in "([{"
    return text.translate(_MIRRORED) if is_mirrored else text


def _classes(glyphs: list[str]) -> str:
    return "".join(_CLASSES.get(bidirectional(glyph[0]), "N") for glyph in glyphs)


def _glyphs(characters: list[Glyph]) -> list[Glyph]:
    """From left to right, each with the letters of its ligature and its vowel marks."""
    glyphs: list[Glyph] = []
    marks: list[Glyph] = []
    for character, box in characters:
        if combining(character):
            marks.append((character, box))
        elif glyphs and glyphs[-1][1] == box:
            letters = glyphs[-1][0]
            is_reversed = is_in(character) and not (
                letters == _LAM and character in "\u0622\u0623\u0625\u0627"
            )
            glyphs[-1] = (character + letters if is_reversed else letters + character, box)
        else:
            glyphs.append((character, box))
    for mark, box in marks if glyphs else ():
        nearest = min(range(len(glyphs)), key=lambda n: abs(_middle(glyphs[n][1]) - _middle(box)))
        glyphs[nearest] = (glyphs[nearest][0] + mark, glyphs[nearest][1])
    return sorted(glyphs, key=lambda glyph: _middle(glyph[1]))


def _middle(box: Box) -> float:
    return (box[0] + box[2]) / 2
