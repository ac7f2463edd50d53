"""What a page draws besides its text: lines, boxes, curves and images."""

import math
from collections.abc import Callable, Iterator
from ctypes import c_float, c_int, c_uint, cast
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from . import bulk
from .geometry import Box, sides

THIN = 3
"""Points. A box that is no thicker is a line."""
_MOST_SEGMENTS = 50_000
"""More than any table has. What a page draws beyond them is taken as one picture."""

Point = tuple[float, float]


class Shape(NamedTuple):
    kind: Literal["line", "box", "figure", "image"]
    """A line is horizontal or vertical. A box may have round corners, or lack a side."""
    box: Box
    order: int
    """How many objects are drawn before it."""
    is_filled: bool = True
    """An outline around white is not."""
    is_white: bool = False
    is_opaque: bool = False


@dataclass
class Drawing:
    shapes: list[Shape] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    """The lines, and the edges of the boxes that are outlined."""
    orders: dict[int, int] = field(default_factory=dict)
    """For each object's address, how many are drawn before it."""


def drawing_of(page: pdfium.PdfPage) -> Drawing:
    drawing, segments = Drawing(), 0
    for order, (address, kind, matrix) in enumerate(
        _objects(bulk.objects_of_page(page.raw), pdfium.PdfMatrix())
    ):
        drawing.orders[address] = order
        if kind not in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            continue
        item = cast(address, raw.FPDF_PAGEOBJECT)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            box = _placed(item, matrix).on_rect(0, 0, 1, 1)
            drawing.shapes.append(Shape("line" if sides(box)[0] <= THIN else "image", box, order))
        elif (segments := segments + raw.FPDFPath_CountSegments(item)) <= _MOST_SEGMENTS:
            _add_path(drawing, item, _placed(item, matrix), order)
        else:
            drawing.shapes.append(Shape("image", page.get_bbox(), order))
            break
    return drawing


def _objects(addresses: list[int], matrix: pdfium.PdfMatrix) -> Iterator[tuple[int, int, pdfium.PdfMatrix]]:
    """With what lies inside groups, and for each the matrix that puts its group on the page."""
    for address in addresses:
        if (kind := bulk.type_of(address)) == raw.FPDF_PAGEOBJ_FORM:
            group = cast(address, raw.FPDF_PAGEOBJECT)
            yield from _objects(bulk.objects_of_group(group), _placed(group, matrix))
        else:
            yield address, kind, matrix


def _placed(item: Any, outer: pdfium.PdfMatrix) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, own)
    return pdfium.PdfMatrix.from_raw(own).multiply(outer)


def _add_path(drawing: Drawing, path: Any, matrix: pdfium.PdfMatrix, order: int) -> None:
    fills, strokes = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, fills, strokes)
    has_colour = bool(fills) and not _is_white(raw.FPDFPageObj_GetFillColor, path)
    is_outlined = bool(strokes) and not _is_white(raw.FPDFPageObj_GetStrokeColor, path)
    is_white = not (has_colour or is_outlined)
    if is_white and not fills:
        return
    is_opaque = bool(fills) and not raw.FPDFPageObj_HasTransparency(path)
    for points in _outlines(path, matrix):
        across, up = zip(*points, strict=True)
        box = min(across), min(up), max(across), max(up)
        edges = [(a, b) for a, b in pairwise(points) if min(abs(a[0] - b[0]), abs(a[1] - b[1])) < 0.5]
        if sides(box)[0] <= THIN and sides(box)[1] > 4 * sides(box)[0]:
            kind, rules = "line", [box]
        elif _length(edges) >= 0.7 * _length(list(pairwise(points))):
            kind, rules = "box", [(*map(min, a, b), *map(max, a, b)) for a, b in edges if is_outlined]
        else:
            kind, rules = "figure", []
        drawing.rules += [] if is_white else rules  # pyright: ignore[reportAttributeAccessIssue]
        drawing.shapes.append(Shape(kind, box, order, has_colour or is_white, is_white, is_opaque))


def _is_white(get_colour: Callable[..., int], path: Any) -> bool:
    """Or wholly transparent."""
    *shades, opacity = colour = [c_uint(), c_uint(), c_uint(), c_uint(255)]
    get_colour(path, *colour)
    return not opacity or min(shade.value for shade in shades) > 250


def _outlines(path: Any, matrix: pdfium.PdfMatrix) -> list[list[Point]]:
    """The points of each unbroken part of the path. Of a curve, its middle and its ends."""
    outlines: list[list[Point]] = []
    x, y, curve = c_float(), c_float(), 0
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        outlines[-1].append(matrix.on_point(x.value, y.value))
        if kind == raw.FPDF_SEGMENT_BEZIERTO and (curve := curve + 1) % 3 == 0 and len(outlines[-1]) > 3:
            across, up = ((a + 3 * b + 3 * c + d) / 8 for a, b, c, d in zip(*outlines[-1][-4:], strict=True))
            outlines[-1][-3:-1] = [(across, up)]
    return [points for points in outlines if len(points) > 1]


def _length(edges: list[tuple[Point, Point]]) -> float:
    return sum(math.dist(*edge) for edge in edges)
