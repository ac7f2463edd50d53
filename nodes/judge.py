"""Gives a round's verdict: by the check, by a majority, or else by a model."""

from ..methods.debate import solution
from ..methods.judge import judge_prompt, read_verdict
from ..methods.panels import Panel
from ..methods.votes import answer_key, tally
from ..models.names import label
from ..runtime.run import Run, Update, transcribe
from ..state.result import Step
from .check import accepted


async def judge(panel: Panel, run: Run) -> Update:
    groups = tally(accepted(run, run.this_round("agent", "program")))
    unanimous = len(groups) == 1 and len(groups[0]) == len(run.state["panel"])
    last = run.state["round"] >= panel.rounds(run) or (panel.until_agreed and unanimous)

    verdict = _count(panel, run, groups)
    if verdict is None and groups and not run.state["limits"] and (last or not panel.until_agreed):
        verdict = await _decide(run, groups)
    if verdict is None or verdict.get("answer") is None:
        verdict = _standing(run, groups, verdict)
    return {"steps": [verdict], "next": "finish" if last or run.state["limits"] or run.limit else "round"}


def verdict_for(run: Run, group: list[Step], reason: str) -> Step:
    return run.step("verdict", "Judge", reason, answer=group[0].get("answer"))


def _count(panel: Panel, run: Run, groups: list[list[Step]]) -> Step | None:
    if not groups:
        return None
    sizes = [*map(len, groups), 0]
    # In a round that a limit cut short, the first to speak are no majority.
    voters = len(run.state["panel"]) if run.state["limits"] else sum(sizes)
    if run.state["request"]["checked"]:
        reason = "It passed the check."
    elif 2 * sizes[0] > voters or (panel.plurality and sizes[0] > sizes[1] and not run.state["limits"]):
        reason = f"It has {sizes[0]} of {voters} votes."
    else:
        return None
    return verdict_for(run, groups[0], reason)


async def _decide(run: Run, groups: list[list[Step]]) -> Step:
    round_steps = run.this_round()
    turns = {step.get("seat"): step for step in run.this_round("agent")}
    answers = [group[0].get("answer") or "" for group in groups]
    work = [solution(round_steps, turns[group[0].get("seat")]) for group in groups]
    model = run.settings.judge_model or run.model
    prompts = run.prompts(lambda context: judge_prompt(context, list(zip(answers, work, strict=True))))
    reply = await run.ask("Judge", model, prompts)
    answer = None if reply.flaw else read_verdict(reply.text, answers)
    return run.step("verdict", "Judge", transcribe(reply), model=label(model), answer=answer)


def _standing(run: Run, groups: list[list[Step]], undecided: Step | None) -> Step:
    """With no new verdict the last one stands, unless a whole round voted and nobody held to it."""
    verdict = undecided or run.step("verdict", "Judge", "This round decided nothing.", answer=None)
    earlier = [step.get("answer") for step in run.state["steps"] if step["kind"] == "verdict"]
    if not earlier or earlier[-1] is None:
        return verdict
    held = answer_key(earlier[-1]) in (answer_key(group[0].get("answer") or "") for group in groups)
    if held or not groups or run.state["limits"] or run.limit:
        return {**verdict, "text": f"{verdict['text']}\nThe last verdict stands.", "answer": earlier[-1]}
    return verdict
