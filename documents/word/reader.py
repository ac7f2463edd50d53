"""A Word file as text and pictures: its headers, body, notes, comments and footers."""

from collections.abc import Iterator

from ...state.attachment import Attachment
from ..office.package import opened, related
from ..office.pictures import LOGO_POINTS
from .body import Body
from .document import Document
from .markup import W, child, children


def read_word(name: str, data: bytes) -> Attachment:
    with opened(name, data) as package:
        if (content := child(package.root(package.main), "body")) is None:
            raise ValueError("This is no Word document.")
        document = Document(package)
        texts = [
            *_margins(document, "header"),
            Body(document, package.main).text(content),
            *(note for kind in ("footnote", "endnote", "comment") for note in _notes(document, kind)),
            *_margins(document, "footer"),
        ]
        return document.pictures.attachment("text", "\n".join(filter(None, texts)))


def _margins(document: Document, kind: str) -> list[str]:
    parts = related(document.package.main, kind)
    texts = dict.fromkeys(
        Body(document, part, LOGO_POINTS).text(document.package.root(part)) for part in parts
    )
    return [f"[{kind.capitalize()}] {text}" for text in texts if text]


def _notes(document: Document, kind: str) -> Iterator[str]:
    for part in related(document.package.main, f"{kind}s")[:1]:
        body, notes = Body(document, part), children(document.package.root(part), kind, "id")
        for (its_kind, identity), mark in list(document.marks.items()):
            if its_kind == kind and (note := notes.get(identity)) is not None:
                author = f"{note.get(f'{W}author')}: " if note.get(f"{W}author") else ""
                yield f"{mark} {author}{body.text(note).strip()}"
