"""Exactly one of the user's choices."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..replies.marks import YOUR_ANSWER, after_final_block, final_block, read_answer
from ..replies.statement import Invitation, Statement
from ..structured.choices import read_choice, spelt_choice
from ..structured.json_text import as_json
from . import envelope
from .form import Form, Manner

_ENDINGS: dict[Manner, str] = {
    "reasoned": f"End your reply with your choice alone, in this form:\n\n{final_block(YOUR_ANSWER)}",
    "direct": "Reply with your choice alone.",
    "program": "Set `ans` to your choice.",
}


class Choices(Form):
    name = "exact"
    voted_on = True
    is_validated = True

    def __init__(self, choices: Sequence[str]) -> None:
        self.choices = choices

    def shape(self) -> str:
        return "\n".join(["The answer is exactly one of these choices:", *(f"- {c}" for c in self.choices)])

    def instruction(self, manner: Manner, invited: Invitation) -> str:
        if manner == "direct" and invited.remarks:
            return f"Reply with {envelope.in_words(_in_envelope(invited))}"
        return _ENDINGS.get(manner, "")

    def asides(self, manner: Manner, invited: Invitation) -> list[str]:
        return [] if manner == "direct" else super().asides(manner, invited)

    def response_schema(self, invited: Invitation) -> str:
        # Providers take only an object.
        return as_json(envelope.around({"type": "string", "enum": [*self.choices]}, _in_envelope(invited)))

    def has_short_replies(self) -> bool:
        return True

    def read_marked(self, said: Statement, marked: str, invited: Invitation) -> Statement:
        if envelope.VALUE in marked:
            with suppress(ValueError):
                said, value = envelope.opened(said, envelope.read(marked), Invitation(remarks=True))
                marked = value if isinstance(value, str) else marked
        if marked not in self.choices:
            said = said.remarking(after_final_block(marked) * invited.remarks)
            said = said.answering(read_answer(marked) or marked, invited)
            marked = said.answer if said.is_guess and said.answer else marked
        try:
            return replace(said, answer=read_choice(marked, self.choices))
        except ValueError as reason:
            return replace(said, answer=None, invalid=str(reason))

    def read_draft(self, draft: str) -> Statement:
        """It comes back as it is, so it must be a choice, and not only name one."""
        choice = spelt_choice(draft, self.choices)
        return Statement(draft, choice, invalid=None if choice else "It is not one of the choices.")

    def read_result(self, result: str, invited: Invitation) -> Statement:
        return self.read(Statement(result), invited)


def _in_envelope(invited: Invitation) -> Invitation:
    return Invitation(remarks=invited.remarks, certainty=invited.certainty)
