"""The text of a part of a Word file.

It goes into every element that is not known to be unseen, so that content controls, links, tracked
insertions and whatever Word adds next are read. python-docx's own paragraphs leave such text out.
"""

import re
from collections.abc import Callable, Iterator

from .markup import Element, W, child, is_on, local_name, number, value
from .numbering import Numbering, Styles, spelled

_UNSEEN = {"del", "moveFrom", "instrText", "rt", "rPr", "pPr", "sdtPr", "sectPr", "tblPr", "tcPr", "trPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0A8": "☐", "F06F": "☐", "F0FC": "✓", "F0FB": "✗"}
"""Boxes and ticks, by their codes in the font Wingdings."""
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_MATH_PARTS = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}
_MOST_COLUMNS = 63


class Body:
    def __init__(self, styles: Styles, numbering: Numbering, words_in: Callable[[Element], str]) -> None:
        """`words_in` gives the words of a chart or a diagram, which are in a part of their own."""
        self._styles = styles
        self._numbering = numbering
        self._words_in = words_in
        self.marks: dict[tuple[str, str], str] = {}
        """The mark of each note that the text refers to, by its kind and id."""
        self._notes = {"footnote": 0, "endnote": 0, "comment": 0}

    def text(self, element: Element) -> str:
        return "\n".join(line for line in self._lines(element) if line.strip())

    def _lines(self, element: Element) -> Iterator[str]:
        for block in _within(element, "p", "tbl", "altChunk"):
            match local_name(block):
                case "p":
                    yield self._paragraph(block)
                case "tbl":
                    rows = (row for row in _within(block, "tr") if child(row, "trPr", "del") is None)
                    yield from map(self._row, rows)
                case _:
                    yield "[An embedded document is left out here.]"

    def _paragraph(self, paragraph: Element) -> str:
        is_deleted = any(child(paragraph, "pPr", "rPr", mark) is not None for mark in ("del", "moveFrom"))
        # A paragraph that is deleted whole has no number, and gives none to the next.
        label = "" if is_deleted else self._numbering.next_label(paragraph)
        text = self._inline(paragraph)
        if not (text.strip() or label.strip("- ")):
            return ""
        if level := self._heading_level(paragraph):
            return " ".join(filter(None, ["#" * level, label.strip(), text]))
        return f"{label} {text}" if label.strip() else text

    def _heading_level(self, paragraph: Element) -> int:
        for style in list(self._styles.lineage(value(paragraph, "pPr", "pStyle")).values())[:1]:
            if found := re.fullmatch(r"title|heading ([1-9])", value(style, "name") or "", re.IGNORECASE):
                return int(found[1] or 1)
        return 0

    def _row(self, row: Element) -> str:
        cells = [""] * min(number(row, "trPr", "gridBefore") or 0, _MOST_COLUMNS)
        for cell in _within(row, "tc"):
            span = min(number(cell, "tcPr", "gridSpan") or 1, _MOST_COLUMNS)
            # A table in a cell must not add columns to this one.
            text = self.text(cell).replace(" | ", "; ")
            if child(cell, "tcPr", "vMerge") is not None and value(cell, "tcPr", "vMerge") != "restart":
                text = text or "(as above)"
            cells += [" ".join(text.split()), *["(merged)" if text else ""] * (span - 1)]
        return " | ".join(cells).strip() if any(cells) else ""

    def _inline(self, element: Element) -> str:
        return "".join(map(self._piece, _seen(element)))

    def _piece(self, element: Element) -> str:
        match name := local_name(element):
            case "t":
                return element.text or ""
            case "r":
                text = self._inline(element)
                return f"^{text}" if text[:1].isdigit() and self._is_raised(element) else text
            case "sym":
                is_known = element.get(f"{W}font") == "Wingdings"
                return _SYMBOLS.get(element.get(f"{W}char", "").upper() if is_known else "", "\ufffd")
            case "checkBox":
                return (
                    "☒"
                    if is_on(element, "default" if child(element, "checked") is None else "checked")
                    else "☐"
                )
            case "ddList":
                entries = [entry.get(f"{W}val", "") for entry in element.iterfind(f"{W}listEntry")]
                return "".join(entries[number(element, "result") or 0 :][:1])
            case "footnoteReference" | "endnoteReference" | "commentReference":
                return self._mark(name.removesuffix("Reference"), element.get(f"{W}id"))
            case "txbxContent":
                return f"\n[Text box] {text}\n" if (text := self.text(element)) else ""
            case "pic" | "imagedata":
                return "[A picture is left out here.]"
            case "OLEObject":
                return "[An embedded object is left out here.]"
            case "chart" | "relIds":
                what = "chart" if name == "chart" else "diagram"
                return f"[A {what} is left out here. Its words and numbers: {self._words_in(element)}]"
            case "docPr":
                return f"[Described as: {text}] " if (text := element.get("descr", "").strip()) else ""
            case _ if name in _CHARACTERS:
                return _CHARACTERS[name]
            case _:
                text = self._inline(element)
                is_math = name in _MATH_PARTS and element.tag == _MATH + name
                return _MATH_PARTS[name].format(text) if is_math and text else text

    def _is_raised(self, run: Element) -> bool:
        return any(
            value(source, "rPr", "vertAlign") == "superscript"
            or re.fullmatch(r"[4-9]|\d\d", value(source, "rPr", "position") or "")  # In half points.
            for source in (run, *self._styles.lineage(value(run, "rPr", "rStyle")).values())
        )

    def _mark(self, kind: str, identity: str) -> str:
        if (kind, identity) not in self.marks:
            self._notes[kind] += 1
            form = "lowerRoman" if kind == "endnote" else "decimal"
            self.marks[kind, identity] = f"[{kind.capitalize()} {spelled(self._notes[kind], form)}]"
        return self.marks[kind, identity]


def _seen(element: Element) -> Iterator[Element]:
    if local_name(element) == "AlternateContent":  # The same content, for newer and for older programs.
        return iter(element[:1])
    return (inner for inner in element if local_name(inner) not in _UNSEEN)


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names."""
    for inner in _seen(element):
        if local_name(inner) in names:
            yield inner
        else:
            yield from _within(inner, *names)
