"""The plan: one short call that names the kind of answer wanted, before any is paid for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from ..answers.forms.table import FORMS
from ..answers.replies.marks import read_answer
from ..answers.values.parsing import is_prose
from ..state.request import FormName, Request
from ..state.steps import Claims, Work
from .context import Context, paragraphs, shorten
from .files import tagged

REQUEST_LENGTH = 1500
TEMPLATE_LENGTH = 20_000
MOST_SAMPLES = 6


class Intent(NamedTuple):
    form: FormName
    work: Work
    markup: bool = False
    claims: Claims | None = None


_KINDS = {
    "arithmetic": Intent("exact", "computing"),
    "problem": Intent("exact", "reasoning"),
    "fact": Intent("exact", "knowing"),
    "code": Intent("code", "knowing"),
    "report": Intent("text", "computing"),
    "reference": Intent("text", "knowing", claims="recalled"),
    "wording": Intent("text", "knowing", claims="none"),
    "text": Intent("text", "knowing"),
}
_FIRST_WORD = re.compile(r"\W*+(\w++)(?![ ,/]+\w)")
ROLE = """\
You sort requests by the reply that they need, and never answer them.

If it asks for one short result and nothing else, say:
- arithmetic, where the work is mechanical but invites slips: large numbers, or many items to count or sort
- problem, where the work is in the thinking: a word problem with small numbers, a puzzle, mathematics
- fact, where the result is a name, a word, an option or a plain yes or no, found by knowing or reading it

If it asks for one program, function, query or command and nothing else, say code.

If it asks for more than that, or a bare result would mislead, or you are unsure, say:
- report, for a reply that rests on figures to be worked out: several results, costs compared, a solution \
with its working, a letter with totals
- reference, for a reply that rests on specific facts from memory, which are easily misremembered: a \
biography, a history, a product's or a library's options
- wording, for a reply that claims nothing of its own: a greeting, an edit, a translation, fiction
- text, for any other: an explanation, advice, an opinion, a summary, a letter, code with an explanation"""
_FILES_TO_MAKE = "A request to make a chart, a cleaned table or another file counts as a report."
_MARKUP = (
    "If the request is about an attached web page's code (its tags, styles or scripts), and not about what "
    'the page says, add the word "markup" after the kind.'
)
_DRAFTED = "The user already has this answer, and wants it checked. Sort by what it is."
_QUESTION = "Which kind, in one word?"
_TEMPLATE = (
    "Many requests are made from the template below, each with other text in place of its {names}. Name a "
    "kind only if the template's own words settle it, so that it is right for whatever may fill them. If it "
    'depends on that text, or would be wrong for one of the samples, or you are unsure, say "varies".'
)
_TEMPLATES = {
    "Reply to this briefly: {message}": "varies",
    "Put this into German: {sentence}": "wording",
    "Solve it, and give only the result: {task}": "varies",
    "In which country is {town}?": "fact",
}
_EXAMPLES = {
    "What would the two tariffs each cost me a year, and which should I take?": "report",
    "A ferry made 1,274 trips and took 6,315 euros on each. What did it take in all?": "arithmetic",
    "How does a heat pump work?": "text",
    "Ann is twice as old as Bo, and in 6 years they will be 30 together. How old is Bo?": "problem",
}


def plan_prompt(context: Context, experts: Iterable[str]) -> list[BaseMessage]:
    """The kind of a request shows in its words, so its attachments are named and not paid for."""
    attached = ", ".join([*context.request["files"], *["an image"] * bool(context.request["images"])])
    names = ", ".join(experts)
    asked = paragraphs(
        (rules := context.own_rules()) and f"Standing instructions: {shorten(rules)}",
        context.last_turns(),
        _to_sort(context.request["question"]),
        (draft := context.request.get("draft")) and f"{_DRAFTED}\n{tagged('answer', shorten(draft))}",
        attached and f"Attached: {shorten(attached, joint=' … ')}",
        (sequel := context.request["sequel"]) and f"Found so far: {shorten(sequel, REQUEST_LENGTH // 2)}",
        names and f"Experts at hand: {shorten(names, joint=' … ')}",
        "A program will check the answer." * context.request["checked"],
    )
    files = context.request["files"].values()
    role = paragraphs(ROLE, _FILES_TO_MAKE * bool(files), _MARKUP * any("has_source" in one for one in files))
    return _sorting_prompt(role, {_to_sort(request): kind for request, kind in _EXAMPLES.items()}, asked)


def template_prompt(context: Context, experts: Iterable[str]) -> list[BaseMessage]:
    """Asks for one plan for every request that is made from the question, which is a template."""
    request, names = context.request, ", ".join(experts)
    asked = paragraphs(
        (rules := context.own_rules()) and f"Standing instructions: {shorten(rules)}",
        tagged("template", shorten(request["question"], TEMPLATE_LENGTH)),
        "Some of the requests:",
        *map(_to_sort, request.get("shared_plan", {}).get("samples", [])[:MOST_SAMPLES]),
        names and f"Experts at hand: {shorten(names, joint=' … ')}",
        "A program will check each answer." * request["checked"],
    )
    examples = {tagged("template", template): kind for template, kind in _TEMPLATES.items()}
    return _sorting_prompt(paragraphs(ROLE, _FILES_TO_MAKE, _TEMPLATE), examples, asked)


def _sorting_prompt(role: str, examples: dict[str, str], asked: str) -> list[BaseMessage]:
    messages: list[BaseMessage] = [SystemMessage(role)]
    for shown, kind in examples.items():
        messages += [HumanMessage(paragraphs(shown, _QUESTION)), AIMessage(kind)]
    return [*messages, HumanMessage(paragraphs(asked, _QUESTION))]


def read_template_plan(reply: str) -> str | None:
    """The kind that the template settles, if it does."""
    return None if "varies" in reply.lower() else _kind_in((read_answer(reply) or reply).lower())


def shared_intent(request: Request) -> Intent | None:
    """The batch's plan, unless this row has something that bears on a plan and that no template shows."""
    files = request["files"].values()
    is_special = request.get("draft") or any(
        one["kind"] in ("table", "data") or "has_source" in one for one in files
    )
    return None if is_special else _KINDS.get(request.get("shared_plan", {}).get("kind", ""))


