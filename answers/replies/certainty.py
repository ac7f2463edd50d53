"""Reads what a reply says of its own certainty."""

import re

from .blocks import find_blocks
from .markdown import fences
from .marks import is_final_label

CERTAINTY_WANTED = (
    "Before the answer, give the chance that it is right, from 0 to 1, between <certainty> and </certainty>."
)
HIGHEST_MARK = 10
"""A bare figure above 1 and up to this may be out of 5, 10 or 100. A higher one is a percentage."""

_FIGURE = r"(?:\d{1,3}(?:[.,]\d{1,20})?|\.\d{1,20})(?: ?%)?"
_ALONE = re.compile(rf"[\s*`]*+({_FIGURE})[\s*`]*+")
# Models also leave the tag open, or write a labelled line in its place.
_STATED = re.compile(
    rf"[ \t]?<certainty>(?:(?P<closed>[^<]{{0,300}}+)</certainty>|\s{{0,9}}+(?P<open>{_FIGURE})?)"
    rf"|^[*_]{{0,2}}certainty[*_:]{{1,5}} ?(?P<line>{_FIGURE})[*_ .\r]{{0,4}}$",
    re.IGNORECASE | re.MULTILINE,
)


def read_certainty(stated: object) -> float | None:
    """From 0 to 1, or None for whatever is not plainly such a figure or a percentage."""
    is_percentage = False
    if isinstance(stated, str) and (found := _ALONE.fullmatch(stated)):
        stated, is_percentage = float(found[1].rstrip(" %").replace(",", ".")), "%" in found[1]
    if isinstance(stated, bool) or not isinstance(stated, int | float) or not 0 <= stated <= 100:
        return None
    if is_percentage or stated > HIGHEST_MARK:
        return round(stated / 100, 4)
    return round(float(stated), 4) if stated <= 1 else None


def without_certainty(reply: str) -> tuple[str, float | None]:
    """The reply less all that states one, and the last one."""
    if not (found := list(_STATED.finditer(reply))):
        return reply, None
    code = [range(one.start, one.end) for one in fences(reply)]
    answers = [range(one.start, one.end) for one in find_blocks(reply, is_final_label)[0]]
    parts, start, certainty = [], 0, None
    for one in found:
        if not any(one.start() in span for span in (code + answers if one["line"] else code)):
            parts.append(reply[start : one.start()])
            start, certainty = one.end(), read_certainty(one["closed"] or one["open"] or one["line"])
    return "".join([*parts, reply[start:]]).strip(), certainty
