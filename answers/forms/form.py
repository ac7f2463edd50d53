"""What every kind of answer can do. Code outside `answers` asks a form to act, and never which it is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from ...state.attachment import Attachment
from ...state.request import FormName, Request
from ...state.steps import Doubt, Source
from ..evidence.candidates import Candidate, shared_doubts
from ..evidence.comparer import Comparer
from ..evidence.grounds import Grounds
from ..evidence.sources import has_document
from ..evidence.wording import brief
from ..replies.certainty import CERTAINTY_WANTED
from ..replies.statement import QUOTES_WANTED, REMARKS_WANTED, Certainty, Invitation, Statement

Manner = Literal["reasoned", "direct", "program", "conducted", "written"]
"""How the answer is given: after reasoning, alone, by a program, by the conductor, or by `auto`'s writer."""

_FILES_UNNEEDED = (
    "If the answer does not depend on what the files contain, write <own>all</own> below your program."
)


class Form:
    """The defaults are those of a whole reply, of which no two good ones are the same."""

    name: FormName
    """As the plan's step records it."""
    voted_on = False
    """Whether two good answers should be the same, so that attempts can agree or disagree."""
    is_short = False
    """Whether it is one bare value, which may also be unknown."""
    is_validated = False
    """Whether a reply can be invalid, and then goes back to its author."""
    rests_on_files = True
    """Whether it can be held to what the files say."""
    is_whole_reply = False
    is_tested = False
    """Whether it can be parsed, run and tested."""
    certainty: Certainty = "whole"
    """Whether `auto`'s attempts say how sure they are of the whole answer, or also of each field."""
    runs_programs = True
    """False where a program is itself the answer."""

    def suits_programs(self, files: Mapping[str, Attachment]) -> bool:
        """Whether a program is among the usual ways to find it.

        A label or a field is found by reading, unless there is a table to work on.
        """
        return self.is_validated and any(file["kind"] == "table" for file in files.values())

    def invitation(self, request: Request, *, is_auto: bool, calculated: bool = False) -> Invitation:
        """The papers' strategies keep their prompts, unless there is a document to quote."""
        quotes = self.rests_on_files and has_document(request["files"])
        remarks = is_auto and self.voted_on
        return Invitation(
            remarks=remarks,
            # Those who give a check expect an answer that passed it, or none.
            cannot_tell=remarks and self.is_short and not request["checked"],
            quotes=quotes,
            own=quotes or (self.rests_on_files and is_auto and (calculated or bool(request["files"]))),
            certainty=self.certainty if remarks else None,
        )

    def shape(self) -> str:
        """What a valid answer is, in words. It stands with the standing instructions, where it is cached."""
        return ""

    def instruction(self, manner: Manner, invited: Invitation) -> str:
        """How to give the answer."""
        return ""

    def asides(self, manner: Manner, invited: Invitation) -> list[str]:
        """How to say what is invited beside it."""
        if manner == "program":
            return [QUOTES_WANTED] * invited.quotes + [_FILES_UNNEEDED] * (invited.own and invited.remarks)
        return (
            [QUOTES_WANTED] * invited.quotes
            + [REMARKS_WANTED] * invited.remarks
            + [CERTAINTY_WANTED] * (invited.certainty == "whole")
        )

    def response_schema(self, invited: Invitation) -> str | None:
        """What a provider can hold a direct reply to."""
        return None

    def has_short_replies(self) -> bool:
        """Whether a direct reply is a few tokens, whose probabilities are then worth asking for."""
        return False

    def read(self, said: Statement, invited: Invitation) -> Statement:
        """The statement with its answer. It may block if the form is validated."""
        return self.read_marked(said, said.text, invited)

    def read_marked(self, said: Statement, marked: str, invited: Invitation) -> Statement:
        """The same, from the text that a conductor has marked as final."""
        return said.answering(marked.strip() or None, invited)

    def read_result(self, result: str, invited: Invitation) -> Statement:
        """The same, from what a program gave."""
        return Statement(result, result)

    def read_draft(self, draft: str) -> Statement:
        """The same, from an answer that the user brought. Nothing was invited of its author."""
        return self.read_marked(Statement(draft), draft, Invitation())

    def unfounded(self, said: Statement, grounds: Grounds, sources: Sequence[Source]) -> Iterator[Doubt]:
        """What the answer takes from the files or a program, and they don't have. It costs no call."""
        return iter(())

    def is_a_rewrite(self, later: Candidate, first: Candidate) -> bool:
        """Whether a writer who was told of a fault gave the whole answer again."""
        return True

    def same(self, first: str, second: str, comparer: Comparer, *, computed: bool = False) -> bool:
        return first == second

    def ranked(self, found: list[Candidate], comparer: Comparer, passing: set[str] | None) -> list[Candidate]:
        """`found` are several, in the order of their votes. `passing` is None where there is no check."""
        return found

    def held_against(self, chosen: Candidate, candidates: Sequence[Candidate]) -> list[Doubt]:
        rivals = [one for one in candidates if one is not chosen] if self.voted_on else []
        reviewed = (doubt for review in chosen.reviews for doubt in review.get("doubts", ()))
        return [*shared_doubts(chosen.support), *reviewed, *(_rival(one, chosen) for one in rivals)]

    def sources(
        self, chosen: Candidate, quoted: list[Source], own: Sequence[str], files: Mapping[str, Attachment]
    ) -> list[Source]:
        """Its authors' quotes, and those that code can add. `own` is what they worked out."""
        return quoted

    def shared_fields(self, chosen: Candidate, other: Candidate) -> dict[str, bool]:
        """For each field's path, whether the other has the same value. Empty where there are no fields."""
        return {}

    def returned(self, chosen: Candidate | None, doubts: Sequence[Doubt]) -> dict[str, Any]:
        """The keys that this form adds to a result."""
        return {}


def _rival(rival: Candidate, chosen: Candidate) -> Doubt:
    who = "Another attempt" if rival.votes == 1 else f"{rival.votes} other attempts"
    tables = {vote.step.get("tables") for vote in (*rival.support, *chosen.support)} - {None}
    what = f"{brief(rival.answer)}{', and wrote a different table' * (len(tables) > 1)}"
    return Doubt(kind="rival", about="", text=f"{who} gave {what.removesuffix('.')}.")
