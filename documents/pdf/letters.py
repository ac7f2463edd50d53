"""Turns the codes that a PDF's fonts give into ordinary text."""

import ctypes
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from ..symbols import from_symbol_font

_MEANINGLESS = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_ODD = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\xad\ud800-\udfff\ufb00-\ufdff\ufe70-\ufeff\ufffe\uffff]")
_BYTES = "".join(map(chr, range(0x21, 0x100)))


def text_of(codes: NDArray[np.uint32]) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def map_symbols(codes: NDArray[np.uint32], unmapped: NDArray[np.bool_], fonts: NDArray[np.uint64]) -> None:
    """Changes the codes of symbol fonts to those of the signs that they show."""
    for font in set(fonts.tolist()):
        room = ctypes.create_string_buffer(200)
        raw.FPDFFont_GetBaseFontName(ctypes.cast(font, raw.FPDF_FONT), room, len(room))
        name = room.value.decode("latin-1")
        if name.endswith("OpenSymbol"):
            codes[fonts == font] = [_in_stand_in(code) for code in codes[fonts == font].tolist()]
        for place in np.flatnonzero(fonts == font) if (signs := _signs(name)) else ():
            given = chr(codes[place])
            # Many files name the sign already, and a sign such as that for times is another's code as well.
            is_named = not unmapped[place] and unicodedata.normalize("NFKC", given) in signs
            if not is_named and len(sign := from_symbol_font(given, name)) == 1:
                codes[place], unmapped[place] = ord(sign), False


def _in_stand_in(code: int) -> int:
    """LibreOffice sets the signs of every symbol font in one of its own, under the codes that they had.

    Which font they came from is lost, so a letter is unknown. Word's bullet is the one code that is sure.
    """
    if code == 0xF0B7:
        return ord("\N{BULLET}")
    return 0xFFFD if chr(code).isascii() and chr(code).isalpha() else code


@lru_cache(maxsize=256)
def _signs(font_name: str) -> str:
    """All that a symbol font can show. Nothing for an ordinary font."""
    signs = from_symbol_font(_BYTES, font_name)
    return "" if signs == _BYTES else unicodedata.normalize("NFKC", signs)


def unnamed(codes: NDArray[np.uint32], unmapped: NDArray[np.bool_]) -> str:
    """The characters of which the fonts don't say what they show."""
    guessed = text_of(codes[unmapped])
    # TeX's bitmap fonts name no letters either, but their codes are ASCII's.
    small = [character for character in guessed if "a" <= character <= "z"]
    vowels = sum(letter in "aeiou" for letter in small)
    reads_as_words = len(small) > 0.4 * len(guessed) and 0.28 < vowels / len(small) < 0.55
    return ("" if reads_as_words else guessed) + "".join(_MEANINGLESS.findall(text_of(codes[~unmapped])))


def plain(text: str) -> str:
    """With letters for ligatures, and no control characters."""
    if not _ODD.search(text):
        return text
    return _ODD.sub(_ordinary, text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def unhyphenated(lines: list[str], line_end: str) -> str:
    """Joins the lines, and the words that their ends part. A table's row is never joined to another.

    The hyphen stays next to a capital or a digit, and in a word that has it elsewhere in the text.
    """
    whole = "\n".join(lines)
    parts = lines[:1]
    for before, after in pairwise(lines):
        is_parted = before.endswith(("-", "\xad")) and before[-2:-1].isalpha() and after[:1].isalnum()
        if not is_parted or " | " in before or " | " in after:
            parts.append(line_end)
        elif before[-2].islower() and after[0].islower() and f"{before[-4:]}{after[:3]}" not in whole:
            parts[-1] = before[:-1]
        parts.append(after)
    return "".join(parts)


def _ordinary(odd: re.Match[str]) -> str:
    character = odd[0]
    if character in "\v\f\r\x85":
        return "\n"
    if character in "\xad\ufeff":
        return ""
    return unicodedata.normalize("NFKC", character) if character.isprintable() else "\ufffd"
