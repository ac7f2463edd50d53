"""Cuts a page's lines at their wide gaps, into pieces such as a table's cells.

Asking PDFium where every word stands would cost more than the extraction itself. So a paragraph is placed by
its first and last lines, and a line by its two ends. Words are placed only in a line that is wider than its
letters explain, or is next to a line with gaps.
"""

import math
import re
from dataclasses import dataclass
from itertools import accumulate

from . import right_to_left
from .characters import HYPHEN, Box, Characters, is_raised

GAP = 0.75
"""In line heights: wider than a stretched space, and narrower than the room between columns."""

MOST_WRAPPED = 8
"""The most lines that one cell is taken to have."""

_INNER_LINES = re.compile(b"(?<=\1)(?P<inner>\1+)(?=\1)|\0*\1|\0+")
"""Searches a byte for each line, 1 where the line is full. `inner` is a paragraph's middle lines."""
_SPACES = re.compile("(  *)")
_LONGEST_SUPERSCRIPT = 8
_PROSE = 30
"""Even a narrow column of prose has lines of this many characters."""


@dataclass(slots=True)
class Piece:
    text: str
    left: float
    bottom: float
    right: float
    top: float


@dataclass(slots=True)
class _Line(Piece):
    start: int
    """The index of its first character."""
    is_level: bool
    followers: str
    """The inner lines of the paragraph that it begins, each after a line end."""


def pieces_of(characters: Characters, page: Box) -> list[Piece]:
    """In the order in which the file draws them, without the lines that lie off the page."""
    page = characters.upright(page)
    has_right_to_left = right_to_left.is_in(characters.text)
    lines = _lines(characters, page, by_paragraph=not has_right_to_left)
    if (cut := _cut_lines(characters, lines)) is None:
        lines = _lines(characters, page, by_paragraph=False)
        cut = _cut_lines(characters, lines) or {}
    pieces: list[Piece] = []
    for number, line in enumerate(lines):
        if has_right_to_left and right_to_left.is_in(line.text):
            found = right_to_left.read(characters, line.start, line.start + len(line.text), GAP)
            pieces += [Piece(text, *box) for text, box in found]
            continue
        parts = cut.get(number) or [line]
        # PDFium ends a line at a superscript, on one side of it or on both.
        goes_on = bool(pieces) and line.left > pieces[-1].left and _goes_on(pieces[-1], line)
        if goes_on or not line.is_level:
            parts[-1].text = _with_superscript_marked(characters, parts[-1].text, line.start + len(line.text))
        parts[-1].text += line.followers
        if goes_on:
            before, [first] = pieces[-1], characters.boxes([line.start])
            mark = "^" if is_raised(first, before.bottom, before.top) else ""
            is_spaced = line.left - before.right > 0.15 * (before.top - before.bottom)
            before.text += (" " if is_spaced else mark) + parts[0].text
            before.right = parts.pop(0).right
        pieces += parts
    return pieces


