"""Geometric shapes from BIG-Bench Hard (Suzgun et al. 2023): name the shape that an SVG path draws."""

from pathlib import Path

from ..scoring.options import MultipleChoice
from .downloads import paper_file

SHA256 = "d97f481beef23be5efa08d9eb2dc7ae8c5fbc3125e5631432d42c79568028a2f"


class GeometricShapes(MultipleChoice):
    name = "geometric-shapes"

    def download(self) -> Path:
        return paper_file("geometric_shapes", SHA256)


TASKS = [GeometricShapes()]
