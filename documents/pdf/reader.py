"""A PDF as the text of its pages, and pictures of the pages that have none."""

import threading
from contextlib import closing
from functools import cache

import pypdfium2 as pdfium
from pypdfium2 import raw

from ...state.attachment import Attachment
from ...state.errors import InputError
from .. import limits
from . import pictures
from .annotations import annotations_of
from .bulk import objects_of
from .characters import Box, Characters, plain
from .layout import laid_out
from .pieces import pieces_of

# PDFium is not thread-safe. Everything is closed under this lock, and nothing left to the garbage collector.
_LOCK = threading.Lock()


def read_pdf(name: str, data: bytes, pictures_so_far: int) -> Attachment:
    with _LOCK:
        try:
            with closing(pdfium.PdfDocument(data)) as document:
                # An image's dictionary is never compressed, so this spares a search of every page.
                return _read(name, document, pictures_so_far, has_images=b"/Image" in data)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError(f"{name} is protected by a password. Save a copy without one.") from None
            raise InputError(f"{name} is damaged, or is no PDF. Save or download it again.") from None


def _read(name: str, document: pdfium.PdfDocument, pictures_so_far: int, has_images: bool) -> Attachment:
    _prepare(name, document)
    texts: list[str] = []
    to_render: list[int] = []
    size = 0
    for index in range(len(document)):
        with closing(document[index]) as page:
            text, is_picture = _read_page(page, has_images)
        texts.append(text)
        if (size := size + len(text)) > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name} unpacks to more than {limits.MAX_UNPACKED_BYTES // 10**6} MB. Split it."
            )
        if is_picture:
            to_render.append(index)
            limits.require_room_for_pictures(name, pictures_so_far + len(to_render))
    for index in range(document.count_attachments()):
        inner = plain(document.get_attachment(index).get_name())
        texts[-1] += f"\n[The file {inner}, which is attached to this PDF, is left out.]"
    file = Attachment(kind="pages", text="\f".join(texts))
    for index in to_render:
        with closing(document[index]) as page:
            file.setdefault("pictures", {})[f"page {index + 1}"] = pictures.rendered(page, name)
    return file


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


def _read_page(page: pdfium.PdfPage, has_images: bool) -> tuple[str, bool]:
    """The page's text, and whether the page must be seen as a picture."""
    with closing(Characters(page)) as characters:
        if characters.are_garbage():
            text, is_picture = "", True
        else:
            is_picture = pictures.is_only_a_picture(page, characters)
            pieces = pieces_of(characters, page.get_bbox())
            text = plain(laid_out(pieces, cache(lambda: _rules(page, characters))))
    notes = annotations_of(page)
    if has_images and not is_picture and pictures.has_a_figure(page):
        notes.append("[A picture on this page is left out.]")
    return "\n".join(filter(None, [text, *map(plain, notes)])), is_picture


def _rules(page: pdfium.PdfPage, characters: Characters) -> list[Box]:
    boxes = (characters.upright(path.get_bounds()) for path in objects_of(page, raw.FPDF_PAGEOBJ_PATH))
    return [box for box in boxes if box[2] - box[0] < 4 < box[3] - box[1]]
