"""The whole reply. No ending is asked for: told to end with the answer alone, models give a summary."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ...state.steps import Doubt, Source
from ..evidence.candidates import Candidate
from ..evidence.figures import figures_in
from ..evidence.grounds import Grounds
from ..evidence.sources import MOST_QUOTES, misquoted
from ..replies.markdown import without_code
from ..replies.statement import Invitation, Statement
from ..values.numbers import plain_digits
from .form import Form, Manner

WORDS_OF_A_PASSAGE = 4
"""Fewer words in quotation marks are a name or a term, and no passage."""

OWN_WANTED = (
    "A program will look up your reply's figures and quoted passages in what you were given. If any are your "
    "own (worked out by you, known from elsewhere, or wording that you suggest), list them at the very end, "
    "one to a line, between <own> and </own>. For a translation or for fiction, write "
    "<own>all</own>. The user won't see this list."
)
_CODE_SPAN = re.compile(r"`[^`\n]*+`")
_PASSAGE = re.compile(
    r'(?<!\w)"([^"\n]++)"|\u201c([^\u201c\u201d\n]++)\u201d|\u201e([^\u201e\u201c\n]++)\u201c|«([^«»\n]++)»'
)


class Text(Form):
    name = "text"
    is_whole_reply = True

    def asides(self, manner: Manner, invited: Invitation) -> list[str]:
        return super().asides(manner, invited) + [OWN_WANTED] * invited.own

    def unfounded(self, said: Statement, grounds: Grounds, sources: Sequence[Source]) -> Iterator[Doubt]:
        prose = _CODE_SPAN.sub("`", without_code(said.answer or ""))
        own = plain_digits("\n".join(said.own))
        own_figures = {figure.written for figure in figures_in(own)}
        for written, figure in {one.written: one for one in grounds.unfounded_in(prose)}.items():
            if written not in own_figures:
                yield grounds.doubt_about(figure, written, "The answer")
        passages = dict.fromkeys(found[found.lastindex or 0] for found in _PASSAGE.finditer(prose))
        quoted = (one for one in passages if grounds.files and len(one.split()) >= WORDS_OF_A_PASSAGE)
        for passage in islice(quoted, MOST_QUOTES):
            if _opening(passage) not in _letters(own) and not grounds.has_passage(passage):
                yield misquoted(passage, passage)

    def held_against(self, chosen: Candidate, candidates: Sequence[Candidate]) -> list[Doubt]:
        doubts = super().held_against(chosen, candidates)
        # A figure that was not found needs no doubt of its own where an examiner has accounted for it.
        explained = [words for review in chosen.reviews for words in review.get("worked_out", ())]
        explained += [doubt["about"] for doubt in doubts if doubt["kind"] == "claim"]
        figures = {figure.written for words in explained for figure in figures_in(plain_digits(words))}
        return [doubt for doubt in doubts if doubt["kind"] != "value" or doubt["about"] not in figures]


def _opening(passage: str) -> str:
    """An author who lists a long passage as their own seldom repeats all of it."""
    return _letters(" ".join(plain_digits(passage).split()[: WORDS_OF_A_PASSAGE - 1]))


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())
