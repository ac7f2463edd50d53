"""An independent reply to hold a text against: a second draft, or that of a council's member."""

from dataclasses import replace

from langgraph.types import Send

from ..answers.evidence.wording import brief
from ..methods.panels import witness_in
from ..methods.writing import witness_prompt
from ..models.names import label
from ..runtime.budget import LimitReached, allowance
from ..runtime.reviewing import ask_if_possible, wanted
from ..runtime.run import Run, Update
from ..runtime.sharing import witness_has_company
from ..state.state import Branch
from ..state.steps import Witness

TOKENS_OF_A_REPLY = 4000
LATER_CALLS = 2
"""The witnesses share the budget with as many calls that follow them, so that those can be paid for."""


def call_witnesses(run: Run, *, beside_the_writer: bool = False) -> list[Send]:
    count = wanted(run).witnesses
    return [
        Send("witness", Branch(seat=at + 1, place=at + beside_the_writer, branches=count + LATER_CALLS))
        for at in range(count)
    ]


def can_afford_a_council(run: Run) -> bool:
    """Otherwise one writer comes first: members who were all cut off would leave no answer."""
    count, context = wanted(run).witnesses, run.context()
    share = Branch(seat=0, place=count, branches=count + LATER_CALLS)
    try:
        allowed = allowance(
            run.settings, run.state["usage"], run.model, context.opening(context.question()), share
        )
    except LimitReached:
        return False
    return allowed is None or allowed.tokens >= TOKENS_OF_A_REPLY


async def witness(run: Run) -> Update:
    """Whatever becomes of this call, the run goes on."""
    seat, is_member = run.branch["seat"], wanted(run).council
    agent = witness_in(seat, run.settings)
    model, speaker = agent["model"] or run.model, f"{agent['method'] if is_member else 'Draft'} {seat}"
    context = replace(run.context(), verbatim=True)
    context = replace(context, with_rows=context.request["showing"]["all_fit"])
    prompts = run.prompts(lambda shown: witness_prompt(shown, run.state["steps"], seat, is_member), context)
    shared = witness_has_company(run, model, wanted(run))
    try:
        heard = await ask_if_possible(run, "witness", speaker, model, prompts, sampled=True, shared=shared)
        text, flaw = heard.text, heard.failure
    except LimitReached as reached:
        text = flaw = f"The limit on {reached.limit} left no room for it."
    run.limit = None  # Only its own share ran out.
    step = Witness(
        kind="witness", **run.heading(speaker, text), seat=seat, model=label(model), whole=not flaw
    )
    if is_member:
        step["member"] = True
    if is_member and flaw:
        step["remarks"] = [f"{label(model)} had no say in this answer. {brief(flaw)}"]
    return {"steps": [step]}
