"""The paragraphs and tables of a part of a Word file.

python-docx's own paragraphs leave out content controls, tracked insertions and text boxes.
"""

import re
from collections.abc import Iterator

from pptx.opc.package import Part

from ..markings import AS_ABOVE, MERGED
from ..office.package import Element, R, local_name, target
from ..office.pictures import ICON_POINTS
from ..office.spans import joined
from .document import Document
from .embedded import text_of_embedded
from .markup import child, number, value, within
from .runs import RunReader

_MOST_COLUMNS = 63


class Body:
    def __init__(self, document: Document, part: Part, least_points: float = ICON_POINTS) -> None:
        """A picture that is shown smaller than `least_points` is left out."""
        self._document = document
        self._part = part
        self._runs = RunReader(document, part, least_points, self.text)

    def text(self, element: Element) -> str:
        return "\n".join(line for line in self._lines(element) if line.strip())

    def _lines(self, element: Element) -> Iterator[str]:
        for block in within(element, "p", "tbl", "altChunk"):
            match local_name(block):
                case "p":
                    yield self._paragraph(block)
                case "tbl":
                    rows = (row for row in within(block, "tr") if child(row, "trPr", "del") is None)
                    yield from map(self._row, rows)
                case _:
                    yield text_of_embedded(self._document.package, target(self._part, block.get(f"{R}id")))

    def _paragraph(self, paragraph: Element) -> str:
        is_deleted = any(child(paragraph, "pPr", "rPr", mark) is not None for mark in ("del", "moveFrom"))
        # A paragraph that is deleted whole has no number, and gives none to the next.
        label = "" if is_deleted else self._document.numbering.next_label(paragraph)
        style = value(paragraph, "pPr", "pStyle")
        text = joined(self._runs.spans(paragraph, style)).strip("\n")
        if not text.strip() and (
            not label.strip("- ")
            or self._document.styles.look(child(paragraph, "pPr", "rPr"), style).is_hidden
        ):
            return ""
        if level := self._heading_level(style):
            return " ".join(filter(None, ["#" * level, label.strip(), text]))
        return f"{label} {text}" if label.strip() else text

    def _heading_level(self, name: str | None) -> int:
        for style in list(self._document.styles.lineage(name).values())[:1]:
            if found := re.fullmatch(r"title|heading ([1-9])", value(style, "name") or "", re.IGNORECASE):
                return int(found[1] or 1)
        return 0

    def _row(self, row: Element) -> str:
        cells = [""] * min(number(row, "trPr", "gridBefore") or 0, _MOST_COLUMNS)
        for cell in within(row, "tc"):
            span = min(number(cell, "tcPr", "gridSpan") or 1, _MOST_COLUMNS)
            # A table in a cell must not add columns to this one.
            text = self.text(cell).replace(" | ", "; ")
            if child(cell, "tcPr", "vMerge") is not None and value(cell, "tcPr", "vMerge") != "restart":
                text = text or AS_ABOVE
            cells += [" ".join(text.split()), *[MERGED if text else ""] * (span - 1)]
        return " | ".join(cells).strip() if any(cells) else ""
