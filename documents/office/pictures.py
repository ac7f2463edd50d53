"""Collects the pictures of a Word file or a presentation, and gives the marks that stand for them."""

import io
import re
from typing import TYPE_CHECKING

from pptx.opc.package import Part

from ...state.attachment import Attachment, FileKind
from .. import images, limits
from .package import Element, R, target

if TYPE_CHECKING:
    from PIL.Image import Image

ICON_POINTS = 43
"""0.6 inches. A picture that is shown smaller than this on both sides is a bullet or an icon."""
LOGO_POINTS = 216
"""3 inches: the same for a header or a footer, where a smaller picture is a logo."""
_FEWEST_PIXELS = 32
_DRAFT_SIDE = 1500
"""A JPEG is decoded at a fraction of its size, which is far quicker, if that leaves this many pixels."""
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_SMALL = "[A small picture is left out here.]"
_UNREADABLE = "[A picture that can't be shown is left out here.]"
_TOO_MANY = "[A picture is left out here, as the file has too many.]"
_ANCHOR = "\0"
"""No XML holds this character, so a picture's mark can't be mistaken for the file's own words."""
_POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12, "px": 0.75}

_Edges = tuple[float, ...]
"""The shares that are cropped from the left, top, right and bottom."""


class Pictures:
    def __init__(self) -> None:
        self._marks: dict[tuple[bytes, _Edges, float], str] = {}
        self._urls: dict[str, str] = {}

    def mark(self, part: Part, element: Element, least_points: float = ICON_POINTS) -> str:
        """`element` is a `blip`, or the `imagedata` of an older drawing."""
        if 0 < _longest_side(element) < least_points:
            return _SMALL
        if (image := target(part, element.get(f"{R}embed") or element.get(f"{R}id"))) is None:
            return _UNREADABLE
        key = image.blob, _cropped(element), _turn(element)
        if key not in self._marks:
            self._marks[key] = self._add(*key)
        return self._marks[key]

    def attachment(self, kind: FileKind, text: str) -> Attachment:
        """`text` has the marks. Each picture is anchored at its first."""
        anchors: dict[str, int] = {}
        for before, found in enumerate(re.finditer(rf"{_ANCHOR}\[Picture (\d+)\]", text)):
            anchors.setdefault(f"picture {found[1]}", found.start() - before)
        file: Attachment = {"kind": kind, "text": text.replace(_ANCHOR, "")}
        if anchors:
            file["pictures"] = {place: self._urls[place] for place in anchors}
            file["anchors"] = anchors
        return file

    def _add(self, data: bytes, edges: _Edges, turn: float) -> str:
        from PIL import Image

        if len(self._urls) >= limits.MAX_PICTURES:
            return _TOO_MANY
        place = f"picture {len(self._urls) + 1}"
        try:
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
            if max(image.size) < _FEWEST_PIXELS:
                return _SMALL
            images.require_pixels(image, place)
            self._urls[place] = _url(image, edges, turn)
        except Exception:  # Pillow raises many kinds, and no picture is worth the rest of the file.
            return _UNREADABLE
        return f"{_ANCHOR}[{place.capitalize()}]"


def described(properties: Element | None) -> str:
    """The alternative text of a picture or a shape."""
    words = "" if properties is None else " ".join(properties.get("descr", "").split())
    return f"[Described as: {words}] " if words else ""


def _url(image: "Image", edges: _Edges, turn: float) -> str:
    """Of the picture as it is shown: what is cropped away is not sent."""
    is_photograph = image.format in ("JPEG", "MPO")
    (left, top, right, bottom), (width, height) = edges, image.size
    if any(edges):
        image = image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))
    elif max(width, height) > _DRAFT_SIDE:
        image.draft(
            None, (_DRAFT_SIDE * width // max(image.size) or 1, _DRAFT_SIDE * height // max(image.size) or 1)
        )
    if turn:
        image = image.rotate(-turn, expand=True)
    if not is_photograph:
        return images.url_of(image)
    # It stays a JPEG, which is many times quicker to write than a PNG.
    image.thumbnail((images.LONGEST_SIDE, images.LONGEST_SIDE))
    image.info.clear()
    image.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=85)
    return images.image_url(file.getvalue(), "The picture")


def _transform(element: Element) -> Element | None:
    shape = next(element.iterancestors("{*}pic", "{*}sp", "{*}wsp"), None)
    return None if shape is None else shape.find("{*}spPr/{*}xfrm")


def _longest_side(element: Element) -> float:
    """In points, as it is shown, or 0 if the file doesn't say."""
    if (transform := _transform(element)) is None:
        sides = re.findall(
            r"(?:^|;)\s*(?:width|height):\s*(\d*\.?\d+)(\w\w)", element.getparent().get("style", "")
        )
        return max((float(size) * _POINTS.get(unit, 0) for size, unit in sides), default=0)
    width, height = _size(transform, "ext")
    # What is in a group is measured in the group's own units.
    for group in element.iterancestors("{*}grpSp", "{*}wgp"):
        if (scale := group.find("{*}grpSpPr/{*}xfrm")) is not None and all(inner := _size(scale, "chExt")):
            outer = _size(scale, "ext")
            width, height = width * outer[0] / inner[0], height * outer[1] / inner[1]
    return max(width, height) / 12_700


def _size(transform: Element, name: str) -> tuple[float, float]:
    size = transform.find(f"{{*}}{name}")
    return (0, 0) if size is None else (float(size.get("cx", 0)), float(size.get("cy", 0)))


def _cropped(element: Element) -> _Edges:
    edges = element.getparent().find("{*}srcRect")
    return tuple(0 if edges is None else min(max(share(edges.get(side, "0")), 0), 1) for side in "ltrb")


def _turn(element: Element) -> float:
    """Clockwise, to the nearest right angle."""
    transform = _transform(element)
    return 0 if transform is None else round(int(transform.get("rot", 0)) / 60_000 / 90) % 4 * 90


def share(text: str) -> float:
    """A Strict file writes `25%` where others write `25000`."""
    return float(text[:-1]) / 100 if text.endswith("%") else float(text) / 100_000
