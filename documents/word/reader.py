"""A Word file as text: its headers, body, notes, comments and footers."""

import io
import zipfile
from collections.abc import Iterator

from docx.opc.exceptions import OpcError
from docx.opc.part import Part, XmlPart
from docx.oxml import parse_xml
from docx.package import Package

from ...state.errors import InputError
from ..archives import damaged, require_archive
from .body import Body
from .markup import Element, W, child, children, local_name
from .numbering import Numbering, Styles

MAX_XML_BYTES = 50_000_000
"""Parsed XML takes some ten times its size in memory."""
_NOTES = ("footnote", "endnote", "comment")
_RELATIONSHIPS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def read_word(name: str, data: bytes) -> str:
    require_archive(name, data, MAX_XML_BYTES)
    try:
        main = Package.open(io.BytesIO(data)).main_document_part
        return "\n".join(filter(None, _texts(main)))
    except (OpcError, zipfile.BadZipFile, SyntaxError, LookupError, ValueError, TypeError, AttributeError):
        raise damaged(name) from None
    except RecursionError:
        raise InputError(f"{name} has tables or boxes nested too deeply. Save it as PDF.") from None


def _texts(main: Part) -> Iterator[str]:
    if (content := child(_root(main), "body")) is None:
        raise ValueError("This is no Word document.")
    styles = Styles(next(_related(main, "styles"), None))
    numbering = Numbering(next(_related(main, "numbering"), None), styles)
    body = Body(styles, numbering, lambda element: _words_in(main, element))
    text = body.text(content)
    notes = {kind: children(next(_related(main, f"{kind}s"), None), kind, "id") for kind in _NOTES}

    def margins(kind: str) -> list[str]:
        texts = dict.fromkeys(body.text(root) for root in _related(main, kind))
        return [f"[{kind.capitalize()}] {text}" for text in texts if text]

    yield from margins("header")
    yield text
    for kind in _NOTES:
        for (its_kind, identity), mark in list(body.marks.items()):
            if its_kind == kind and (note := notes[kind].get(identity)) is not None:
                author = f"{note.get(f'{W}author')}: " if note.get(f"{W}author") else ""
                yield f"{mark} {author}{body.text(note).strip()}"
    yield from margins("footer")


def _related(part: Part, kind: str) -> Iterator[Element]:
    for relationship in part.rels.values():
        if relationship.reltype.endswith(f"/{kind}") and not relationship.is_external:
            yield _root(relationship.target_part)


def _root(part: Part) -> Element:
    return part.element if isinstance(part, XmlPart) else parse_xml(part.blob)


def _words_in(main: Part, element: Element) -> str:
    """The words and numbers of the chart or diagram that the element refers to."""
    part = main.related_parts.get(element.get(f"{_RELATIONSHIPS}id") or element.get(f"{_RELATIONSHIPS}dm"))
    if part is None or not part.content_type.endswith(("chart+xml", "chartex+xml", "diagramData+xml")):
        return "not read"
    return ", ".join(
        found.text for found in _root(part).iter() if local_name(found) in ("t", "v") and found.text
    )
