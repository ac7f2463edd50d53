"""Sonnets with a given rhyme scheme and three given words (Suzgun and Kalai 2024)."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ...state.errors import InputError
from ..scoring.rhymes import rhyme, syllables
from ..task import CheckableTask
from .downloads import paper_file

SHA256 = "bf46511a1f12decb1ef25f7463e3bfd23d3f2244636480fd83a23e2c03a6368d"
FEWEST_SYLLABLES, MOST_SYLLABLES = 9, 12

_SCHEME = re.compile(r"rhyme scheme ((?:[A-Z]+\b ?)+)")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_RHYME_LABEL = re.compile(r"[(\[][a-h]{1,4}[)\]]\W*$")


class Sonnets(CheckableTask):
    name = "sonnets"
    form = "text"
    template = "{input}\n\nAnswer with the sonnet alone, in lines of about ten syllables."

    def download(self) -> Path:
        return paper_file("Sonnets-Standard", SHA256)

    def validate(self, input: str, target: str) -> None:
        _scheme(input)

    def flaw(self, input: str, answer: str) -> str | None:
        scheme = _scheme(input)
        lines = _lines(answer, len(scheme))
        if len(lines) != len(scheme):
            return f"The sonnet must have {len(scheme)} lines, not {len(lines)}."
        return (
            " ".join([*_missing_words(input, lines), *_broken_rhymes(scheme, lines), *_odd_lengths(lines)])
            or None
        )


def _missing_words(input: str, lines: list[list[str]]) -> Iterator[str]:
    used = {form for line in lines for word in line for form in (word, word.removesuffix("'s"))}
    for word in re.findall(r'"([^"\s]+)"', input):
        if not used.issuperset(_WORD.findall(word.lower())):
            yield f'The word "{word}" is missing.'


def _broken_rhymes(scheme: str, lines: list[list[str]]) -> Iterator[str]:
    for letter in dict.fromkeys(scheme):
        ends = [(place + 1, line[-1]) for place, line in enumerate(lines) if scheme[place] == letter]
        for (first, word), (second, other) in pairwise(ends):
            if not rhyme(word, other):
                yield f"Lines {first} and {second} must rhyme, but end in {word} and {other}."


def _odd_lengths(lines: list[list[str]]) -> Iterator[str]:
    for number, line in enumerate(lines, start=1):
        counts = [syllables(word) for word in line]
        if sum(map(max, counts)) < FEWEST_SYLLABLES or sum(map(min, counts)) > MOST_SYLLABLES:
            yield f"Line {number} must have about ten syllables, not {sum(map(min, counts))}."


def _scheme(input: str) -> str:
    if found := _SCHEME.search(input):
        return found[1].replace(" ", "")
    raise InputError("the input names no rhyme scheme, as in: rhyme scheme ABAB CDCD EFEF GG.")


def _lines(poem: str, wanted: int) -> list[list[str]]:
    """The words of each line, without a title or labels such as (A)."""
    poem = poem.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").strip()
    lines = [words for line in poem.splitlines() if (words := _WORD.findall(_RHYME_LABEL.sub("", line)))]
    first_stands_apart = "".join(poem.splitlines()[1:2]).strip() == ""
    return lines[1:] if len(lines) == wanted + 1 and first_stands_apart else lines


TASKS = [Sonnets()]
