"""Picture files: one page, or as many as a TIFF scan has."""

import io
import struct
import warnings

from ..state.attachment import Attachment
from ..state.errors import InputError
from . import images, limits

_SUBFILE_TYPE, _IS_PREVIEW = 254, 1


def read_picture(name: str, data: bytes) -> Attachment:
    return Attachment(kind="pages", text="", pictures={"page 1": images.image_url(data, name)})


def read_scan(name: str, data: bytes) -> Attachment:
    from PIL import Image, ImageOps, ImageSequence

    try:
        with warnings.catch_warnings():
            # Where a file is cut short, Pillow only warns, and leaves the further pages out.
            warnings.filterwarnings("error", "Corrupt EXIF|Truncated File")
            scan = Image.open(io.BytesIO(data), formats=["TIFF"])
            numbers = []
            for page in ImageSequence.Iterator(scan):
                if not page.getexif().get(_SUBFILE_TYPE, 0) & _IS_PREVIEW:
                    images.require_pixels(page, name)
                    numbers.append(page.tell())
                    limits.require_room_for_pictures(name, len(numbers))
            urls = []
            for number in numbers or [0]:
                scan.seek(number)
                page = scan.copy()
                across, down = map(float, scan.info.get("dpi", (1, 1)))
                if down < across <= 4 * down:  # A fax has half as many lines to the inch as dots.
                    page = page.resize((page.width, round(page.height * across / down)))
                urls.append(images.url_of(ImageOps.exif_transpose(page)))
    except Image.DecompressionBombError:
        raise images.too_many_pixels(name) from None
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, LookupError, struct.error, UserWarning):
        raise InputError(f"{name} is damaged, or is no TIFF. Scan it again, or save it as PDF.") from None
    pictures = {f"page {number}": url for number, url in enumerate(urls, start=1)}
    anchors = {place: start for start, place in enumerate(pictures)}
    return Attachment(kind="pages", text="\f" * (len(urls) - 1), pictures=pictures, anchors=anchors)
