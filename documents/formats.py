"""Which reader a file's bytes go to."""

from typing import Literal

from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.file_names import suffix_of
from . import tables

Format = Literal[
    "pdf", "word", "slides", "workbook", "parquet", "picture", "scan", "mail", "page", "archived page",
    "unsupported", "text",
]  # fmt: skip
TEXT_FORMATS = ("text", "page")
"""Those whose files must be UTF-8."""

_SUFFIXES: dict[Format, str] = {
    "pdf": ".pdf",
    "word": ".docx .docm .dotx",
    "slides": ".pptx .pptm .ppsx",
    "parquet": ".parquet",
    "picture": ".png .jpg .jpeg .webp .gif",
    "scan": ".tif .tiff",
    "mail": ".eml",
    "page": ".html .htm",
    "archived page": ".mhtml .mht",
}
_FORMATS: dict[str, Format] = {one: kind for kind, listed in _SUFFIXES.items() for one in listed.split()}

_SAVE_AS = {
    suffix: fix
    for fix, suffixes in {
        "Save it as .docx or PDF.": ".doc .dot .odt .rtf .pages .wpd",
        "Save it as .pptx or PDF.": ".ppt .pps .odp",
        "Save it as .eml or PDF.": ".msg",
        "Save it as PDF.": ".epub .mobi .xps .djvu",
        "Save it as .xlsx or CSV.": ".numbers .feather .sav .dta .sqlite .accdb",
        "Save it as PNG, JPEG or PDF.": ".bmp .heic .heif .avif",
        "Unpack it, and attach the folder.": ".zip .tar .gz .tgz .bz2 .xz .7z .rar",
    }.items()
    for suffix in suffixes.split()
}


def format_of(name: str, start: bytes) -> Format:
    """`start` is the file's first bytes. Whatever is not known is tried as text."""
    suffix = suffix_of(name)
    if start.startswith(b"%PDF-"):
        return "pdf"
    if tables.is_workbook(name):
        return "workbook"
    return _FORMATS.get(suffix, "unsupported" if suffix in _SAVE_AS else "text")


def read_document(name: str, data: bytes, kind: Format) -> Attachment:
    """For a worker to call, so that only it imports the readers."""
    match kind:
        case "pdf":
            from .pdf.reader import read_pdf as read
        case "word":
            from .word.reader import read_word as read
        case "slides":
            from .slides import read_slides as read
        case "workbook":
            from .tables.workbook import attach_workbook as read
        case "parquet":
            from .tables.parquet import attach_parquet as read
        case "picture":
            from .scans import read_picture as read
        case "scan":
            from .scans import read_scan as read
        case "page":
            from .web import read_page as read
        case "archived page":
            from .mail import read_archived_page as read
        case _:
            raise InputError(why_unsupported(name))
    return read(name, data)


def why_unsupported(name: str) -> str:
    return f"{name} can't be read, as {suffix_of(name)} files aren't supported. {_SAVE_AS[suffix_of(name)]}"
