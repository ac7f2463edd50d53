"""A file's bytes as JSON can carry them: its text, or else a data URL."""

import base64
import mimetypes
import re
from contextlib import suppress
from functools import cache

_DATA_URL = re.compile(r"data:[\w.+*/;=-]{0,200};base64,")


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


def suffix_for(media_type: str) -> str:
    """Empty for a type that says nothing of the format. It may read files, so call it in a thread."""
    return "" if media_type == "application/octet-stream" else _types().guess_extension(media_type) or ""


@cache
def _types() -> mimetypes.MimeTypes:
    """Making one reads the system's tables, which few runs need."""
    return mimetypes.MimeTypes()
