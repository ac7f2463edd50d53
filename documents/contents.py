"""A file's bytes as JSON can carry them, and the suffix that they call for where they come with no name."""

import base64
import io
import mimetypes
import re
import zipfile
from contextlib import suppress
from functools import cache

from ..state.errors import InputError

_DATA_URL = re.compile(r"data:[\w.+*/;=-]{0,200};base64,")
_PAGE = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<!--.{0,999}?-->\s*+)?<(?:!doctype html|html)[\s>]", re.I | re.S
)
_HEADERS = re.compile(rb"(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+)++")
_OFFICE = "application/vnd.openxmlformats-officedocument"
# Python's own table lacks these.
_SUFFIXES = {
    "application/octet-stream": "",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    "application/vnd.ms-excel.sheet.macroenabled.12": ".xlsm",
    "application/vnd.ms-excel.sheet.binary.macroenabled.12": ".xlsb",
    "application/vnd.oasis.opendocument.spreadsheet": ".ods",
    "application/vnd.apache.parquet": ".parquet",
    "application/x-mimearchive": ".mhtml",
    "multipart/related": ".mhtml",
    "image/webp": ".webp",
}
_MAIN_PARTS = {
    "word/document.xml": ".docx",
    "xl/workbook.xml": ".xlsx",
    "xl/workbook.bin": ".xlsb",
    "ppt/presentation.xml": ".pptx",
}


def packed(name: str, data: bytes) -> str:
    """The first call for a binary file reads the system's tables, so make it in a thread."""
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := data.decode()) and not _DATA_URL.match(text):
            return text
    kind = _types().guess_type(f"./{name}")[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def unpacked(content: str) -> str | bytes:
    """The bytes of a data URL. Any other text is itself the content."""
    if header := _DATA_URL.match(content):
        with suppress(ValueError):
            return base64.b64decode(content[header.end() :], validate=True)
    return content


def bytes_in(url: str, name: str) -> bytes:
    """Of what must be a data URL. No other kind of URL is ever fetched."""
    header, _, payload = url.partition(",")
    if not (header.startswith("data:") and header.endswith(";base64")):
        raise InputError(f"{name} must be a data URL (data:TYPE;base64,…), not a link, a path or an id.")
    payload = "".join(payload.split())
    if payload.endswith("="):  # Some programs add more padding than is needed, to be safe.
        payload = (digits := payload.rstrip("=")) + "=" * (-len(digits) % 4)
    try:
        return base64.b64decode(payload, validate=True)
    except ValueError:
        raise InputError(f"{name} is not valid base64. Encode it again.") from None


def suffix_for(media_type: str) -> str:
    """Empty for a type that says nothing of the format. It may read files, so call it in a thread."""
    return _SUFFIXES.get(media_type.lower(), _types().guess_extension(media_type) or "")


def suffix_in(data: bytes) -> str:
    """The suffix of the format that the bytes plainly have. It is empty for ordinary text."""
    import filetype

    if data.startswith(b"PK"):
        with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):
            if parts := _MAIN_PARTS.keys() & zipfile.ZipFile(io.BytesIO(data)).namelist():
                return _MAIN_PARTS[min(parts)]
    suffix = filetype.guess_extension(data) if data else None
    # A text may begin as a binary format does: `BMI,age` as a bitmap. A PDF alone may be all text.
    if suffix == "pdf" or b"\0" in data:
        if data.startswith(b"PAR1"):
            return ".parquet"
        if data.startswith(b"\xd0\xcf\x11\xe0") and "Workbook\0".encode("utf-16-le") in data:
            return ".xls"
        return f".{suffix}" if suffix else ""
    headers = b"\n" + found[0].lower() if (found := _HEADERS.match(data)) else b""
    if b"\nfrom:" in headers and (b"\nmime-version:" in headers or b"\nmessage-id:" in headers):
        return ".mhtml" if b"\nsnapshot-content-location:" in headers else ".eml"
    return ".html" if _PAGE.match(data) else ""


@cache
def _types() -> mimetypes.MimeTypes:
    """Making one reads the system's tables, which few runs need."""
    return mimetypes.MimeTypes()