def _lines(characters: Characters, page: Box, by_paragraph: bool) -> list[_Line]:
    wholes = characters.text.replace(HYPHEN, f"{HYPHEN}\n").split("\n")
    usual = sorted(map(len, wholes))[len(wholes) // 2]
    may_be_prose = by_paragraph and usual > _PROSE and len(wholes) > 15
    least, most = 0.8 * usual if may_be_prose else math.inf, 1.25 * usual
    is_full = bytes([least < len(whole) < most and whole[-2] not in "0123456789" for whole in wholes])
    texts: list[str] = []
    followers: list[str] = []
    ends: list[int] = []
    start = 0
    for run in _INNER_LINES.finditer(is_full):
        first_line, end_line = run.span()
        if run.lastgroup and texts:
            inner = wholes[first_line:end_line]
            followers[-1] = "\n" + "\n".join(map(str.strip, inner))
            start += sum(map(len, inner)) + len(inner) - followers[-1].count(HYPHEN)
            continue
        for whole in wholes[first_line:end_line]:
            if text := whole.strip():
                first = start + whole.index(text[0])
                texts.append(text)
                followers.append("")
                ends += (first, first + len(text) - 1)
            start += len(whole) + (whole[-1:] != HYPHEN)
    boxes = characters.boxes(ends)
    lines = []
    page_left, page_bottom, page_right, page_top = page
    for text, rest, start, first, last in zip(
        texts, followers, ends[::2], boxes[::2], boxes[1::2], strict=True
    ):
        left, bottom, _, top = first
        if not (page_left <= left <= page_right and page_bottom <= bottom <= page_top):
            if rest:  # The paragraph may run onto the page.
                return _lines(characters, page, by_paragraph=False)
            if _is_off(page, first, last):
                continue
        rise = last[1] - bottom
        is_level = -1 < rise < 1
        # By its lower end, or else its taller one, as some fonts state no height of their own.
        if last[3] > top if is_level else rise < 0:
            bottom, top = last[1], last[3]
        lines.append(_Line(text, left, bottom, last[2], top, start, is_level, rest))
    return lines


def _is_off(page: Box, *ends: Box) -> bool:
    across, down = [x for end in ends for x in end[::2]], [y for end in ends for y in end[1::2]]
    return max(across) < page[0] or max(down) < page[1] or min(across) > page[2] or min(down) > page[3]


def _cut_lines(characters: Characters, lines: list[_Line]) -> dict[int, list[Piece]] | None:
    """The pieces of the lines that may have gaps, by number. None if a paragraph turns out to have gaps."""
    if not lines:
        return {}
    widths = [line.right - line.left for line in lines]
    spreads = [(line.right - line.left) / (len(line.text) * (line.top - line.bottom) or 1) for line in lines]
    usual, widest = sorted(spreads)[len(lines) // 2], max(widths)
    waiting = [number for number, spread in enumerate(spreads) if spread > 1.5 * usual]
    # On a page that is all a table, or whose columns are drawn line by line, no line stands out.
    in_paragraphs = [number for number, line in enumerate(lines) if line.followers]
    if in_paragraphs:
        waiting.append(max(in_paragraphs, key=widths.__getitem__))
    else:
        waiting += (spreads.index(usual), widths.index(widest))
    cut: dict[int, list[Piece]] = {}
    while waiting:
        if (number := waiting.pop()) in cut:
            continue
        cut[number] = _cut(characters, lines[number])
        if len(cut[number]) == 1:
            continue
        if lines[number].followers or lines[number - 1].followers:
            return None
        for step in (-1, 1):  # On to the next wide line, past wrapped cells and the like.
            for other in range(number + step, number + (MOST_WRAPPED + 1) * step, step):
                if not 0 <= other < len(lines) or other in cut:
                    break
                if other == number + step and not _are_close(lines[number], lines[other]):
                    break
                waiting.append(other)
                if widths[other] > 0.6 * widest:
                    break
    return cut


def _are_close(line: Piece, other: Piece) -> bool:
    return abs(line.bottom - other.bottom) < 3 * (line.top - line.bottom)


def _cut(characters: Characters, line: _Line) -> list[Piece]:
    text, start = line.text, line.start
    if " " not in text:
        return [line]
    # Where each word but the last ends, and where the next begins, by turns.
    edges = list(accumulate(map(len, _SPACES.split(text))))[:-1]
    indices = [start + edge for edge in edges]
    indices[::2] = [index - 1 for index in indices[::2]]
    boxes = characters.boxes(indices)
    gaps = [after[0] - before[2] for before, after in zip(boxes[::2], boxes[1::2], strict=True)]
    least = GAP * (line.top - line.bottom)
    if min(gaps) < least:  # In a justified line, all the spaces are wide, and those after a full stop wider.
        least = max(least, 1.95 * min(gaps))
    if max(gaps) <= least:
        return [line]
    pieces: list[Piece] = []
    begin, left = 0, line.left
    for number, gap in enumerate(gaps):
        if gap > least:
            end, right = edges[2 * number], boxes[2 * number][2]
            pieces.append(Piece(text[begin:end], left, line.bottom, right, line.top))
            begin, left = edges[2 * number + 1], right + gap
    return [*pieces, Piece(text[begin:], left, line.bottom, line.right, line.top)]


def _goes_on(before: Piece, piece: Piece) -> bool:
    height = max(before.top - before.bottom, piece.top - piece.bottom)
    overlap = min(before.top, piece.top) - max(before.bottom, piece.bottom)
    return overlap > 0.2 * height and -0.2 * height < piece.left - before.right <= GAP * height


def _with_superscript_marked(characters: Characters, text: str, end: int) -> str:
    count = min(_LONGEST_SUPERSCRIPT + 1, len(text.rpartition(" ")[2]))
    last, *before = characters.boxes(range(end - 1, end - 1 - count, -1))
    for length, (_, bottom, _, top) in enumerate(before, 1):
        if is_raised(last, bottom, top):
            return f"{text[:-length]}^{text[-length:]}"
    return text
