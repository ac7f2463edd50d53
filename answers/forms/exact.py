"""A short value: a number, a name, a choice or a list."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...state.attachment import Attachment
from ...state.steps import Doubt, Source
from ..evidence.comparer import Comparer
from ..evidence.figure_index import FigureIndex
from ..evidence.figures import figures_in
from ..evidence.grounds import Grounds
from ..replies.marks import YOUR_ANSWER, after_final_block, final_block, read_answer
from ..replies.statement import Invitation, Statement
from ..values.equality import compare
from ..values.numbers import plain_digits
from .form import Form, Manner

ENDING = f"End your reply with the answer alone, whole, in exactly this form:\n\n{final_block(YOUR_ANSWER)}"
NO_REASON = "It can't be told from what was given."

_CANNOT_TELL_WANTED = (
    "If the question has no answer, or you can't tell it from what you have and know, give as the answer "
    "UNKNOWN: and one sentence that says why."
)
_PROGRAM_CANNOT_TELL = (
    "If it can't be worked out from what you have, set `ans` to 'UNKNOWN: ' and the reason."
)
_CANNOT_TELL = re.compile(
    r"[*_]{0,2}UNKNOWN[*_]{0,2}(?:\.?| ?[-:.,;—][*_]{0,2}\s++(.+)| \((.+)\)\.?)", re.I | re.S
)


class Exact(Form):
    name = "exact"
    voted_on = True
    is_short = True

    def suits_programs(self, files: Mapping[str, Attachment]) -> bool:
        return True

    def instruction(self, manner: Manner, invited: Invitation) -> str:
        if manner == "program":
            return _PROGRAM_CANNOT_TELL * invited.cannot_tell
        return "" if manner == "conducted" else ENDING

    def asides(self, manner: Manner, invited: Invitation) -> list[str]:
        return super().asides(manner, invited) + [_CANNOT_TELL_WANTED] * (
            invited.cannot_tell and manner != "program"
        )

    def read(self, said: Statement, invited: Invitation) -> Statement:
        if (answer := read_answer(said.text)) is None:
            return said
        return self.read_marked(
            said.remarking(after_final_block(said.text) * invited.remarks), answer, invited
        )

    def read_marked(self, said: Statement, marked: str, invited: Invitation) -> Statement:
        if invited.cannot_tell and (unknown := _CANNOT_TELL.fullmatch(marked.strip())):
            # A file may itself give "Unknown" as the value.
            is_quoted = any("unknown" in quote.words.casefold() for quote in said.quotes or ())
            if (reason := unknown[1] or unknown[2]) or not is_quoted:
                return replace(said, cannot_tell=reason or NO_REASON)
        return said.answering(marked, invited)

    def read_result(self, result: str, invited: Invitation) -> Statement:
        # A table's commonest value may well be "Unknown".
        if result.startswith("UNKNOWN:"):
            return self.read_marked(Statement(result), result, invited)
        return Statement(result, result)

    def unfounded(self, said: Statement, grounds: Grounds, sources: Sequence[Source]) -> Iterator[Doubt]:
        """It may be worked out, so only a miscopied code shows, or the only figure of its quotes."""
        quotes = [source["quote"] for source in sources]
        quoted = {figure.written for quote in quotes for figure in figures_in(plain_digits(quote))}
        for figure in figures_in(plain_digits(said.answer or "")):
            copied_from = (
                grounds.figures if figure.is_code else FigureIndex(quotes if len(quoted) == 1 else ())
            )
            if copied_from.look_alike(figure) and not grounds.figures.has(figure):
                yield grounds.doubt_about(figure, figure.written, "The answer")

    def same(self, first: str, second: str, comparer: Comparer, *, computed: bool = False) -> bool:
        return comparer.same(first, second, compare(first, second, comparer.question, computed=computed))
