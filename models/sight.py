"""Whether a model takes images, and how many tokens its provider counts for one."""

import base64
import io
import re
from collections.abc import Sequence
from math import ceil

from langchain_core.messages import BaseMessage

from ..state.settings import Model
from .embedded.names import takes_images
from .names import label
from .providers import client_of, is_local

UNKNOWN_SIZE = (2048, 2048)
HEADER_CHARACTERS = 20_000
LEFT_OUT = "[It can't be shown to you. If the answer depends on it, say so.]"

# OpenAI's older models count tiles of 512 pixels: a base, and so much for each.
_TILES = {
    r"gpt-4o-mini": (2833, 5667),
    r"gpt-4o|gpt-4\.1(?!-mini|-nano)|gpt-4-turbo": (85, 170),
    r"gpt-5(?:\.1)?(?![.\d]|-mini|-nano)": (70, 140),
    r"\bo[13]\b": (75, 150),
}
# Its others count patches of 32 pixels, times a factor. Where its guide has changed, this is the higher one.
_PATCHES = {r"gpt-(?:4\.1|5)-nano": 2.46, r"gpt-(?:4\.1|5)-mini": 1.62, r"o4-mini": 1.72, r"gpt-": 1.2}
_GEMINI_3 = 1120


def sees(model: Model) -> bool:
    """False only where that is known. Blocks while its provider is imported."""
    if isinstance(model, str) and is_local(model):
        return takes_images(model)
    return (client_of(model).profile or {}).get("image_inputs") is not False


def billed_tokens(model: Model, url: str) -> int:
    return _tokens(label(model).lower(), url)


def window_tokens(model: Model, url: str) -> int:
    """gpt-4o-mini bills an image at 33 times the tokens that it takes in the window."""
    return _tokens(label(model).lower().replace("gpt-4o-mini", "gpt-4o"), url)


def image_urls(message: BaseMessage) -> list[str]:
    blocks = [] if isinstance(message.content, str) else message.content
    return [url for block in blocks if (url := _url_of(block)) is not None]


def without_images(messages: Sequence[BaseMessage], urls: frozenset[str]) -> list[BaseMessage]:
    """A server that takes no images may take no list of blocks either, so the words become one text."""
    kept = []
    for message in messages:
        if not urls.isdisjoint(image_urls(message)):
            blocks = [
                {"type": "text", "text": LEFT_OUT} if _url_of(one) in urls else one for one in message.content
            ]
            texts = [one["text"] for one in blocks if isinstance(one, dict) and "text" in one]
            message = message.model_copy(
                update={"content": "\n".join(texts) if len(texts) == len(blocks) else blocks}
            )
        kept.append(message)
    return kept


def _url_of(block: object) -> str | None:
    match block:
        case {"type": "image_url", "image_url": {"url": str(url)} | str(url)}:
            return url
        case {"type": "image" | "image_url"}:
            return ""
    return None


def _tokens(name: str, url: str) -> int:
    width, height = _size(url)

    def squares(side: int, scale: float = 1) -> int:
        return ceil(width * scale / side) * ceil(height * scale / side)

    for pattern, (base, each) in _TILES.items():
        if re.search(pattern, name):
            return base + each * squares(512, min(1, 2048 / max(width, height), 768 / min(width, height)))
    for pattern, factor in _PATCHES.items():
        if re.search(pattern, name):
            return ceil(factor * squares(32))
    if "gemini" in name:
        return 258 * squares(768) if re.search(r"gemini-[12]", name) else _GEMINI_3
    # Claude and most open models count patches of 28 pixels. Those that scale an image down count fewer.
    return squares(28)


def _size(url: str) -> tuple[int, int]:
    from PIL import Image

    start = url.find(",") + 1
    try:
        # An image's size stands in its first bytes.
        return Image.open(io.BytesIO(base64.b64decode(url[start : start + HEADER_CHARACTERS]))).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return UNKNOWN_SIZE
