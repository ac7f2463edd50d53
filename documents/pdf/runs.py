"""Cuts characters into runs: those that are drawn one after the other, alike, and with no wide gap."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .characters import Characters
from .geometry import Boxes
from .letters import text_of
from .rules import Rules

_GAP = 0.8
"""In font sizes: wider than a space, and narrower than the room between columns."""
_SEAM = 0.34
"""Two strings that are further apart than this may be two cells of a tight table."""


class TextRun(NamedTuple):
    left: float
    right: float
    text: str
    start: int
    end: int
    """Its place among the characters."""
    baseline: float
    size: float
    reach: float
    """The widest gap that is still a space on its line."""
    after_space: bool
    """Whether a space parts it from the run that is drawn before it, where that one is alike."""
    is_struck: bool
    link: int
    """The number of the link that it is a part of, or -1."""


def runs_of(
    characters: Characters, boxes: Boxes, struck: NDArray[np.bool_], links: NDArray[np.intp], rules: Rules
) -> list[TextRun]:
    """`boxes` are those of the characters, turned level."""
    lefts, rights = boxes[:, 0], boxes[:, 2]
    baselines, sizes = _with_initials_in_line(characters, boxes)
    steps = np.diff(lefts, prepend=0) / sizes
    # Right-to-left letters have their gap on the other side.
    gaps = np.maximum(lefts - np.roll(rights, 1), np.roll(lefts, 1) - rights) / sizes
    is_new_string = characters.objects != np.roll(characters.objects, 1)
    begins_line = np.abs(np.diff(baselines, prepend=np.inf)) > 0.1 * sizes
    reaches = _reaches(characters, gaps, begins_line)
    is_unlike = begins_line | (np.abs(np.diff(characters.sizes, prepend=0)) > 0.1 * sizes)
    begins = (
        is_unlike
        | (gaps > reaches)
        | (is_new_string & ((gaps > _SEAM) | (steps < -0.3)))
        | (struck != np.roll(struck, 1))
        | (links != np.roll(links, 1))
    )
    for n in np.flatnonzero(~begins & rules.may_part(np.roll(rights, 1), lefts)):
        begins[n] = bool(rules.vertical(rights[n - 1], lefts[n], baselines[n] + 0.3 * sizes[n]))
    starts = np.flatnonzero(begins)
    ends = np.append(starts[1:], len(characters))
    spaces = np.flatnonzero(characters.after_space & ~begins)
    text = text_of(np.insert(characters.codes, spaces, ord(" ")))
    places = (edges + np.searchsorted(spaces, edges) for edges in (starts, ends))
    texts = [text[start:end] for start, end in zip(*(each.tolist() for each in places), strict=True)]
    sides = np.minimum.reduceat(lefts, starts).tolist(), np.maximum.reduceat(rights, starts).tolist()
    of_first = (baselines, sizes, reaches * sizes, characters.after_space & ~is_unlike, struck, links)
    return list(
        map(
            TextRun,
            *sides,
            texts,
            starts.tolist(),
            ends.tolist(),
            *(each[starts].tolist() for each in of_first),
        )
    )


def _with_initials_in_line(
    characters: Characters, boxes: Boxes
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The baselines and sizes. A large initial, which stands beside several lines, takes the first one's."""
    baselines, sizes = characters.baselines.copy(), characters.sizes.copy()
    for n in np.flatnonzero(sizes[:-1] > 2 * sizes[1:]):
        is_alone = n == 0 or abs(baselines[n - 1] - baselines[n]) > sizes[n + 1]
        is_beside = (
            abs(boxes[n + 1, 0] - boxes[n, 2]) < sizes[n + 1]
            and 0 < baselines[n + 1] - baselines[n] < sizes[n]
        )
        if is_alone and is_beside and chr(characters.codes[n]).isalpha():
            baselines[n], sizes[n] = baselines[n + 1], sizes[n + 1]
    return baselines, sizes


def _reaches(
    characters: Characters, gaps: NDArray[np.float64], begins_line: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """In a justified line of prose, all the spaces are wide, and those after a full stop wider."""
    starts, line = np.flatnonzero(begins_line), np.cumsum(begins_line) - 1
    is_space = characters.after_space & ~begins_line
    narrowest = np.minimum.reduceat(np.where(is_space, gaps, np.inf), starts)
    # A row of cells has digits and capitals at the starts of its words.
    is_word = is_space & (characters.codes >= ord("a"))
    words, spaces = (np.add.reduceat(each.astype(int), starts) for each in (is_word, is_space))
    is_prose = (2 * words > spaces) & (narrowest < np.where(spaces > 2, 2 * _GAP, _GAP))
    return np.where(is_prose, np.maximum(_GAP, 1.95 * narrowest), _GAP)[line]
