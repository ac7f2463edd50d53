"""The questions that PDFium is asked about every character, without the cost of its usual bindings."""

from collections import deque
from collections.abc import Sequence
from ctypes import PYFUNCTYPE, c_double, c_int, c_size_t, c_void_p, cast
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw


def address_of(pointer: Any) -> int:
    return cast(pointer, c_void_p).value or 0


def _plain(function: Any, result: Any, *arguments: Any) -> Any:
    """Takes plain addresses, and keeps the interpreter's lock through a call that lasts nanoseconds."""
    return PYFUNCTYPE(result, c_void_p, *arguments)(address_of(function))


_get_box = _plain(raw.FPDFText_GetLooseCharBox, c_int, c_int, c_void_p)
_get_ink = _plain(raw.FPDFText_GetCharBox, c_int, c_int, *[c_void_p] * 4)
_get_matrix = _plain(raw.FPDFText_GetMatrix, c_int, c_int, c_void_p)
_get_object = _plain(raw.FPDFText_GetTextObject, c_size_t, c_int)
_get_size = _plain(raw.FPDFText_GetFontSize, c_double, c_int)
_is_unmapped = _plain(raw.FPDFText_HasUnicodeMapError, c_int, c_int)
_get_font = _plain(raw.FPDFTextObj_GetFont, c_size_t)
_get_child = _plain(raw.FPDFPage_GetObject, c_size_t, c_int)
_get_group_child = _plain(raw.FPDFFormObj_GetObject, c_size_t, c_size_t)
type_of = _plain(raw.FPDFPageObj_GetType, c_int)


def boxes(text_page: int, indices: Sequence[int]) -> NDArray[np.float64]:
    """Left, bottom, right and top, as high as the font. PDFium puts the top first."""
    return _floats(_get_box, text_page, indices, 4)[:, [0, 3, 2, 1]]


def inked_boxes(text_page: int, indices: Sequence[int]) -> NDArray[np.float64]:
    """As high as each character itself."""
    room = np.zeros((len(indices), 4))
    left, bottom, right, top = (
        range(room.ctypes.data + 8 * n, room.ctypes.data + room.nbytes, 32) for n in range(4)
    )
    deque(map(_get_ink, repeat(text_page), indices, left, right, bottom, top), maxlen=0)
    return room


def matrices(text_page: int, indices: Sequence[int]) -> NDArray[np.float64]:
    return _floats(_get_matrix, text_page, indices, 6)


def text_objects(text_page: int, indices: Sequence[int]) -> NDArray[np.uint64]:
    return np.fromiter(map(_get_object, repeat(text_page), indices), np.uint64, len(indices))


def font_sizes(text_page: int, indices: Sequence[int]) -> NDArray[np.float64]:
    return np.fromiter(map(_get_size, repeat(text_page), indices), float, len(indices))


def unmapped(text_page: int, indices: Sequence[int]) -> NDArray[np.bool_]:
    return np.fromiter(map(_is_unmapped, repeat(text_page), indices), int, len(indices)) == 1


def fonts(objects: Sequence[int]) -> NDArray[np.uint64]:
    return np.fromiter(map(_get_font, objects), np.uint64, len(objects))


def objects_of_page(page: Any) -> list[int]:
    return list(map(_get_child, repeat(address_of(page)), range(raw.FPDFPage_CountObjects(page))))


def objects_of_group(group: Any) -> list[int]:
    return list(map(_get_group_child, repeat(address_of(group)), range(raw.FPDFFormObj_CountObjects(group))))


def _floats(get: Any, text_page: int, indices: Sequence[int], count: int) -> NDArray[np.float64]:
    room = np.zeros((len(indices), count), np.float32)
    places = range(room.ctypes.data, room.ctypes.data + room.nbytes, 4 * count)
    deque(map(get, repeat(text_page), indices, places), maxlen=0)
    return np.where(np.isfinite(room), room, 0).astype(float)
