"""The policy of `auto`: ask cheaply first, and pay for more only where the answers give cause."""

from ..methods.table import METHODS
from ..methods.votes import tally
from ..state.state import Agent
from .check import accepted
from .panels import chosen_agents, usual_methods
from .run import Run, Update


def opening(run: Run) -> list[Agent]:
    usual = usual_methods(run)
    return chosen_agents(run, ["cot", "program"] if "program" in usual else usual)


async def weigh(run: Run) -> Update:
    groups = tally(
        accepted(run, [step for step in run.state["steps"] if step["kind"] in ("agent", "program")])
    )
    could_run = any(METHODS[agent["method"]].runs_program for agent in opening(run))
    for group in groups[:1]:
        executed = any(step["kind"] == "program" for step in group)
        if run.state["request"]["checked"] or (len(group) > 1 and (executed or not could_run)):
            return {
                "steps": [run.step("verdict", "Judge", "Agreed.", answer=group[0].get("answer"))],
                "next": "finish",
            }
    return {"next": "conductor"}
