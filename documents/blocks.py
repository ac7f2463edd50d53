"""Reads a chat message's content, in the shapes of LangChain, OpenAI and Anthropic, old and new."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..state.attachment import as_bytes
from ..state.errors import InputError
from ..state.file_names import own_name, suffix_of
from .contents import bytes_in, suffix_for, suffix_in

_TEXTS = ("text", "input_text", "output_text")
_IMAGES = ("image", "image_url", "input_image")
_FILES = ("file", "input_file", "document", "text-plain")
# Each shape has its own words for the same things, some of them one level down.
_INNER = ("metadata", "extras", "source", "file", "image_url")
_BASE64 = ("base64", "data", "file_data")
_URLS = ("url", "image_url", "file_url")
_NAMES = ("filename", "name", "title")
_MEDIA_TYPES = ("mime_type", "mimeType", "media_type")


class Image(NamedTuple):
    url: str


class File(NamedTuple):
    name: str
    content: bytes


def text_in(block: object) -> str | None:
    """None unless it is a block of text."""
    if isinstance(block, Mapping) and block.get("type") in _TEXTS:
        return _first(block, "text")
    return block if isinstance(block, str) else None


def is_attachment(block: object) -> bool:
    return isinstance(block, Mapping) and block.get("type") in (*_IMAGES, *_FILES)


def read_block(block: Mapping[str, Any]) -> Image | File:
    """Raises InputError for what is neither. Nothing is ever fetched."""
    kind = block.get("type")
    if not is_attachment(block):
        raise InputError(f"A message may hold text, images and files, but not {kind!r:.40}.")
    fields = dict(block)
    for key in _INNER:
        if isinstance(inner := block.get(key), Mapping):
            fields |= inner
    content = _first(fields, *_BASE64)
    if kind in _IMAGES:
        return Image(_as_url(content) or _first(fields, *_URLS))
    url = _first(fields, *_URLS)
    is_text = "text" in (fields.get("type"), fields.get("source_type")) or kind == "text-plain"
    if is_text and (text := _first(fields, "text") or (fields.get("type") == "text" and content)):
        return File(_name(fields, "text/plain"), as_bytes(text))
    # LangChain's older shape keeps a plain text under `url`.
    if is_text and url and not url.startswith(("data:", "http:", "https:")):
        return File(_name(fields, "text/plain"), as_bytes(url))
    url = _as_url(content) or url
    name = _name(fields, url.partition(",")[0].removeprefix("data:").partition(";")[0])
    data = bytes_in(url, f"The file {name}")
    return File(name if suffix_of(name) else name + suffix_in(data), data)


def _first(fields: Mapping[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")


def _as_url(content: str) -> str:
    return content if not content or content.startswith("data:") else f"data:*/*;base64,{content}"


def _name(fields: Mapping[str, Any], media_type: str) -> str:
    name = own_name(_first(fields, *_NAMES))
    return name if suffix_of(name) else name + suffix_for(_first(fields, *_MEDIA_TYPES) or media_type)
