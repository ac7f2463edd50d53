"""The two questions that PDFium is asked many times a page, without the cost of its usual bindings."""

import struct
from array import array
from collections import deque
from collections.abc import Sequence
from ctypes import PYFUNCTYPE, addressof, c_int, c_void_p, cast
from itertools import compress, repeat
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw


def _address(pointer: Any) -> int:
    return cast(pointer, c_void_p).value or 0


# These take plain addresses, and keep the interpreter's lock through calls that last nanoseconds.
_get_box = PYFUNCTYPE(c_int, c_void_p, c_int, c_void_p)(_address(raw.FPDFText_GetLooseCharBox))
_get_object = PYFUNCTYPE(c_void_p, c_void_p, c_int)(_address(raw.FPDFPage_GetObject))
_get_type = PYFUNCTYPE(c_int, c_void_p)(_address(raw.FPDFPageObj_GetType))
_RECTANGLE = struct.Struct("4f")


def character_boxes(text_page: Any, indices: Sequence[int]) -> list[tuple[float, float, float, float]]:
    """Left, bottom, right and top, as high as the font."""
    room = array("f", (0,)) * (4 * len(indices))
    address = room.buffer_info()[0]
    places = range(address, address + _RECTANGLE.size * len(indices), _RECTANGLE.size)
    deque(map(_get_box, repeat(addressof(text_page.contents)), indices, places), maxlen=0)
    room[1::4], room[3::4] = room[3::4], room[1::4]  # PDFium puts the top first.
    return list(_RECTANGLE.iter_unpack(room))


def objects_of(page: pdfium.PdfPage, *types: int) -> list[pdfium.PdfObject]:
    """The page's objects of these types, without what lies inside groups."""
    found = list(map(_get_object, repeat(_address(page.raw)), range(raw.FPDFPage_CountObjects(page))))
    return [
        pdfium.PdfObject(cast(address, raw.FPDF_PAGEOBJECT), page=page)
        for address in compress(found, map(types.__contains__, map(_get_type, found)))
    ]
