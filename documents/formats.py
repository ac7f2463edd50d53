"""Which reader a file's bytes go to."""

from typing import Literal

from ..state.file_names import suffix_of
from . import tables

Format = Literal["pdf", "word", "workbook", "picture", "unsupported", "text"]

_SAVE_AS = {
    suffix: fix
    for fix, suffixes in {
        "Save it as .docx or PDF.": ".doc .dot .odt .rtf .pages .wpd",
        "Save it as PDF.": ".ppt .pptx .pps .ppsx .odp .epub .mobi .xps .djvu .msg",
        "Save it as .xlsx or CSV.": ".xls .xlsb .ods .numbers .parquet .feather .sav .dta .sqlite .accdb",
        "Save it as PNG, JPEG or PDF.": ".tif .tiff .bmp .heic .heif .avif",
        "Unpack it, and attach the folder.": ".zip .tar .gz .tgz .bz2 .xz .7z .rar",
    }.items()
    for suffix in suffixes.split()
}


def format_of(name: str, start: bytes) -> Format:
    """`start` is the file's first bytes. Whatever is not known is tried as text."""
    suffix = suffix_of(name)
    if suffix == ".pdf" or start.startswith(b"%PDF-"):
        return "pdf"
    if suffix in (".docx", ".docm", ".dotx"):
        return "word"
    if tables.is_workbook(name):
        return "workbook"
    if suffix in (".png", ".jpg", ".jpeg", ".webp", ".gif"):
        return "picture"
    return "unsupported" if suffix in _SAVE_AS else "text"


def why_unsupported(name: str) -> str:
    return f"{name} can't be read, as {suffix_of(name)} files aren't supported. {_SAVE_AS[suffix_of(name)]}"
