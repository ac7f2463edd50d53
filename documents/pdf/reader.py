"""A PDF as the text of its pages, and pictures of those that a model should see."""

from collections.abc import Generator
from contextlib import closing, contextmanager
from itertools import accumulate

import pypdfium2 as pdfium
from pypdfium2 import raw

from ...state.attachment import Attachment
from ...state.errors import InputError
from .. import limits
from ..archives import locked
from . import pictures
from .letters import plain
from .pages import Page, read_page

SHORT = 8
"""Every page of a PDF with at most this many is shown."""
_STAMP = 80
"""Characters. A page with fewer is only a picture, with a stamp, a caption or a number."""
_LEFT_OUT = "[A picture on this page is left out.]"


def read_pdf(name: str, data: bytes) -> Attachment:
    with opened(name, data) as document:
        return _read(name, document)


@contextmanager
def opened(name: str, data: bytes) -> Generator[pdfium.PdfDocument]:
    """PDFium is not thread-safe, so call this in a reader that is `contained`."""
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            _prepare(name, document)
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise locked(name) from None
        raise InputError(f"{name} is damaged, or is no PDF. Save or download it again.") from None


def _read(name: str, document: pdfium.PdfDocument) -> Attachment:
    pages: list[Page] = []
    shown: dict[int, str] = {}
    size = only_pictures = 0
    for index in range(len(document)):
        with closing(document[index]) as handle:
            pages.append(page := read_page(handle))
            if len(document) <= min(SHORT, limits.MAX_PICTURES):
                shown[index] = pictures.rendered(handle, name)
        limits.require_unpacked_size(name, size := size + len(page.text))
        only_pictures += _is_only_a_picture(page)
        limits.require_room_for_pictures(name, only_pictures)
    texts = [page.text for page in pages]
    untold = [index for index, page in enumerate(pages) if not page.is_told and index not in shown]
    untold.sort(key=lambda index: not _is_only_a_picture(pages[index]))
    for index in sorted(untold[: limits.MAX_PICTURES]):
        with closing(document[index]) as handle:
            shown[index] = pictures.rendered(handle, name)
    for index in untold[limits.MAX_PICTURES :]:
        texts[index] += f"\n{_LEFT_OUT}"
    for index in range(document.count_attachments()):
        inner = plain(document.get_attachment(index).get_name())
        texts[-1] += f"\n[The file {inner}, which is attached to this PDF, is left out.]"
    file = Attachment(kind="pages", text="\f".join(texts))
    if shown:
        starts = [0, *accumulate(len(text) + 1 for text in texts)]
        file["pictures"] = {f"page {index + 1}": url for index, url in shown.items()}
        file["anchors"] = {f"page {index + 1}": starts[index] for index in shown}
        file["told"] = [f"page {index + 1}" for index in shown if pages[index].is_told]
    return file


def _is_only_a_picture(page: Page) -> bool:
    return not page.is_told and len(page.text) < _STAMP


def _prepare(name: str, document: pdfium.PdfDocument) -> None:
    form = document.get_formtype()
    if form == raw.FORMTYPE_XFA_FULL:
        raise InputError(f"{name} is an XFA form, whose pages only Adobe's programs show. Print it to a PDF.")
    if form != raw.FORMTYPE_NONE:
        # `init_forms` would log advice to rebuild PDFium, for the many forms that also have an XFA copy.
        settings = raw.FPDF_FORMFILLINFO(version=2)
        if not (environment := raw.FPDFDOC_InitFormFillEnvironment(document, settings)):
            raise pdfium.PdfiumError("The form can't be read.")
        document.formenv = pdfium.PdfFormEnv(environment, settings)
    if len(document) > limits.MAX_PAGES:
        raise InputError(
            f"{name} has {len(document):,} pages, and the limit is {limits.MAX_PAGES:,}. Split it."
        )
