"""The characters that act on a line of text instead of standing in it."""

import re

ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""Controls other than a tab or a newline, overrides of the writing direction, and surrogates."""

_BREAK = re.compile(r"[\t\n\u2028\u2029]")


def is_plain_line(text: str) -> bool:
    """Unlike `str.isprintable`, this allows no-break spaces, and the joiners that Persian and emoji need."""
    return not (ACTIVE.search(text) or _BREAK.search(text))


def plain(text: str) -> str:
    """The text with each character that a terminal would act on spelled out, as in `\\x1b`."""
    return ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))
