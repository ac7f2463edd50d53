"""`auto`'s first decision: what kind of answer is wanted, and so who starts on it."""

import asyncio
from dataclasses import replace
from typing import Any

from langgraph.types import Command, Send

from ..answers.forms.table import FORMS
from ..methods.panels import next_agents
from ..methods.plan import (
    Intent,
    fitted_to_draft,
    fitted_to_files,
    intent_without_plan,
    plan_prompt,
    read_plan,
    read_template_plan,
    shared_intent,
    template_prompt,
)
from ..methods.policy import LEAD
from ..models.names import label
from ..runtime.budget import limits_spending
from ..runtime.reviewing import wanted
from ..runtime.run import Run, transcribe
from ..state.errors import ContextOverflowError
from ..state.result import add_usage
from ..state.state import Branch
from ..state.steps import Limit, Plan
from .witness import call_witnesses

PLAN_SHARE = Branch(seat=0, place=1, branches=4)
"""A plan must leave a call, and three quarters of the tokens and money, for the answer."""


async def plan(run: Run) -> Command[Any]:
    request, settings = run.state["request"], run.settings
    if "samples" in request.get("shared_plan", {}):
        return Command(update={"steps": [await _plan_for_template(run)]}, goto="finish")
    if request["form"]:
        named = intent_without_plan(request)
        step = _step(run, named, f"The form {named.form} was asked for.")
    elif shared := shared_intent(request):
        step = _step(run, shared, "The batch's template settles the kind of answer.")
    else:
        step = await _ask_for_plan(run)
    calls_left = run.calls_left - run.usage["calls"]
    is_voted_on = FORMS[step["form"]].voted_on
    has_experts = bool(_expert_names(run))
    needs_first = has_experts or (step["work"] == "computing" and settings.sandbox != "off")
    if needs_first and not is_voted_on and calls_left < 2:
        step["hurried_by"], needs_first = "calls", False

    if has_experts and needs_first:
        return Command(update={"steps": [step], "stage": "conducting"}, goto="conductor")
    if is_voted_on and not request.get("draft"):
        opening = min(max(LEAD, len(settings.agents or ())), calls_left)
        # Calls that start together share the budget, and a share may buy nothing where the whole would.
        if limit := _limit_against_opening(run, opening):
            step["hurried_by"], opening = limit, 1
        panel = next_agents(request, settings, [step], opening, step["work"])
        return Command(update={"steps": [step], "panel": panel}, goto="round")
    if needs_first and not is_voted_on:
        return Command(update={"steps": [step], "stage": "calculating"}, goto="calculate")
    planned = replace(run, state={**run.state, "steps": [*run.state["steps"], step]})
    return Command(update={"steps": [step]}, goto=_writers(planned, calls_left))


def _writers(run: Run, calls_left: int) -> list[Send] | str:
    """A recalled text's other drafts are written beside it, unless they would take from its budget."""
    sought, settings = wanted(run), run.settings
    is_shared = limits_spending(settings) or calls_left < sought.witnesses + 2
    if is_shared or sought.council or not sought.witnesses or run.state["request"].get("draft"):
        return "write"
    others = [] if run.state["request"]["checked"] else call_witnesses(run, beside_the_writer=True)
    return [Send("write", Branch(seat=0, place=0, branches=1 + len(others))), *others]


def _expert_names(run: Run) -> list[str]:
    return [*run.settings.experts, *(tool["expert"] for tool in run.state["request"].get("tools", []))]


def _limit_against_opening(run: Run, seats: int) -> Limit | None:
    if seats == 1 or not limits_spending(run.settings):
        return None
    after_plan = replace(
        run,
        state={**run.state, "usage": add_usage(run.state["usage"], run.usage)},
        # Twice the seats, to leave each as much for its reply as for its prompt.
        branch=Branch(seat=0, place=0, branches=2 * seats),
    )
    return after_plan.limit_against(run.context().opening(run.context().question()), run.model)


async def _ask_for_plan(run: Run) -> Plan:
    prompt = plan_prompt(run.context(), _expert_names(run))
    usual = intent_without_plan(run.state["request"])
    run.branch, run.own_prompt = PLAN_SHARE, True
    if limit := run.limit_against(prompt, run.model):
        return {**_step(run, usual, f"The limit on {limit} leaves no room for a plan."), "hurried_by": limit}
    try:
        reply = await run.ask("plan", "Plan", run.model, [prompt])
    except ContextOverflowError:
        return _step(run, usual, "The model's window leaves no room for a plan.")
    intent = None if reply.flaw else read_plan(reply.text)
    if intent and run.state["request"].get("draft"):
        intent = await asyncio.to_thread(fitted_to_draft, intent, run.state["request"])
    step = _step(run, intent or usual, transcribe(reply))
    step["model"] = label(run.model)
    # Only the plan's share ran out, not the run's budget.
    if run.limit:
        step["hurried_by"], run.limit = run.limit, None
    return step


async def _plan_for_template(run: Run) -> Plan:
    run.own_prompt = True
    reply = await run.ask("plan", "Plan", run.model, [template_prompt(run.context(), _expert_names(run))])
    step = _step(run, intent_without_plan(run.state["request"]), transcribe(reply))
    step["model"] = label(run.model)
    return step if reply.flaw else {**step, "settles": read_template_plan(reply.text)}


def _step(run: Run, intent: Intent, text: str) -> Plan:
    form, work, markup, claims = fitted_to_files(intent, run.state["request"])
    step = Plan(kind="plan", **run.heading("Plan", text), form=form, work=work)
    if claims:
        step["claims"] = claims
    return {**step, "markup": True} if markup else step
