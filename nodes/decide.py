"""Asks the policy what `auto` does next, and does it."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langgraph.types import Command

from ..answers.candidates import since_last_plan
from ..answers.values import is_prose
from ..methods import policy
from ..methods.panels import next_agents
from ..methods.policy import Accept, Escalate, GiveUp, Progress, Sample
from ..runtime.run import Run, Update
from ..state.state import Ending
from ..state.steps import Attempt, Plan, Step, Verdict


async def decide(run: Run) -> Command[Any]:
    state, voted_on = run.state, run.form.voted_on
    attempts = [step for step in since_last_plan(state["steps"]) if step["kind"] == "agent"]
    progress = Progress(
        attempts=len(attempts),
        calls_left=run.calls_left,
        escalated=state["escalated"] or (voted_on and state["stage"] == "conducting"),
        has_stronger_model=run.settings.judge_model not in (None, run.model),
        voted_on=voted_on,
    )
    decision = policy.decide(await run.candidates(), progress)
    settled = isinstance(decision, Accept) and decision.settled
    if not settled and await asyncio.to_thread(_wants_a_text_after_all, run, attempts):
        heading = run.heading("Plan", "The reasoning gave no short value, so a whole reply is wanted.")
        return Command(
            update={"steps": [Plan(kind="plan", **heading, form="text", work="knowing")]}, goto="write"
        )

    match decision:
        case Sample(count) if voted_on:
            panel = next_agents(state["request"], run.settings, state["steps"], count)
            return Command(update={"panel": panel}, goto="round")
        case Sample():
            return Command(goto="write")
        case Escalate() if voted_on:
            return Command(update={"escalated": True, "stage": "conducting"}, goto="conductor")
        case Escalate():
            return Command(update={"escalated": True}, goto="write")
        case Accept(candidate, reason):
            return Command(update=_conclusion(run, candidate.answer, reason, settled), goto="finish")
        case GiveUp():
            reply = None if state["request"]["checked"] else _whole_reply(state["steps"])
            reason = "No answer was marked, so a whole reply stands." if reply else "No answer was reached."
            return Command(update=_conclusion(run, reply, reason, settled), goto="finish")


def _conclusion(run: Run, answer: str | None, reason: str, settled: bool) -> Update:
    stop = "done" if settled else "rounds" if run.calls_left else "calls"
    verdict = Verdict(kind="verdict", **run.heading("Judge", reason), answer=answer)
    return {"steps": [verdict], "ending": Ending(answer=answer, stop=stop)}


def _wants_a_text_after_all(run: Run, attempts: Sequence[Attempt]) -> bool:
    """Whether the plan was wrong: the first reasoning gave prose. A named form or a check is not doubted."""
    request = run.state["request"]
    if not run.form.voted_on or request["form"] or request["checked"] or run.state["round"] != 1:
        return False
    reasoned = [step["answer"] for step in attempts if "answer" in step and step["whole"]]
    return bool(reasoned) and all(answer is None or is_prose(answer) for answer in reasoned)


def _whole_reply(steps: Sequence[Step]) -> str | None:
    """The best reply that was paid for: a reasoning, else the conductor's words, else a programmer's."""
    turns = [step for step in steps if step["kind"] == "conductor" and step["whole"]]
    attempts = [step for step in steps if step["kind"] == "agent" and step["whole"]]
    replies = (
        *(step.get("answer") or step["text"] for step in attempts if "answer" in step),
        *(step["text"] for step in reversed(turns) if not step["consultations"]),
        *(step["text"] for step in attempts if "code" not in step),
    )
    return next(filter(None, replies), None)
