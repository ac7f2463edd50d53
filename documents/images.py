"""Turns an image into a data URL that every provider accepts."""

import base64
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..state.errors import InputError
from .contents import bytes_in

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_IMAGES = 16
MAX_BYTES = 30_000_000
MAX_PIXELS = 80_000_000
LONGEST_SIDE = 2048
# Sixteen such images, in base64, stay under the 20 MB that Gemini accepts in one request.
SENT_BYTES = 900_000

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_BASE64 = re.compile(r"[A-Za-z0-9+/]++={0,2}")


def read_image(path: Path | str) -> str:
    try:
        with Path(path).open("rb") as file:
            return image_url(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(f"Can't read the image {path}: {error.strerror}.") from None


def checked_url(url: str, name: str) -> str:
    return image_url(bytes_in(url, name), name)


def require_sendable(url: str, name: str) -> None:
    """For a picture that should have come from `image_url`. It is not decoded, so this takes no time."""
    header, _, payload = url.partition(",")
    is_image = header in ("data:image/png;base64", "data:image/jpeg;base64")
    if not (is_image and len(payload) <= 4 * SENT_BYTES // 3 + 4 and _BASE64.fullmatch(payload)):
        raise InputError(f"{name} must be a data URL of a small PNG or JPEG. Give the file itself.")


def image_url(data: bytes, name: str) -> str:
    """The image upright, on white, scaled down if need be, and without the camera's metadata."""
    from PIL import Image, ImageOps

    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 10**6} MB. Scale it down.")
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        require_pixels(image, name)
        image.load()
        small = max(image.size) <= LONGEST_SIDE and len(data) <= SENT_BYTES
        annotated = image.getexif() or image.info.keys() & {"xmp", "photoshop", "comment"}
        plain = image.mode in ("RGB", "L") and not image.has_transparency_data and not annotated
        if small and plain and image.format in ("PNG", "JPEG"):
            return data_url(data, image.format)
        ImageOps.exif_transpose(image, in_place=True)
    except Image.DecompressionBombError:
        raise too_many_pixels(name) from None
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{name} is not a whole PNG, JPEG, WebP or GIF image. Save it as one.") from None
    return url_of(image)


def require_pixels(image: "Image", name: str) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise too_many_pixels(name)


def too_many_pixels(name: str) -> InputError:
    return InputError(f"{name} has more than {MAX_PIXELS // 10**6} megapixels. Scale it down.")


def url_of(image: "Image") -> str:
    """An image that is open and upright, which this may change."""
    from PIL import Image, ImageOps

    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda level: level / 257)  # 16-bit grey would clip to white.
    elif image.mode == "F" and cast(float, image.getextrema()[1]) <= 1:
        image = image.point(lambda level: level * 255)
    is_grey = image.mode in ("1", "L", "I", "F")
    mode = "RGBA" if image.has_transparency_data else "L" if is_grey else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    flat = Image.new("L" if mode == "L" else "RGB", image.size, "white")
    flat.paste(image, mask=image if mode == "RGBA" else None)
    kind = "PNG"
    while True:
        encoded = io.BytesIO()
        flat.save(encoded, kind, quality=88)
        if encoded.tell() <= SENT_BYTES:
            return data_url(encoded.getvalue(), kind)
        if kind == "JPEG":
            flat = ImageOps.scale(flat, 0.8)
        kind = "JPEG"


def data_url(data: bytes, kind: str) -> str:
    return f"data:image/{kind.lower()};base64,{base64.b64encode(data).decode()}"
