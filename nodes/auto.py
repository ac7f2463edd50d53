"""The policy of `auto`: ask cheaply first, and pay for more only where the answers give cause."""

from ..methods.briefing import is_open_ended, prose_turns
from ..methods.code import computes, is_quantity, same_kind
from ..methods.context import WHOLE_FILE
from ..methods.panels import chosen_agents, usual_methods
from ..methods.reasoning.table import METHODS
from ..methods.votes import tally
from ..methods.writing import was_called_open
from ..runtime.run import Run, Update
from ..state.result import Step
from ..state.state import Agent
from .check import accepted
from .judge import verdict_for

MOST_ROUNDS = 4
"""The opening, then one more program in each round."""


def speakers(run: Run) -> list[Agent]:
    if run.state["round"] == 0:
        usual = usual_methods(run)
        return chosen_agents(run, ["cot", "program"] if "program" in usual else usual)
    # A new seat has no history, so its program is independent of the others.
    panel = run.state["panel"]
    model = next(agent["model"] for agent in panel if METHODS[agent["method"]].runs_program)
    return [Agent(seat=panel[-1]["seat"] + 1, method="program", model=model)]


async def weigh(run: Run) -> Update:
    groups = tally(_votes(run))
    for group in groups:
        if reason := _settles(run, group):
            return {"steps": [verdict_for(run, group, reason)], "next": "finish"}
    update: Update = {"next": "triage" if _may_be_open_ended(run) else escalation(run)}
    if run.state["round"] == 1 and groups and 2 * len(groups[0]) > max(len(run.state["panel"]), 2):
        update["steps"] = [verdict_for(run, groups[0], "This majority stands only if a limit ends the run.")]
    return update


async def fall_back(run: Run) -> Update:
    """Where the conductor found no answer, a majority of the votes cast is better than none."""
    steps = run.state["steps"]
    turns = [step for step in steps if step["kind"] == "conductor"]
    # Of a text, the votes are only summaries.
    if accepted(run, turns[-1:]) or run.state["limits"] or was_called_open(steps):
        return {}
    votes = [vote for vote in _votes(run) if not _is_trial(run, vote)]
    leading = next(iter(tally(votes)), [])
    if 2 * len(leading) <= len(votes):
        return {}
    reason = f"The conductor gave no answer. This one has {len(leading)} of {len(votes)} votes."
    return {"steps": [verdict_for(run, leading, reason)]}


def _votes(run: Run) -> list[Step]:
    return accepted(run, [step for step in run.state["steps"] if step["kind"] in ("agent", "program")])


def _settles(run: Run, group: list[Step]) -> str | None:
    """Why these equal answers are enough, if they are."""
    if run.state["request"]["checked"]:
        return "It passed the check."
    programs = [step for step in group if step["kind"] == "program"]
    if len({step.get("method") for step in group}) > 1:
        # Prose answers are often wrong together, so alone they count only where no program could run.
        unanimous = len(group) == len(run.state["panel"])
        if programs or (unanimous and "program" not in usual_methods(run)):
            return "Different methods gave it."
    if _is_rival(run, group[0]) and sum(map(computes, programs)) > 1:
        return "Two independent programs computed it."
    return None


def _is_rival(run: Run, vote: Step) -> bool:
    return all(same_kind(answer, vote.get("answer") or "") for answer in _stated(run))


def _is_trial(run: Run, vote: Step) -> bool:
    """Whether a program only tried out the code that was asked for."""
    computed = vote["kind"] == "program" and computes(vote)
    return computed and (is_open_ended(run.state["steps"]) or not _is_rival(run, vote))


def _stated(run: Run) -> list[str]:
    return [answer for turn in prose_turns(run.state["steps"]) if (answer := turn.get("answer"))]


def _may_be_open_ended(run: Run) -> bool:
    """Whether it is worth a call to find out. A check, or a number for an answer, says that it is not."""
    request = run.state["request"]
    if run.state["round"] > 1 or run.state["limits"] or request["checked"]:
        return False
    # Only the conductor can consult the user's experts, or have a program read all of a long file.
    if run.settings.experts or any(len(text) > WHOLE_FILE for text in request["files"].values()):
        return False
    return is_open_ended(run.state["steps"]) or not any(map(is_quantity, _stated(run)))


def escalation(run: Run) -> str:
    """Where an unsettled question goes: to another program while one may help, then to the conductor."""
    programming = any(METHODS[agent["method"]].runs_program for agent in run.state["panel"])
    affordable = run.state["round"] < MOST_ROUNDS and not run.state["limits"]
    return "round" if programming and affordable and not is_open_ended(run.state["steps"]) else "conductor"
