"""Token counts with no tokenizer: one that errs high, one that errs low, and a quick one between them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import ceil

from langchain_core.messages import BaseMessage

from ..state.settings import Model
from .beginnings import blocks_of
from .sight import billed_tokens, image_urls, window_tokens

MESSAGE_TOKENS = 8
"""For the role, and the marks around a message."""

# Tokenizers take several letters of a word at once. Anything else may be a token for each byte.
_TOKEN = re.compile(rb" ?(?:[A-Za-z][a-z]{0,2}|[!-/:-~])| {1,4}|.", re.DOTALL)
# Tokenizers first split a text into words, short numbers and runs of marks, and give each a token or more.
_PIECE = re.compile(
    r"\d{1,3}|[\u3040-\u30ff\u3400-\u9fff]{1,3}"  # Chinese and Japanese have no spaces.
    r"|[^\W\d_][^\s!-&(-@\[-`{-~]{0,15}"
    r"|[!-/:-@\[-`{-~]++(?![^\W\d_])"  # A mark may share a token with the word after it.
)
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalpha() and chr(code) != " ")


def likely_tokens(text: str) -> int:
    """Nearly four bytes of words make a token. Digits and marks seldom share one."""
    data = text.encode(errors="replace")
    in_words = len(data.translate(None, _ASCII_MARKS))
    return ceil(in_words / 3.9 + 0.75 * (len(data) - in_words))


def likely_prompt_tokens(messages: Sequence[BaseMessage], model: Model) -> int:
    images = sum(window_tokens(model, url) for each in messages for url in image_urls(each))
    return images + sum(MESSAGE_TOKENS + likely_tokens(each.text) for each in messages)


def estimate_tokens(messages: Sequence[BaseMessage], model: Model = "") -> int:
    images = sum(billed_tokens(model, url) for each in messages for url in image_urls(each))
    return images + sum(MESSAGE_TOKENS + sum(map(_block_tokens, _texts(each))) for each in messages)


def fewest_tokens(messages: Sequence[BaseMessage]) -> int:
    return sum(_PIECE.subn("", each.text)[1] for each in messages)


def text_tokens(text: str) -> int:
    return _TOKEN.subn(b"", text.encode(errors="replace"))[1]


# Standing instructions and files are blocks of their own, which come again in call after call.
_block_tokens = lru_cache(maxsize=16)(text_tokens)


def _texts(message: BaseMessage) -> Iterator[str]:
    return (block["text"] for block in blocks_of(message) if block.get("type") == "text")
