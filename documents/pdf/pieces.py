"""Joins the runs that stand next to each other into pieces, such as a line of a column or a table's cell."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median

from ..markings import linked, struck
from . import right_to_left
from .rules import Rules
from .runs import TextRun

_SPACE = 0.15
"""In font sizes: the narrowest gap that parts two words."""
_ONE_TERM = re.compile(r"\W?[\w.,]+\W?")

Glyphs = Callable[[TextRun], list[right_to_left.Glyph]]


@dataclass(slots=True, eq=False)
class Piece:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int
    """How many pieces are drawn before it."""
    parts: list["Piece"] = field(default_factory=list)
    """The strings that make it up, where they may be cells that nearly touch."""

    @property
    def level(self) -> float:
        """A height that letters of unlike sizes nearly share, whether their feet or middles are in line."""
        return self.baseline + 0.15 * self.size

    def overlaps(self, other: "Piece") -> bool:
        """Whether one stands over the other."""
        return self.left < other.right and other.left < self.right


def pieces_of(runs: list[TextRun], rules: Rules, addresses: list[str], glyphs: Glyphs) -> list[Piece]:
    def piece_of(line: list[TextRun], order: int) -> Piece:
        main = _main(line)
        text = _text(line, main, addresses, glyphs)
        return Piece(text, line[0].left, max(run.right for run in line), main.baseline, main.size, order)

    pieces = []
    for order, line in enumerate(sorted(_lines(runs, rules), key=lambda line: line[0].start)):
        pieces.append(piece := piece_of(line, order))
        if 1 < len(line) < 4 and all(map(_are_spaced, line, line[1:])):
            piece.parts = [piece_of([run], order) for run in line]
    return pieces


def _lines(runs: list[TextRun], rules: Rules) -> list[list[TextRun]]:
    """Goes across the page from the left, and gives each run to a line that ends just before it."""
    lines: list[list[TextRun]] = []
    step = median(run.size for run in runs)
    at_height: defaultdict[int, list[list[TextRun]]] = defaultdict(list)
    for run in sorted(runs):
        height = round(run.baseline / step)
        near = [line for n in (height, height - 1, height + 1) for line in at_height[n][-3:]]
        if fitting := [line for line in near if _goes_on(line[-1], run, rules)]:
            line = min(fitting, key=lambda line: abs(line[-1].baseline - run.baseline))
            line.append(run)
        else:
            lines.append(line := [run])
        if not at_height[height] or at_height[height][-1] is not line:
            at_height[height].append(line)
    return lines


def _goes_on(before: TextRun, run: TextRun, rules: Rules) -> bool:
    gap = run.left - before.right
    if gap > before.reach or gap > run.reach:
        return False
    small, large = sorted([before.size, run.size])
    rise = abs(run.baseline - before.baseline)
    if gap < -0.7 * large or rise > 0.6 * large:
        return False
    # A line of another block, or a watermark, may pass close by.
    if (small < 0.45 * large or (rise > 0.3 * large and gap > 0.4 * large)) and before.end != run.start:
        return False
    return not rules.vertical(before.right - 0.5, run.left + 0.5, run.baseline + 0.3 * small)


def _are_spaced(before: TextRun, run: TextRun) -> bool:
    if run.after_space and before.end == run.start:
        return True
    return run.left - before.right > _SPACE * max(before.size, run.size)


def _main(line: list[TextRun]) -> TextRun:
    """The run whose baseline is the line's."""
    largest = max(run.size for run in line)
    return min((run for run in line if run.size > 0.9 * largest), key=lambda run: run.baseline)


def _text(line: list[TextRun], main: TextRun, addresses: list[str], glyphs: Glyphs) -> str:
    if len(line) == 1 and not main.is_struck and main.link < 0 and not right_to_left.is_in(main.text):
        return main.text
    parts: list[str] = []
    before = None
    for (is_struck, link), group in groupby(line, lambda run: (run.is_struck, run.link)):
        runs = list(group)
        if any(right_to_left.is_in(run.text) for run in runs):
            words = right_to_left.read([glyph for run in runs for glyph in glyphs(run)], main.size)
        else:
            words = _with_scripts(runs, main, before)
        words = linked(words, addresses[link]) if link >= 0 else words
        parts += [" "] if before and _are_spaced(before, runs[0]) else []
        parts.append(struck(words) if is_struck else words)
        before = runs[-1]
    if len(parts) > 1 and right_to_left.prevails("".join(run.text for run in line)):
        parts.reverse()
    return "".join(parts)


def _with_scripts(runs: list[TextRun], main: TextRun, before: TextRun | None) -> str:
    """Otherwise 10 to the 6th would read 106, and 450 with a footnote 4501."""
    text, was_marked = "", False
    for rise, group in groupby(runs, lambda run: _rise(run, main)):
        first, *rest = alike = list(group)
        words = first.text + "".join(
            " " * _are_spaced(a, b) + b.text for a, b in zip(alike, rest, strict=False)
        )
        is_spaced = before is not None and _are_spaced(before, first)
        if text and (is_spaced or (was_marked and words[0].isalnum())):
            text += " "
        was_marked = rise > 0 and before is not None and not is_spaced and any(map(str.isalnum, words))
        if was_marked:
            words = f"^{words}" if _ONE_TERM.fullmatch(words) else f"^({words})"
        elif rise < 0 and text[-1:].isdigit():
            words = f"_{words}"
        was_marked |= rise > 0 and words[-1].isdigit()
        text, before = text + words, alike[-1]
    return text


def _rise(run: TextRun, main: TextRun) -> int:
    """1 for a superscript, -1 for a subscript, and else 0."""
    rise, is_small = (run.baseline - main.baseline) / main.size, run.size < 0.9 * main.size
    return 1 if rise > (0.15 if is_small else 0.28) else -1 if is_small and rise < -0.08 else 0
