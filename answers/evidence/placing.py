"""Finds the passage of an answer that each doubt is about, so that a reader sees the two together."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ...state.result import Result
from ...state.steps import Doubt
from ..replies.markdown import without_code
from ..values.numbers import plain_digits
from .figures import figures_in
from .passages import passages_of

REACH = 120
"""The most characters of a sentence that are shown on each side of a figure."""


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Mark(NamedTuple):
    """A stretch of the answer, and what is held against it."""

    span: Span
    doubts: list[Doubt]


def place_doubts(result: Result, doubts: Sequence[Doubt]) -> tuple[list[Mark], list[Doubt]]:
    """The marks, in the answer's order and apart from each other, and the doubts that have no passage."""
    return _Text(result).place(doubts)


def doubts_in_context(result: Result, doubts: Sequence[Doubt]) -> list[str]:
    """For a reader who sees no marks. A doubt about a bare figure follows the words around that figure.

    Other doubts quote their own passage, so those words stop short of it, and no passage is told twice.
    """
    text = _Text(result)
    marks, unplaced = text.place(doubts)
    quoting = [mark for mark in marks if any(doubt["kind"] != "value" for doubt in mark.doubts)]
    quoted = [mark.span for mark in quoting]
    bare = [Mark(text.around(span, quoted), held) for span, held in marks if span not in quoted]
    lines = []
    for span, held in sorted([*quoting, *_merged(bare)], key=lambda mark: mark.span):
        told = [doubt["text"] for doubt in sorted(held, key=lambda doubt: doubt["kind"] == "value")]
        adds_nothing = span in quoted or text.words_in(span) in (text.whole.strip(), held[0]["about"])
        lines += told if adds_nothing else [" ".join([f'In "{text.excerpt(span)}":', *told])]
    return [*lines, *(doubt["text"] for doubt in unplaced)]


class _Text:
    def __init__(self, result: Result) -> None:
        # With a schema, a doubt is about a field's path, and not a passage.
        self.whole = (result["answer"] or "") if result.get("data") is None else ""

    def place(self, doubts: Sequence[Doubt]) -> tuple[list[Mark], list[Doubt]]:
        spans = [self._span_of(doubt) for doubt in doubts]
        marks = [Mark(span, [doubt]) for span, doubt in zip(spans, doubts, strict=True) if span]
        return _merged(marks), [doubt for span, doubt in zip(spans, doubts, strict=True) if not span]

    def around(self, figure: Span, avoided: Sequence[Span]) -> Span:
        start, end = next(one for one in self._sentences if one.overlaps(figure))
        if figure.start - start > REACH:
            start = self.whole.find(" ", figure.start - REACH, figure.start) + 1 or figure.start - REACH
        if end - figure.end > REACH:
            space = self.whole.rfind(" ", figure.end, figure.end + REACH)
            end = space if space >= 0 else figure.end + REACH
        return Span(
            max([start, *(span.end for span in avoided if span.end <= figure.start)]),
            min([end, *(span.start for span in avoided if span.start >= figure.end)]),
        )

    def words_in(self, span: Span) -> str:
        return self.whole[span.start : span.end].strip()

    def excerpt(self, span: Span) -> str:
        """On one line, with dots where its sentence goes on."""
        starts, ends = zip(*self._sentences, strict=True)
        words = " ".join(self.words_in(span).split())
        return "… " * (span.start not in starts) + words + " …" * (span.end not in ends)

    def _span_of(self, doubt: Doubt) -> Span | None:
        about = doubt["about"]
        if about and doubt["kind"] == "value":
            return self._figure(about)
        if not (about and doubt["kind"] in ("claim", "quote") and about in self.whole):
            return None
        as_whole_words = re.search(rf"(?<!\w){re.escape(about)}(?!\w)", self.whole)
        start = as_whole_words.start() if as_whole_words else self.whole.index(about)
        return Span(start, start + len(about))

    def _figure(self, written: str) -> Span | None:
        """As a whole figure outside code: not as 5 is in 950. One in other digits stands for its sentence."""
        for sentence, (words, evened) in self._sentences.items():
            if written in evened and any(figure.written == written for figure in figures_in(evened)):
                starts = (sentence.start + one.start for one in figures_in(words) if one.written == written)
                return next((Span(start, start + len(written)) for start in starts), sentence)
        return None

    @cached_property
    def _sentences(self) -> dict[Span, tuple[str, str]]:
        """Each one's words outside code: as they stand, and as a doubt spells their figures."""
        prose, sentences, end = without_code(self.whole), {}, 0
        for passage in passages_of(self.whole):
            start = self.whole.index(passage, end)
            end = start + len(passage)
            sentences[Span(start, end)] = prose[start:end], plain_digits(prose[start:end])
        return sentences


def _merged(marks: Sequence[Mark]) -> list[Mark]:
    merged: list[Mark] = []
    for span, doubts in sorted(marks, key=lambda mark: mark.span):
        if merged and merged[-1].span.overlaps(span):
            last = merged.pop()
            span, doubts = Span(last.span.start, max(last.span.end, span.end)), [*last.doubts, *doubts]
        merged.append(Mark(span, doubts))
    return merged