def read_plan(reply: str) -> Intent | None:
    """The kind that the reply begins with, before any explanation, or else the only one that it names."""
    said = (read_answer(reply) or reply).lower()
    kind = _kind_in(said.replace("markup", ""))
    return _KINDS[kind]._replace(markup="markup" in said) if kind else None


def _kind_in(said: str) -> str | None:
    if (first := _FIRST_WORD.match(said)) and first[1] in _KINDS:
        return first[1]
    words = set(re.findall(r"\w+", said))
    named = words & _KINDS.keys()
    return named.pop() if len(named) == 1 and "not" not in words else None


def intent_without_plan(request: Request) -> Intent:
    """Unless a form was named, a whole reply is safe. But a check is waiting for a bare answer."""
    form = FORMS[request["form"] or ("exact" if request["checked"] else "text")]
    has_rows = form.rests_on_files and request["showing"]["described"]
    return Intent(form.name, "computing" if has_rows else "reasoning" if form.voted_on else "knowing")


def fitted_to_draft(intent: Intent, request: Request) -> Intent:
    """Attempts that agree on one value can't vouch for all that a draft in sentences says."""
    draft = request.get("draft")
    if draft and not request["form"] and FORMS[intent.form].voted_on and is_prose(draft):
        return intent._replace(form="text")
    return intent


def fitted_to_files(intent: Intent, request: Request) -> Intent:
    """Nobody adds up a long table by eye, or answers from a file that they were not shown."""
    showing, form = request["showing"], FORMS[intent.form]
    needs_rows = form.voted_on or (form.rests_on_files and not showing["all_fit"])
    is_unshown = (showing["described"] and needs_rows) or (
        intent.markup and showing.get("markup_fits") is False
    )
    return intent._replace(work="computing") if is_unshown else intent


def _to_sort(request: str) -> str:
    return f"<request>\n{shorten(request, REQUEST_LENGTH)}\n</request>"
