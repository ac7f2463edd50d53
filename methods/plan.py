"""The plan: one short call that names the kind of answer wanted, before any is paid for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from ..answers.reading import read_answer
from ..state.request import FormName, Request
from ..state.steps import Work
from .context import WHOLE_DOCUMENT, WHOLE_FILE, Context, paragraphs, shorten

REQUEST_LENGTH = 1500
LAST_TURNS = 2
DATA_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".log")


class Intent(NamedTuple):
    form: FormName
    work: Work


_KINDS = {
    "arithmetic": Intent("exact", "computing"),
    "problem": Intent("exact", "reasoning"),
    "fact": Intent("exact", "knowing"),
    "code": Intent("code", "knowing"),
    "report": Intent("text", "computing"),
    "text": Intent("text", "knowing"),
}
_FIRST_WORD = re.compile(r"\W*+(\w++)(?![ ,/]+\w)")
_ROLE = """\
You sort requests by the reply that they need, and never answer them.

If it asks for one short result and nothing else, say:
- arithmetic, where the work is mechanical but invites slips: large numbers, or many items to count or sort
- problem, where the work is in the thinking: a word problem with small numbers, a puzzle, mathematics
- fact, where the result is a name, a word, an option or a plain yes or no, found by knowing or reading it

If it asks for one program, function, query or command and nothing else, say code.

If it asks for more than that, or a bare result would mislead, or you are unsure, say:
- report, for a reply that rests on figures to be worked out: several results, costs compared, a solution \
with its working, a letter with totals
- text, for any other: a greeting, an explanation, advice, writing, editing, translation, code with an \
explanation"""
_QUESTION = "Which kind, in one word?"
_EXAMPLES = {
    "What would the two tariffs each cost me a year, and which should I take?": "report",
    "A ferry made 1,274 trips and took 6,315 euros on each. What did it take in all?": "arithmetic",
    "How does a heat pump work?": "text",
    "Ann is twice as old as Bo, and in 6 years they will be 30 together. How old is Bo?": "problem",
}


def plan_prompt(context: Context, experts: Iterable[str]) -> list[BaseMessage]:
    """The kind of a request shows in its words, so its attachments are named and not paid for."""
    earlier = [message for message in context.conversation if message.text]
    rules = [message for message in earlier if message.type == "system"][-1:]
    turns = [message for message in earlier if message.type != "system"][-LAST_TURNS:]
    conversation = "\n".join(f"{message.type}: {shorten(message.text)}" for message in (*rules, *turns))
    attached = ", ".join([*context.request["files"], *["an image"] * bool(context.request["images"])])
    names = ", ".join(experts)
    asked = paragraphs(
        conversation and f"<conversation>\n{conversation}\n</conversation>",
        _to_sort(context.request["question"]),
        attached and f"Attached: {attached}",
        names and f"Experts at hand: {names}",
        "A program will check the answer." * context.request["checked"],
        _QUESTION,
    )
    examples = [
        message
        for request, kind in _EXAMPLES.items()
        for message in (HumanMessage(paragraphs(_to_sort(request), _QUESTION)), AIMessage(kind))
    ]
    return [SystemMessage(_ROLE), *examples, HumanMessage(asked)]


def read_plan(reply: str) -> Intent | None:
    """The kind that the reply begins with, before any explanation, or else the only one that it names."""
    said = (read_answer(reply) or reply).lower()
    if (first := _FIRST_WORD.match(said)) and first[1] in _KINDS:
        return _KINDS[first[1]]
    words = set(re.findall(r"\w+", said))
    named = words & _KINDS.keys()
    return _KINDS[named.pop()] if len(named) == 1 and "not" not in words else None


def intent_without_plan(request: Request) -> Intent:
    """Unless a form was named, a whole reply is safe. But a check is waiting for a bare answer."""
    form = request["form"] or ("exact" if request["checked"] else "text")
    return Intent(form, "reasoning" if form == "exact" else "knowing")


def fitted_to_files(intent: Intent, request: Request) -> Intent:
    """Nobody adds up a long table by eye, or answers from a file that they were not shown."""
    for name, text in request["files"].items():
        is_data = intent.work != "knowing" and name.lower().endswith(DATA_SUFFIXES)
        if len(text) > (WHOLE_FILE if is_data else WHOLE_DOCUMENT):
            return intent._replace(work="computing")
    return intent


def _to_sort(request: str) -> str:
    return f"<request>\n{shorten(request, REQUEST_LENGTH)}\n</request>"
