"""The characters of a page, and where each stands."""

import ctypes
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from . import bulk
from .geometry import Box, Boxes, turned_level
from .letters import map_symbols

_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])
"""By code, up to one past the last space."""
_SKEW = 8
"""Degrees. Text that is this close to a right angle, as that of a scan is, counts as standing at it."""


@dataclass(slots=True)
class Characters:
    """Each array has an entry for every character but the spaces, in the order in which they are drawn."""

    codes: NDArray[np.uint32]
    after_space: NDArray[np.bool_]
    unmapped: NDArray[np.bool_]
    """Whether its font fails to say which letter it is."""
    objects: NDArray[np.uint64]
    """The address of the string that draws it."""
    boxes: Boxes
    baselines: NDArray[np.float64]
    """How high it stands, once it is turned level."""
    sizes: NDArray[np.float64]
    angles: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.codes)

    def only(self, chosen: NDArray[np.bool_]) -> "Characters":
        if chosen.all():
            return self
        return Characters(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def inside(self, box: Box) -> NDArray[np.bool_]:
        """Which have their middle in the box."""
        x, y = (self.boxes[:, 0] + self.boxes[:, 2]) / 2, (self.boxes[:, 1] + self.boxes[:, 3]) / 2
        return (box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3])


def characters_of(page: pdfium.PdfPage) -> Characters:
    """Without the strings that lie off the page."""
    handle = raw.FPDFText_LoadPage(page.raw)
    try:
        return _characters(handle, page.get_bbox())
    finally:
        raw.FPDFText_ClosePage(handle)


def _characters(handle: Any, page: Box) -> Characters:
    codes, text_page = _codes(handle), bulk.address_of(handle)
    places = np.flatnonzero(~_IS_SPACE.take(codes, mode="clip"))
    indices = places.tolist()
    boxes, objects = bulk.boxes(text_page, indices), bulk.text_objects(text_page, indices)
    # The characters of one string share their font, size, angle and baseline.
    begins = np.diff(objects, prepend=np.uint64(1)) != 0
    firsts, string = np.flatnonzero(begins), np.cumsum(begins) - 1
    baselines, sizes, angles = _strings(text_page, places[firsts].tolist(), boxes, firsts)
    # What a code stands for is asked once in each font.
    fonts = bulk.fonts(objects[firsts].tolist())[string]
    _, samples, kind = np.unique(fonts << 21 ^ codes[places], return_index=True, return_inverse=True)
    codes, unmapped = codes[places[samples]], bulk.unmapped(text_page, places[samples].tolist())
    map_symbols(codes, unmapped, fonts[samples])
    codes, unmapped = codes[kind], unmapped[kind]
    after_space = np.diff(places, prepend=0) > 1
    characters = Characters(
        codes, after_space, unmapped, objects, boxes, baselines[string], sizes[string], angles[string]
    )
    _raise_superscript_forms(characters, text_page, places)
    return characters.only(np.logical_or.reduceat(characters.inside(page), firsts)[string])


def _raise_superscript_forms(characters: Characters, text_page: int, places: NDArray[np.intp]) -> None:
    """Some fonts have small high digits and signs, which stand on the baseline under the ordinary names."""
    is_sign = (characters.codes == ord("-")) | (characters.codes == ord("\N{MINUS SIGN}"))
    is_digit = (characters.codes >= ord("0")) & (characters.codes <= ord("9"))
    for angle in np.unique(characters.angles[characters.angles % 90 == 0]):
        chosen = np.flatnonzero((is_digit | is_sign) & (characters.angles == angle))
        feet = turned_level(bulk.inked_boxes(text_page, places[chosen].tolist()), angle)[:, 1]
        rises = (feet - characters.baselines[chosen]) / characters.sizes[chosen]
        raised = chosen[(rises > np.where(is_sign[chosen], 0.43, 0.25)) & (rises < 0.8)]
        characters.baselines[raised] += 0.35 * characters.sizes[raised]
        characters.sizes[raised] *= 0.7


def _codes(handle: Any) -> NDArray[np.uint32]:
    if (count := raw.FPDFText_CountChars(handle)) < 0:
        raise pdfium.PdfiumError("The page's text can't be read.")
    room = np.zeros(2 * count + 1, np.uint16)
    length = raw.FPDFText_GetText(handle, 0, count, room.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort)))
    if length - 1 == count:
        codes = room[:count].astype(np.uint32)
    else:  # The text leaves out control characters, so its places are not the characters' numbers.
        codes = np.array([min(raw.FPDFText_GetUnicode(handle, n), 0x10FFFF) for n in range(count)], np.uint32)
    codes[(codes == 2) | (codes == 0xFFFE)] = ord("-")  # What PDFium puts for a hyphen that ends a line.
    return codes


def _strings(
    text_page: int, indices: list[int], boxes: Boxes, firsts: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """The baseline, size and angle of each string, from the index and place of its first character."""
    stated = bulk.font_sizes(text_page, indices)
    a, b, c, d, x, y = bulk.matrices(text_page, indices).T
    angles = np.degrees(np.arctan2(b * stated, a * stated))
    sizes = np.abs(stated * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
    # A bitmap font may state any size at all.
    extents = np.maximum.reduceat((boxes[:, 2:] - boxes[:, :2]).min(1), firsts)
    sizes = np.maximum(np.where(sizes < extents / 4, 1.6 * extents, sizes), 0.01)
    # A font for vertical writing sets level letters one below the other.
    lasts = np.append(firsts, len(boxes))[1:] - 1
    across, up = (boxes[lasts, :2] - boxes[firsts, :2]).T
    angles[(angles == 0) & (up < -0.9 * sizes) & (np.abs(across) < sizes / 2)] = -90
    square = 90 * np.round(angles / 90)
    angles = np.where(np.abs(angles - square) < _SKEW, square, np.round(angles)) % 360
    baselines = y.copy()
    for angle in set(angles.tolist()) - {0}:
        baselines[angles == angle] = turned_level(np.column_stack([x, y, x, y])[angles == angle], angle)[:, 1]
    return baselines, sizes, angles
