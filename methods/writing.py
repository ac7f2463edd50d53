"""Open-ended requests: how one is recognised, and how it is answered."""

from collections.abc import Sequence
from dataclasses import replace

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from ..answers.blocks import MARKDOWN
from ..state.result import Step
from .context import Context, paragraphs, shorten

TRIAGE = "Triage"
_REQUEST_LENGTH = 2000
# A vague word here, such as "choice" or "fact", draws requests of every kind from a small model.
_EXACT = ("number", "name", "yes-or-no", "multiple-choice", "list", "formula", "puzzle")
_OPEN = ("explanation", "advice", "text", "poetry", "story", "summary", "code")
_ROLE = f"""\
You never answer a request. You say what kind of answer it asks for, in one of these words: \
{", ".join(_EXACT + _OPEN)}. Anything that must obey hard, testable rules is a puzzle."""
# Small models can name a kind of answer, but not say whether a request is open-ended.
_EXAMPLES = {
    "Compose a toast for my sister's wedding.": "text",
    "A tank holds 90 litres and loses 4 a day. Tell me what is left after a week.": "number",
    "How does a heat pump work?": "explanation",
    "Write a sentence of exactly nine words, none of which has the letter e.": "puzzle",
    "I need a shell script that renames my photos by date.": "code",
    "My knees ache after every run. What can I do?": "advice",
    "Is tin heavier than lead?": "yes-or-no",
    "Give the planets that have rings, from the nearest outwards.": "list",
}


def triage_prompt(context: Context) -> list[BaseMessage]:
    """The kind of a request shows in its words, so its attachments are not paid for."""
    request = context.request
    example = [
        message
        for question, kind in _EXAMPLES.items()
        for message in (HumanMessage(_to_sort(question)), AIMessage(kind))
    ]
    bare = replace(context, request={**request, "images": []}, tight=True)
    return bare.opening(_to_sort(request["question"]), _ROLE, example)


def is_called_open(reply: str) -> bool | None:
    """None if the reply is none of the kinds."""
    kind = reply.strip(f"{MARKDOWN}.").lower()
    return kind in _OPEN if kind in _OPEN + _EXACT else None


def was_called_open(steps: Sequence[Step]) -> bool:
    return any(step["speaker"] == TRIAGE and is_called_open(step["text"]) for step in steps)


def writer_prompt(context: Context) -> list[BaseMessage]:
    """No form is asked for: told to end with the answer alone, models give a summary of it."""
    return context.opening(context.question())


def _to_sort(question: str) -> str:
    return paragraphs(f"<request>\n{shorten(question, _REQUEST_LENGTH)}\n</request>", "What kind of answer?")
