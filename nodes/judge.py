"""Gives a debate round's verdict: by the check, by a majority, or else by a model."""

import asyncio
from typing import Any

from langgraph.types import Command

from ..answers.evidence.candidates import Candidate
from ..answers.evidence.comparer import Comparer
from ..answers.evidence.voices import voices_in
from ..methods.debate import solution
from ..methods.judge import judge_prompt, read_verdict
from ..methods.panels import Panel
from ..models.names import label
from ..runtime.run import Run, transcribe
from ..state.state import Ending
from ..state.steps import Verdict

CLOSING_CALLS = 2


async def judge(panel: Panel, run: Run, *, next_round: str = "round") -> Command[Any]:
    run.require_a_reply()
    if run.to_repair():
        return Command(goto="round")
    if panel.has_chair and _is_council(run) and (voices := voices_in(run.state["steps"])):
        # Until the chair has written, a first reply stands: a later one answers the others, not the user.
        ending = Ending(answer=voices[0].turns[0], stop="done")
        return Command(update={"ending": ending}, goto=_after_a_councils_round(panel, run, next_round))
    candidates = [one for one in (await run.evidence(run.this_round())).candidates if one.passed is not False]
    unanimous = len(candidates) == 1 and candidates[0].votes == len(run.state["panel"])
    last = run.state["round"] >= panel.rounds(run.settings) or (panel.until_agreed and unanimous)

    verdict = _count(panel, run, candidates)
    if verdict is None and candidates and not run.state["limits"] and (last or not panel.until_agreed):
        verdict = await _ask_model(run, candidates)
    if verdict is None or verdict["answer"] is None:
        verdict = await _standing(run, candidates, verdict)
    ending = Ending(answer=verdict["answer"], stop="rounds" if verdict["answer"] is None else "done")
    over = last or run.state["limits"] or run.limit
    return Command(update={"steps": [verdict], "ending": ending}, goto="finish" if over else next_round)


def _is_council(run: Run) -> bool:
    return run.form.is_whole_reply and len(run.state["panel"]) > 1 and not run.state["request"]["checked"]


def _after_a_councils_round(panel: Panel, run: Run, next_round: str) -> str:
    """The calls of the chair and the examiner come before another round."""
    has_rounds = run.state["round"] < panel.rounds(run.settings)
    if has_rounds and run.calls_left >= len(run.state["panel"]) + CLOSING_CALLS:
        return next_round
    return "chair" if run.calls_left else "finish"


def _count(panel: Panel, run: Run, candidates: list[Candidate]) -> Verdict | None:
    if not candidates:
        return None
    sizes = [*(candidate.weight for candidate in candidates), 0]
    # In a round that a limit cut short, the first to speak are no majority.
    voters = len(run.state["panel"]) if run.state["limits"] else sum(sizes)
    if candidates[0].passed:
        reason = "It passed the check."
    elif candidates[0].by_field is not None and not run.state["limits"]:
        reason = "It is the best supported, field by field."
    elif 2 * sizes[0] > voters or (panel.plurality and sizes[0] > sizes[1] and not run.state["limits"]):
        reason = f"It has {sizes[0]:g} of {voters:g} votes."
    else:
        return None
    return Verdict(kind="verdict", **run.heading("Judge", reason), answer=candidates[0].answer)


async def _ask_model(run: Run, candidates: list[Candidate]) -> Verdict:
    round_steps = run.this_round()
    turns = {step["seat"]: step for step in round_steps if step["kind"] == "agent"}
    work = {one.answer: solution(round_steps, turns[one.support[0].seat or 0]) for one in candidates}
    model = run.judge_model
    reply = await run.ask(
        "judge", "Judge", model, run.prompts(lambda context: judge_prompt(context, [*work.items()]))
    )
    answer = None if reply.flaw else await asyncio.to_thread(read_verdict, reply.text, list(work), run.form)
    return Verdict(
        kind="verdict", **run.heading("Judge", transcribe(reply)), model=label(model), answer=answer
    )


async def _standing(run: Run, candidates: list[Candidate], undecided: Verdict | None) -> Verdict:
    """With no new verdict the last one stands, unless a whole round voted and nobody held to it."""
    verdict = undecided or Verdict(
        kind="verdict", **run.heading("Judge", "This round decided nothing."), answer=None
    )
    if (earlier := run.state["ending"]["answer"]) is None:
        return verdict
    comparer = Comparer(run.state["request"]["question"])
    held = await asyncio.to_thread(any, (run.form.same(earlier, one.answer, comparer) for one in candidates))
    if held or not candidates or run.state["limits"] or run.limit:
        return {**verdict, "text": f"{verdict['text']}\nThe last verdict stands.", "answer": earlier}
    return verdict
