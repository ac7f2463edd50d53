"""What is inside a paragraph of a Word file: its words, and marks for everything else."""

from collections.abc import Callable, Iterator

from pptx.opc.package import Part

from ..markings import with_anchor
from ..office.graphics import graphic
from ..office.package import Element, R, address, is_true, local_name
from ..office.pictures import described
from ..office.spans import StyledText, in_formula
from ..symbols import from_symbol_font
from .document import Document
from .fields import Fields, address_in
from .markup import W, child, is_on, number, seen
from .styles import Look

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PLAIN = Look()
_READ_WHEN_HIDDEN = ("fldChar", "instrText", "commentReference")
"""A field goes on after its hidden part, and older versions of Word hide every comment's mark."""


class RunReader:
    def __init__(
        self, document: Document, part: Part, least_points: float, text_of: Callable[[Element], str]
    ) -> None:
        """`text_of` reads the paragraphs and tables of a text box."""
        self._document = document
        self._part = part
        self._least_points = least_points
        self._text_of = text_of
        self._fields = Fields()

    def spans(
        self, element: Element, style: str | None, look: Look = _PLAIN, link: str = ""
    ) -> Iterator[StyledText]:
        """`style` is the paragraph's. `look` and `link` are those of the run and the link around."""
        for inner in seen(element):
            name = local_name(inner)
            if look.is_hidden and name not in _READ_WHEN_HIDDEN:
                continue
            match name:
                case "r":
                    yield from self.spans(
                        inner, style, self._document.styles.look(child(inner, "rPr"), style), link
                    )
                case "t" | "sym" | "noBreakHyphen":
                    text = _CHARACTERS.get(name) or (
                        _symbol(inner) if name == "sym" else look.shown(inner.text or "")
                    )
                    script = look.script or ("" if any(map(str.isalpha, text)) else look.shift)
                    yield StyledText(text, look.is_struck, link or self._fields.address, script)
                case "hyperlink":
                    own = with_anchor(address(self._part, inner.get(f"{R}id")), inner.get(f"{W}anchor"))
                    yield from self.spans(inner, style, look, own)
                case "fldSimple":
                    yield from self.spans(inner, style, look, address_in(inner.get(f"{W}instr", "")) or link)
                case "instrText":
                    self._fields.instruct(inner.text or "")
                case "fldChar":
                    self._fields.pass_mark(inner.get(f"{W}fldCharType"))
                    yield from self.spans(inner, style, look, link)
                case "txbxContent":
                    yield StyledText(f"\n[Text box] {text}\n" if (text := self._text_of(inner)) else "")
                case "inline" | "anchor":
                    yield from self._drawing(inner, style, look, link)
                case _ if (mark := self._mark(name, inner)) is not None:
                    yield StyledText(mark, look.is_struck, link or self._fields.address)
                case _:
                    yield from in_formula(inner, list(self.spans(inner, style, look, link)))

    def _drawing(self, drawing: Element, style: str | None, look: Look, link: str) -> Iterator[StyledText]:
        properties = drawing.find("{*}docPr")
        if not is_true(properties, "hidden"):
            for click in drawing.iterfind("{*}docPr/{*}hlinkClick"):
                link = address(self._part, click.get(f"{R}id"))
            yield StyledText(described(properties), look.is_struck, link)
            yield from self.spans(drawing, style, look, link)

    def _mark(self, name: str, element: Element) -> str | None:
        match name:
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
                return self._document.mark(name.removesuffix("Reference"), element.get(f"{W}id"))
            case "blip" | "imagedata" if any(key.startswith(R) for key in element.attrib):
                return self._document.pictures.mark(self._part, element, self._least_points)
            case "OLEObject":
                return "[An embedded object is left out here.]"
            case "chart" | "relIds":
                return f"\n{graphic(self._document.package, self._part, element)}\n"
            case "symEx":  # An emoji.
                return _symbol(element)
            case _:
                return _CHARACTERS.get(name)


def _symbol(element: Element) -> str:
    namespace = element.tag.removesuffix(local_name(element))
    character = chr(int(element.get(f"{namespace}char", "FFFD"), 16))
    shown = from_symbol_font(character, element.get(f"{namespace}font", ""))
    return shown if shown.isprintable() or shown.isspace() else "\ufffd"
