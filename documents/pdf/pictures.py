"""Finds and renders the pages that must be seen, as their text doesn't tell what is on them."""

import io
from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..images import image_url
from .bulk import objects_of
from .characters import Box, Characters

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGEST_SIDE = 1800
"""Pixels. It is about 150 to the inch on A4, at which small print can be read."""
_MARGIN = 0.1
"""The share of a page at each edge, where page numbers, fax headers and the like stand."""
_STAMP = 80
"""Letters. Fewer than this, inside the margins, may be only a stamp on a scan."""
_STAMPS = 600
"""Characters. A page with more has a text of its own, wherever they stand."""
_DRAWING = 60
"""Strokes. More than a frame and a few rules have, and fewer than a few words drawn as outlines."""


def is_only_a_picture(page: pdfium.PdfPage, characters: Characters) -> bool:
    if len(characters.text) > _STAMPS:
        return False
    left, bottom, right, top = area = page.get_bbox()
    across, down = _MARGIN * (right - left), _MARGIN * (top - bottom)
    inside = (left + across, bottom + down, right - across, top - down)
    # A sample is enough to count a longer text by.
    step = 1 if len(characters.text) < 2 * _STAMP else 8
    indices = [n for n in range(0, len(characters.text), step) if characters.text[n].isalnum()]
    upright = characters.upright(inside)
    letters = step * sum(_share(box, upright) > 0 for box in characters.boxes(indices))
    if letters >= _STAMP:
        return False
    images, strokes = _images(page), _strokes(page)
    is_marked = not characters.text and raw.FPDFPage_GetAnnotCount(page) > 0
    if letters > 4:  # More than a page number that stands further in.
        return sum(_share(image, area) for image in images) > 0.15 or strokes > 25 * _DRAWING
    has_drawing = is_marked or strokes > _DRAWING
    return (any(_share(image, inside) for image in images) or has_drawing) and not _is_blank(page)


def has_a_figure(page: pdfium.PdfPage) -> bool:
    """Whether an image is larger than a logo. One that fills the page is a background or a scan."""
    return any(0.05 < _share(image, page.get_bbox()) < 0.9 for image in _images(page))


def rendered(page: pdfium.PdfPage, name: str) -> str:
    encoded = io.BytesIO()
    _render(page, _LONGEST_SIDE).save(encoded, "PNG", compress_level=3)
    return image_url(encoded.getvalue(), name)


def _images(page: pdfium.PdfPage) -> list[Box]:
    """Where the images are, and the groups that hold one."""
    return [
        item.get_bounds()
        for item in objects_of(page, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM)
        if raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_IMAGE
        or any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], form=item))
    ]


def _strokes(page: pdfium.PdfPage) -> int:
    paths = objects_of(page, raw.FPDF_PAGEOBJ_PATH)
    for group in objects_of(page, raw.FPDF_PAGEOBJ_FORM):
        paths += page.get_objects([raw.FPDF_PAGEOBJ_PATH], form=group)
    return sum(map(raw.FPDFPath_CountSegments, paths))


def _is_blank(page: pdfium.PdfPage) -> bool:
    shades = [shade for shade, count in enumerate(_render(page, 400).convert("L").histogram()) if count]
    return shades[0] > 200 and shades[-1] - shades[0] < 10


def _render(page: pdfium.PdfPage, side: int) -> "Image":
    with closing(page.render(side / max(*page.get_size(), 1))) as bitmap:  # pyright: ignore[reportArgumentType]
        return bitmap.to_pil().convert("RGB")


def _share(box: Box, area: Box) -> float:
    """How much of the area the box covers."""
    width = min(box[2], area[2]) - max(box[0], area[0])
    height = min(box[3], area[3]) - max(box[1], area[1])
    return width * height / ((area[2] - area[0]) * (area[3] - area[1])) if width > 0 and height > 0 else 0
