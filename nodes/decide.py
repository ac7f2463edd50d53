"""Asks the policy what `auto` does next, and does it."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

from langgraph.types import Command

from ..answers.evidence.candidates import Candidate, since_last_plan, standing
from ..answers.values.parsing import differ_only_in_reasons, is_prose
from ..methods import policy
from ..methods.panels import next_agents
from ..methods.policy import Accept, Escalate, GiveUp, Progress, Sample
from ..runtime.run import Run, Update
from ..state.state import Ending
from ..state.steps import Plan, Step, Verdict


async def decide(run: Run) -> Command[Any]:
    run.require_a_reply()
    state, voted_on = run.state, run.form.voted_on
    progress = Progress(
        attempts=sum(step["kind"] == "agent" for step in since_last_plan(standing(state["steps"]))),
        calls_left=run.calls_left,
        escalated=state["escalated"] or (voted_on and state["stage"] == "conducting"),
        has_judge_model=run.settings.judge_model not in (None, run.model),
        voted_on=voted_on,
    )
    candidates = await run.candidates()
    decision = policy.decide(candidates, progress)
    settled = isinstance(decision, Accept) and decision.settled
    wants_a_text = partial(_wants_a_text_after_all, run, candidates, settled)
    # Only answers that differ are parsed, which may read a file.
    if wants_a_text() if settled and len(candidates) == 1 else await asyncio.to_thread(wants_a_text):
        return _to_the_writer(run, "The attempts gave no short value, so a whole reply is wanted.")

    if not settled and run.to_repair():
        return Command(goto="round")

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
        case GiveUp() if state["request"]["checked"] or state["request"]["shape"]:
            return Command(update=_conclusion(run, None, "No answer passed.", settled), goto="finish")
        case GiveUp():
            # Of those who speak for an exact answer, none has seen a described table's rows.
            guessed = voted_on and state["request"]["showing"]["described"]
            reply = None if guessed else _whole_reply(state["steps"], conductor_answers=voted_on)
            if reply is None and voted_on and run.calls_left:
                return _to_the_writer(run, "Nobody gave an answer, so the writer is asked.")
            reason = "No answer was marked, so a whole reply stands." if reply else "No answer was reached."
            return Command(update=_conclusion(run, reply, reason, settled), goto="finish")


def _to_the_writer(run: Run, reason: str) -> Command[Any]:
    step = Plan(kind="plan", **run.heading("Plan", reason), form="text", work="knowing")
    return Command(update={"steps": [step]}, goto="write")


def _conclusion(run: Run, answer: str | None, reason: str, settled: bool) -> Update:
    stop = "done" if settled else "rounds" if run.calls_left else "calls"
    verdict = Verdict(kind="verdict", **run.heading("Judge", reason), answer=answer)
    return {"steps": [verdict], "ending": Ending(answer=answer, stop=stop)}


def _wants_a_text_after_all(run: Run, candidates: Sequence[Candidate], settled: bool) -> bool:
    """Whether the first attempts show that the plan was wrong. A named form or a check is not doubted."""
    request, steps = run.state["request"], run.state["steps"]
    if not run.form.voted_on or request["form"] or request["checked"] or run.state["round"] != 1:
        return False
    if differ_only_in_reasons([candidate.answer for candidate in candidates]):
        return run.calls_left > 0
    reasoned = [
        step["answer"] for step in steps if step["kind"] == "agent" and "answer" in step and step["whole"]
    ]
    if reasoned:
        return not settled and all(answer is None or is_prose(answer) for answer in reasoned)
    ran = [step for step in steps if step["kind"] == "program" and "method" in step and step["answer"]]
    return bool(ran) and all(
        not step["computed"] or (not settled and is_prose(step["answer"] or "")) for step in ran
    )


def _whole_reply(steps: Sequence[Step], conductor_answers: bool) -> str | None:
    """The best reply that was paid for: a reasoning, else the conductor's words, else a programmer's."""
    turns = [step for step in steps if step["kind"] == "conductor" and step["whole"]]
    attempts = [step for step in steps if step["kind"] == "agent" and step["whole"]]
    replies = (
        *(step.get("answer") or step["text"] for step in attempts if "answer" in step),
        *(step["text"] for step in reversed(turns) if conductor_answers and not step["consultations"]),
        *(step["text"] for step in attempts if "code" not in step),
    )
    return next(filter(None, replies), None)
