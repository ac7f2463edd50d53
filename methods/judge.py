"""What the judge is told, and how its verdict is read."""

import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from ..answers.evidence.comparer import Comparer
from ..answers.forms.form import Form
from ..answers.replies.marks import final_block, read_answer
from .context import Context, paragraphs, shorten

TASK = (
    "You are the judge. Decide briefly which candidate answers the question best. End your reply in "
    f"exactly this form, with its number for N:\n\n{final_block('Candidate N')}"
)
_REASONING_LENGTH = 2000
_CHOICE = re.compile(r"\W{0,4}candidate #?(\d{1,4})(?:\W{0,4}|(?: answers)?:.*)", re.IGNORECASE | re.DOTALL)


def judge_prompt(context: Context, candidates: Sequence[tuple[str, str]]) -> list[BaseMessage]:
    """`candidates` are pairs of an answer and the work behind it."""
    listed = [
        f"Candidate {number} answers:\n{answer}"
        + ("" if context.short else f"\n{shorten(work, _REASONING_LENGTH)}")
        for number, (answer, work) in enumerate(candidates, start=1)
    ]
    return context.opening(paragraphs(f"Question: {context.question()}", *listed, TASK))


def read_verdict(reply: str, answers: Sequence[str], form: Form) -> str | None:
    """The answer that the judge chose, by its number or by repeating it. None is never guessed at."""
    verdict = read_answer(reply) or reply.strip()
    # Among numeric answers, a bare number is the judge's own answer and not a candidate's place.
    if verdict.isdecimal() and not any(character.isdigit() for answer in answers for character in answer):
        verdict = f"Candidate {verdict}"
    if named := _CHOICE.fullmatch(verdict):
        return answers[int(named[1]) - 1] if 1 <= int(named[1]) <= len(answers) else None
    repeated = [answer for answer in answers if form.same(answer, verdict, Comparer())]
    return repeated[0] if len(repeated) == 1 else None
