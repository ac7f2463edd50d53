"""Finds the JSON value that a reply ends with."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...state.long_numbers import exact_json, read_number, without_repeated_keys
from ..replies.markdown import fences, unfence
from ..replies.marks import read_answer
from .fields import depth_of

MAX_DEPTH = 40

# An object or a list that begins a line, or follows a sentence. Inside JSON, a quote stands before a colon.
_WHERE = r"^|(?<=[^\W\d][:.] )|(?<=\*\* )|(?<=\bis )|(?<=`)"
# A list of numbers must end its line, which a citation such as [1] seldom does.
_WHAT = r"""\{\s*+["'}]|\[\s*+[\[\]{"']|\[[-\d.,\s]++\]\.?$"""
_START = re.compile(f"(?:{_WHERE})(?={_WHAT})", re.MULTILINE)
_LINE_END = re.compile(r"[ .\r]*+$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n|\n```|\Z")


def read_json(reply: str) -> Any:
    """Raises ValueError with words for the model. An earlier value is no substitute for a broken last one."""
    try:
        return _sound(_find(reply))
    except RecursionError:
        raise ValueError("The JSON is nested too deeply.") from None


def after_json(reply: str) -> str:
    """The sentences that follow a reply's last JSON value, where nothing of it can be among them."""
    end = max(reply.rfind(mark) for mark in ("```", "}", '"""'))
    line, _, below = reply[end:].partition("\n")
    return below if end >= 0 and len(line.strip()) <= 3 and not below.lstrip().startswith("]") else ""


def as_json(value: Any) -> str:
    return exact_json(value, allow_nan=False)


def from_json(text: str) -> Any:
    """The value that `as_json` wrote, with all its digits."""
    return json.loads(text, parse_float=read_number)


_DECODER = json.JSONDecoder(object_pairs_hook=without_repeated_keys, parse_float=read_number, strict=False)


class _Found(NamedTuple):
    stands_apart: bool
    """A value inside a sentence is only spoken of, and counts only where there is no other."""
    place: int
    value: Any
    """The value, or the error that kept it from being read."""


def _find(reply: str) -> Any:
    with suppress(json.JSONDecodeError):
        return _DECODER.decode(unfence(reply))
    found = list(_scan(reply))
    # A fence may hold a bare number or text, or be indented.
    for fence in fences(reply):
        try:
            found.append(_Found(True, fence.end, _DECODER.decode(fence.code)))
        except json.JSONDecodeError as error:
            found += [_Found(True, fence.end, error)] * (fence.language == "json")
    if not found:
        with suppress(json.JSONDecodeError):
            return _DECODER.decode(read_answer(reply) or "")
        raise ValueError("The reply holds no JSON value.")
    last = max(found, key=lambda one: (one.stands_apart, one.place)).value
    if isinstance(last, json.JSONDecodeError):
        raise ValueError(f"The JSON is not valid: {last.msg}.")
    return last


def _scan(reply: str) -> Iterator[_Found]:
    """Each object or list that is not inside another."""
    place = 0
    while match := _START.search(reply, place):
        start = match.start()
        introduced = start == 0 or reply.endswith(("\n", ": ", ":** "), 0, start)
        try:
            value, place = _DECODER.raw_decode(reply, start)
            yield _Found(introduced and _LINE_END.match(reply, place) is not None, start, value)
        except json.JSONDecodeError as error:
            # Past the broken value, so that a part of it is not taken for the whole.
            blank = _BLANK_LINE.search(reply, max(error.pos, start + 1))
            place = blank.end() if blank else len(reply)
            yield _Found(introduced, start, error)


def _sound(value: Any) -> Any:
    if depth_of(value, MAX_DEPTH + 1) > MAX_DEPTH:
        raise RecursionError
    try:
        as_json(value).encode()
    except ValueError:
        raise ValueError("The JSON holds NaN, an infinite number or half a character.") from None
    return value
