"""Asks for a reply's token probabilities, and keeps only one for each value of its JSON object."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from math import exp
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage

LONGEST_VALUE = 16
"""Tokens. The probability of a longer value is that of its wording."""
DIGITS = 9

_PARTS = re.compile(rb'"(?:[^"\\]|\\.)*+"|[][{}:,]|[^][{}:,"\s]++', re.DOTALL)


def can_give_probabilities(chat: BaseChatModel) -> bool:
    """OpenAI's protocol and Ollama's have them. What the client's owner set stays."""
    return "logprobs" in type(chat).model_fields and getattr(chat, "logprobs", None) is None


def speaks_of_probabilities(reason: str) -> bool:
    return re.search(r"log[_ ]?prob", reason, re.IGNORECASE) is not None


def read_probabilities(message: AIMessage) -> dict[str, float]:
    """By path, such as `address.city`, for the values outside lists. Empty if anything is amiss."""
    with suppress(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        given: Any = message.response_metadata["logprobs"]
        tokens = given["content"] if isinstance(given, dict) else given
        # A token may hold half a character, which only its bytes show.
        pieces = [bytes(one.get("bytes") or one["token"].encode()) for one in tokens]
        ends, text = list(accumulate(map(len, pieces))), message.text
        json.loads(written := text[text.index("{") : text.rindex("}") + 1])
        offset = b"".join(pieces).rindex(written.encode())  # The model's thinking may come first.
        probabilities = {}
        for path, start, end in _values(written.encode()):
            own = tokens[bisect_right(ends, offset + start) : bisect_left(ends, offset + end) + 1]
            if len(own) <= LONGEST_VALUE and (total := sum(one["logprob"] for one in own)) <= 0:
                probabilities[path] = round(exp(total), DIGITS)
        return probabilities
    return {}


def _values(written: bytes) -> Iterator[tuple[str, int, int]]:
    """The path and span of each plain value of a valid object. A text's span leaves out its quotes."""
    keys: list[str | None] = []  # None stands for a list.
    before = b""
    for found in _PARTS.finditer(written):
        if (part := found[0]) in (b"{", b"["):
            keys.append("" if part == b"{" else None)
        elif part in (b"}", b"]"):
            keys.pop()
        elif None not in keys and before == b":":
            inset = part.startswith(b'"') and len(part) > 2
            yield ".".join(filter(None, keys)), found.start() + inset, found.end() - inset
        elif None not in keys and part.startswith(b'"'):
            keys[-1] = json.loads(part)
        before = part
