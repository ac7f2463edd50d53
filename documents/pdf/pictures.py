"""Renders a page for a model to see."""

import io
import math
from collections.abc import Generator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from .. import images

if TYPE_CHECKING:
    from PIL.Image import Image

PIXELS = 2_200_000
"""About 150 to the inch on A4, at which small print can be read."""
QUALITY = 80
"""Of the JPEG, which is several times quicker to write than a PNG, and far smaller for a scan."""


def rendered(page: pdfium.PdfPage, name: str) -> str:
    encoded = io.BytesIO()
    with _render(page, PIXELS) as image:
        image.save(encoded, "JPEG", quality=QUALITY)
    if encoded.tell() > images.SENT_BYTES:
        return images.image_url(encoded.getvalue(), name)
    return images.data_url(encoded.getvalue(), "JPEG")


def is_blank(page: pdfium.PdfPage) -> bool:
    with _render(page, 120_000) as image:
        shades = [shade for shade, count in enumerate(image.convert("L").histogram()) if count]
    return shades[0] > 200 and shades[-1] - shades[0] < 10


@contextmanager
def _render(page: pdfium.PdfPage, pixels: int) -> Generator["Image"]:
    """With four bytes to a pixel, Pillow reads PDFium's bitmap where it lies, for as long as that is open."""
    width, height = (max(side, 1) for side in page.get_size())
    scale = min(math.sqrt(pixels / (width * height)), (images.LONGEST_SIDE - 1) / max(width, height))
    with closing(page.render(scale, rev_byteorder=True, prefer_bgrx=True)) as bitmap:  # pyright: ignore[reportArgumentType]
        yield bitmap.to_pil()
