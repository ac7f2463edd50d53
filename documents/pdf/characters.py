"""The characters of a page, and where each stands."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from .bulk import character_boxes

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, turned so that the page's text is upright."""

HYPHEN = "\ufffe"
"""What PDFium puts for a hyphen at the end of a line, with no line end after it."""

_SAMPLES = 12
_MEANINGLESS = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_ODD = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\xad\ud800-\udfff\ufb00-\ufdff\ufe70-\ufeff\uffff]")
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_NUMBER = re.compile(b"000*(?![,.]?0)")
"""The last group of a number's digits, if it has several."""
# A raised digit is held as one of Unicode's non-characters, so that the others keep their indices.
_RAISE = {ord("0") + digit: 0xFDD0 + digit for digit in range(10)}
_LOWER = {raised: digit for digit, raised in _RAISE.items()}
_RAISED = re.compile("\\^?([\ufdd0-\ufdd9]+)")
_ORDINARY_BYTES = bytes([9, 10, *range(32, 127)])


class Characters:
    """Close it before its page."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._handle = handle = raw.FPDFText_LoadPage(page.raw)
        if (count := raw.FPDFText_CountChars(handle)) < 0:
            raise pdfium.PdfiumError("The page's text can't be read.")
        room = bytearray(4 * count + 2)
        length = raw.FPDFText_GetText(handle, 0, count, ctypes.byref(ctypes.c_ushort.from_buffer(room)))
        self.text = room[: 2 * max(length - 1, 0)].decode("utf-16-le", "surrogatepass")
        """One character for each that PDFium numbers."""
        if len(self.text) != count:
            codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
            self.text = "".join(HYPHEN if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)
        self._samples = [n for n in range(0, count, count // _SAMPLES + 1) if not self.text[n].isspace()]
        turns = [round(raw.FPDFText_GetCharAngle(handle, n) / math.tau * 4) % 4 for n in self._samples[1::3]]
        self._turns = max(turns, key=turns.count, default=0)
        self._note_raised_digits()

    def close(self) -> None:
        raw.FPDFText_ClosePage(self._handle)

    def boxes(self, indices: Sequence[int]) -> list[Box]:
        boxes = character_boxes(self._handle, indices)
        return list(map(self.upright, boxes)) if self._turns else boxes

    def upright(self, box: Box) -> Box:
        for _ in range(self._turns):
            box = -box[3], box[0], -box[1], box[2]
        return box

    def are_garbage(self) -> bool:
        """Whether the fonts fail to say which letters a good part of the page shows."""
        if not any(map(self._is_unmapped, self._samples)):
            return False
        unmapped = "".join(
            character for n, character in enumerate(self.text) if character != " " and self._is_unmapped(n)
        )
        # A bullet or a dingbat is often unmapped, and so is TeX's bitmap font, whose codes are ASCII's.
        if len(set(unmapped)) < 3 or _reads_as_words(unmapped):
            return False
        return len(unmapped) > 0.15 * len("".join(self.text.split()))

    def _note_raised_digits(self) -> None:
        """Marks superscripts. Otherwise 10 to the 6th would read 106, and 450 with a footnote 4501."""
        # A search of bytes is many times faster than a pattern's.
        marked = self.text.encode("latin-1", "replace").translate(_DIGITS_AS_ZERO)
        ends = [end for found in _NUMBER.finditer(marked) for end in (found.start(), found.end() - 1)]
        boxes = self.boxes(ends) if ends else []
        for start, end, (_, bottom, _, top), last in zip(
            ends[::2], ends[1::2], boxes[::2], boxes[1::2], strict=True
        ):
            if last[1] > bottom and is_raised(last, bottom, top):
                count = sum(is_raised(box, bottom, top) for box in self.boxes(range(start, end + 1)))
                raised = self.text[end + 1 - count : end + 1].translate(_RAISE)
                self.text = self.text[: end + 1 - count] + raised + self.text[end + 1 :]

    def _is_unmapped(self, index: int) -> bool:
        if raw.FPDFText_HasUnicodeMapError(self._handle, index) == 1:
            return True
        return not self.text[index].isalnum() and bool(_MEANINGLESS.match(self.text, index))


def is_raised(box: Box, bottom: float, top: float) -> bool:
    """Whether the character is a superscript to text of this height."""
    height = top - bottom
    return box[1] > bottom + 0.2 * height and (box[3] - box[1] < 0.9 * height or box[3] > top + 0.2 * height)


def plain(text: str) -> str:
    """With whole words for hyphenated ones, letters for ligatures, and no control characters."""
    if HYPHEN in text:
        text = _unhyphenated(text)
    if text.isascii() and not text.encode().translate(None, _ORDINARY_BYTES):
        return text
    if not _ODD.search(text):
        return text
    text = _RAISED.sub(lambda found: f"^{found[1].translate(_LOWER)}", text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _ODD.sub(_ordinary, text.replace("\r\n", "\n"))


def _unhyphenated(text: str) -> str:
    """The hyphen stays next to a capital or a digit, and in a word that has it elsewhere on the page."""
    parts = text.replace(HYPHEN + "\n", HYPHEN).split(HYPHEN)
    joined = parts[:1]
    for before, after in pairwise(parts):
        is_own = not (before[-1:].islower() and after[:1].islower()) or (
            "-" in text and f"{before[-3:]}-{after[:3]}" in text
        )
        joined.append(f"-{after}" if is_own else after)
    return "".join(joined)


def _ordinary(odd: re.Match[str]) -> str:
    character = odd[0]
    if character in "\v\f\r\x85":
        return "\n"
    if character in "\xad\ufeff":
        return ""
    return unicodedata.normalize("NFKC", character) if character.isprintable() else "\ufffd"


def _reads_as_words(characters: str) -> bool:
    small = [character for character in characters if "a" <= character <= "z"]
    vowels = sum(letter in "aeiou" for letter in small)
    return len(small) > 0.4 * len(characters) and 0.28 < vowels / len(small) < 0.55
