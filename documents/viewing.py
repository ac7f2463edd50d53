"""A file as pages for a person to look at, with quotes marked on them."""

import base64
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ..state.attachment import Attachment
from .files import take_in
from .formats import format_of
from .isolation import contained
from .quotes import spans_of

PAGE_CHARACTERS = 30_000
"""A longer text is cut into pages between its lines."""


class _Page(NamedTuple):
    file: str
    place: str
    text: str = ""
    picture: str = ""
    pdf_index: int | None = None


class Viewer:
    """It blocks, and may be called from any thread. A mail's attachments follow it as further pages."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._pdfs: dict[str, bytes] = {}
        self._found: dict[tuple[str, str | None, str | None], int | None] = {}
        self._pages = [page for name, data in files.items() for page in self._of_file(name, data)]

    def __len__(self) -> int:
        return len(self._pages)

    def page_of(self, quote: str, file: str | None, place: str | None) -> int | None:
        """The index of the page that a source names, or else of the first whose text has the quote."""
        if (source := (quote, file, place)) not in self._found:
            self._found[source] = self._search(*source)
        return self._found[source]

    def _search(self, quote: str, file: str | None, place: str | None) -> int | None:
        own = [(index, page) for index, page in enumerate(self._pages) if file in (None, page.file)]
        named = [(index, page) for index, page in own if page.place == place]
        if len(named) == 1:
            return named[0][0]
        return next((index for index, page in named or own if page.text and spans_of(quote, page.text)), None)

    def shown(self, index: int, quotes: Collection[str]) -> dict[str, Any]:
        """The page as `pieces` of text, or as a `picture` with the `boxes` that cover each quote."""
        page = self._pages[index]
        heading = {"file": page.file, "place": page.place}
        if page.pdf_index is not None:
            picture, boxes = contained(_highlighted, page.file, self._pdfs[page.file], page.pdf_index, quotes)
            return heading | {"picture": picture, "boxes": [*boxes.items()]}
        if page.picture:
            return heading | {"picture": page.picture, "boxes": []}
        return heading | {"pieces": marked(page.text, quotes)}

    def _of_file(self, name: str, data: bytes) -> Iterator[_Page]:
        # A long PDF's text would take seconds to lay out, and its pages are shown as pictures.
        if format_of(name, data) == "pdf":
            yield from self._of_pdf(name, data)
            return
        for own, file in take_in({name: data}).items():
            content = base64.b64decode(file.get("base64", ""))
            yield from (
                self._of_pdf(own, content) if format_of(own, content) == "pdf" else _pages_of(own, file)
            )

    def _of_pdf(self, name: str, data: bytes) -> list[_Page]:
        self._pdfs[name] = data
        texts = enumerate(contained(_rough_texts, name, data))
        return [_Page(name, f"page {index + 1}", text, pdf_index=index) for index, text in texts]


def marked(text: str, quotes: Collection[str]) -> list[tuple[str, list[str]]]:
    """The text in pieces, each with the quotes that cover it."""
    edges: dict[int, list[str]] = {0: [], len(text): []}
    for quote in set(quotes):
        for edge in (edge for span in spans_of(quote, text) for edge in span):
            edges.setdefault(edge, []).append(quote)
    pieces: list[tuple[str, list[str]]] = []
    covering: set[str] = set()
    for start, end in pairwise(sorted(edges)):
        for quote in edges[start]:
            covering ^= {quote}
        pieces.append((text[start:end], sorted(covering)))
    return pieces


def _pages_of(name: str, file: Attachment) -> list[_Page]:
    pictures = dict(file.get("pictures", {}))
    pages: list[_Page] = []
    has_pages = file["kind"] == "pages"
    for number, text in enumerate(file["text"].split("\f") if has_pages else [file["text"]], start=1):
        place = f"page {number}" if has_pages else ""
        if picture := pictures.pop(place, ""):
            pages.append(_Page(name, place, picture=picture))
        if text.strip() or not picture:
            pages += [_Page(name, place, part) for part in _cut(text)]
    return pages + [_Page(name, place, picture=picture) for place, picture in pictures.items()]


def _cut(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PAGE_CHARACTERS:
        most = start + PAGE_CHARACTERS
        end = text.rfind("\n", start + PAGE_CHARACTERS // 2, most) + 1 or most
        yield text[start:end]
        start = end
    yield text[start:]


# These two run in a worker, so that only it imports PDFium.


def _rough_texts(name: str, data: bytes) -> list[str]:
    from .pdf.highlights import rough_texts

    return rough_texts(name, data)


def _highlighted(name: str, data: bytes, index: int, quotes: Collection[str]) -> tuple[str, dict[str, Any]]:
    from .pdf.highlights import highlighted

    return highlighted(name, data, index, quotes)
