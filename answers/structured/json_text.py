"""Finds the JSON value that a reply ends with."""

import json
import re
from contextlib import suppress
from typing import Any

from ..markdown import fences, unfence
from ..reading import read_answer
from .fields import depth_of

MAX_DEPTH = 40

# An object or a list that begins a line, or follows a sentence. Inside JSON, a quote stands before a colon.
_WHERE = r"^|(?<=[^\W\d][:.] )|(?<=\*\* )|(?<=\bis )|(?<=`)"
# A list of numbers must end its line, which a citation such as [1] seldom does.
_WHAT = r"""\{\s*+["'}]|\[\s*+[\[\]{"']|\[[-\d.,\s]++\]\.?$"""
_START = re.compile(f"(?:{_WHERE})(?={_WHAT})", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n|\n```|\Z")


def read_json(reply: str) -> Any:
    """Raises ValueError with words for the model. An earlier value is no substitute for a broken last one."""
    try:
        return _sound(_find(reply))
    except RecursionError:
        raise ValueError("The JSON is nested too deeply.") from None


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("An object has the same key twice.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


def _find(reply: str) -> Any:
    with suppress(json.JSONDecodeError):
        return _DECODER.decode(unfence(reply))
    # A block or a fence that ends the reply may hold a bare number or text, or be indented.
    last = fences(reply)[-1:]
    closing = [
        fence.code for fence in last if not _START.search(reply, fence.end) and fence.language in ("json", "")
    ]
    scanned = _scan(reply)
    for marked in filter(None, closing):
        with suppress(json.JSONDecodeError):
            return _DECODER.decode(marked)
    if isinstance(scanned, json.JSONDecodeError):
        raise ValueError(f"The JSON is not valid: {scanned.msg}.")
    if scanned is not None:
        return scanned
    with suppress(json.JSONDecodeError):
        return _DECODER.decode(read_answer(reply) or "")
    raise ValueError("The reply holds no JSON value.")


def _scan(reply: str) -> Any:
    """The last object or list, or the error in it. None if there is none."""
    found, place = None, 0
    while start := _START.search(reply, place):
        try:
            found, place = _DECODER.raw_decode(reply, start.start())
        except json.JSONDecodeError as error:
            # Past the broken value, so that a part of it is not taken for the whole.
            blank = _BLANK_LINE.search(reply, max(error.pos, start.start() + 1))
            found, place = error, blank.end() if blank else len(reply)
    return found


def _sound(value: Any) -> Any:
    if depth_of(value, MAX_DEPTH + 1) > MAX_DEPTH:
        raise RecursionError
    try:
        as_json(value).encode()
    except ValueError:
        raise ValueError("The JSON holds NaN, an infinite number or half a character.") from None
    return value
