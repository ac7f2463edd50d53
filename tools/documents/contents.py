"""A file's bytes as JSON can carry them: its text, or else a data URL."""

import base64
import binascii
import mimetypes
import re
from contextlib import suppress

_DATA_URL = re.compile(r"data:[\w.+*/;=-]{0,200};base64,")
_TYPES = mimetypes.MimeTypes()


def packed(name: str, data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := data.decode()) and not _DATA_URL.match(text):
            return text
    kind = _TYPES.guess_type(f"./{name}")[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def unpacked(content: str) -> str | bytes:
    """The bytes of a data URL. Any other text is itself the content."""
    if header := _DATA_URL.match(content):
        with suppress(binascii.Error, ValueError):
            return base64.b64decode(content[header.end() :], validate=True)
    return content
