"""Renders a page for a model to see."""

import base64
import io
import math
from contextlib import closing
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
    _render(page, PIXELS).save(encoded, "JPEG", quality=QUALITY)
    if encoded.tell() > images.SENT_BYTES:
        return images.image_url(encoded.getvalue(), name)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def is_blank(page: pdfium.PdfPage) -> bool:
    shades = [shade for shade, count in enumerate(_render(page, 120_000).convert("L").histogram()) if count]
    return shades[0] > 200 and shades[-1] - shades[0] < 10


def _render(page: pdfium.PdfPage, pixels: int) -> "Image":
    width, height = (max(side, 1) for side in page.get_size())
    scale = min(math.sqrt(pixels / (width * height)), (images.LONGEST_SIDE - 1) / max(width, height))
    with closing(page.render(scale, rev_byteorder=True)) as bitmap:  # pyright: ignore[reportArgumentType]
        return bitmap.to_pil()  # Pillow copies an image of three bytes a pixel, so it outlives the bitmap.
