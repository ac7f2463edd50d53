"""What `auto` says to get a text or code. With nothing to add, it is the plain call."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from ..answers.candidates import since_last_plan
from ..answers.explanation import findings
from ..answers.forms import Form
from ..state.steps import Attempt, Step
from .context import Context, file_advice, paragraphs, shorten
from .feedback import check_report

WRITER = "writer"
CALCULATION = "calculation"

GATHERING = (
    "Someone else will write the reply to the question below, and will see what your experts say. Consult "
    "only for facts or figures that the reply needs. When nothing more is needed, give `ready` as the final "
    "answer."
)
_FINDINGS = (
    "This was found out for your reply. The user has not seen it. Rely on it where it fits what they asked, "
    "and answer them directly, without mentioning these notes."
)
_PARTLY_SHOWN = "You were shown only the beginning of a file. If your reply depends on the rest, say so."
_CHECKED = (
    "A program will check your whole reply, so give only what is asked for: no introduction or comment."
)
_NOT_WHOLE = "That reply did not arrive whole. Give a shorter one."


def calculation_prompt(context: Context) -> list[BaseMessage]:
    task = (
        "Do not reply to this yet. Write one short Python program that works out every figure that a reply "
        "would need, and prints each with a label. Reply with the program alone, in one ```python block."
    )
    return context.opening(
        paragraphs(context.question(), f"{task} {file_advice(context.request['files'])}".strip())
    )


def writer_prompt(context: Context, steps: Sequence[Step], form: Form) -> list[BaseMessage]:
    """The request with what was found out for it, and then each earlier draft with what was wrong."""
    found = [shorten(part) if context.short else part for part in findings(steps)]
    notes = paragraphs("<notes>", _FINDINGS, *found, "</notes>") if found else ""
    partly = _PARTLY_SHOWN if context.previews_a_file() else ""
    instruction = form.instruction() or _CHECKED * context.request["checked"]
    messages = context.opening(paragraphs(context.question(), notes, partly, instruction))
    drafts = [step for step in since_last_plan(steps) if step["kind"] == "agent"]
    for draft in drafts[-1:] if context.short else drafts:
        said = draft["text"] if draft["whole"] else shorten(draft["text"])
        messages += [AIMessage(said), HumanMessage(_objection(draft, steps))]
    return messages


def _objection(draft: Attempt, steps: Sequence[Step]) -> str:
    for step in steps:
        if step["kind"] == "check" and step["answer"] == draft.get("answer"):
            return paragraphs(check_report(step), "Give the whole answer again, corrected, and nothing else.")
    return _NOT_WHOLE
