"""Cuts long files into parts that each fit a model's window."""

from collections.abc import Iterator, Mapping
from math import ceil

from ..models.tokens import likely_tokens
from ..state.request import Span

LONGEST_PIECE = 2000
"""Characters. Parts are made of pieces, and each repeats the last piece before it, so no sentence is cut."""
PIECES_IN_A_PART = 8
"""A part has room for at least this many, even in a script where each character is a token."""
HEADING_TOKENS = 25
PAGE_TOKENS = 6
_BREAKS = ("\f", "\n\n", "\n", ". ", "。", " ")


def shown_tokens(name: str, text: str) -> int:
    """The tokens that a file takes in a prompt, with its heading."""
    return HEADING_TOKENS + likely_tokens(name) + _tokens(text)


def split(texts: Mapping[str, str], room: int) -> list[list[Span]]:
    """Parts of at most `room` tokens that cover every text. They are of like size, as they share a budget."""
    length = min(LONGEST_PIECE, room // PIECES_IN_A_PART)
    total = sum(shown_tokens(name, text) for name, text in texts.items())
    size = min(room, total // ceil(total / (room - 2 * length)) + 2 * length)
    parts: list[list[Span]] = [[]]
    used = 0
    for name, text in texts.items():
        heading = shown_tokens(name, "")
        last_start = last_tokens = 0
        for start, end in _pieces(text, length):
            tokens = _tokens(text[start:end])
            if parts[-1] and used + tokens + heading * (start == 0) > size:
                parts.append([])
                used = 0
            if start == 0 or not parts[-1]:
                parts[-1].append(Span(file=name, start=last_start, end=end))
                used += heading + last_tokens
            parts[-1][-1]["end"] = end
            used += tokens
            last_start, last_tokens = start, tokens
    return parts


def _tokens(text: str) -> int:
    return likely_tokens(text) + PAGE_TOKENS * text.count("\f")


def _pieces(text: str, length: int) -> Iterator[tuple[int, int]]:
    start = 0
    while (end := start + length) < len(text):
        places = (text.rfind(mark, start + length // 2, end) for mark in _BREAKS)
        end = next((place + 1 for place in places if place >= 0), end)
        yield start, end
        start = end
    yield start, len(text)
