"""The last node: reads the answer, and how far to trust it, from the steps."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage

from ..methods.votes import answer_key
from ..runtime.run import Run, Update
from ..state.result import Status, Step
from .check import accepted


async def finish(run: Run) -> Update:
    state = run.state
    decisions = [step for step in state["steps"] if step["kind"] in ("conductor", "verdict")]
    turns = [step for step in decisions if step["kind"] == "conductor"]
    # At a limit, a conductor that had not finished leaves the verdict before it standing.
    standing = accepted(run, decisions[-1:])
    if state["limits"] and not standing:
        standing = accepted(run, [step for step in decisions if step["kind"] == "verdict"][-1:])
    answer = standing[0].get("answer") if standing else None
    unanswered_turn = any(not step.get("answer") for step in turns[-1:])
    stop = next(iter(state["limits"]), "rounds" if answer is None or unanswered_turn else "done")
    status: Status
    if answer is None:
        status = "unanswered"
    elif state["request"]["checked"]:
        status = "verified"
    else:
        status = "agreed" if len(_independent_methods(state["steps"], answer)) > 1 else "answered"
    said = f"No answer was reached within the limit on {stop}." if answer is None else answer
    return {"answer": answer, "status": status, "stop": stop, "messages": [AIMessage(said)]}


def _independent_methods(steps: Sequence[Step], answer: str) -> set[str]:
    """The methods that gave this answer before they saw each other's work."""
    first_rounds: dict[int | None, int] = {}
    methods = set()
    for step in steps:
        if step["kind"] in ("agent", "program") and "method" in step:
            first_turn = first_rounds.setdefault(step.get("seat"), step["round"]) == step["round"]
            if first_turn and (own := step.get("answer")) and answer_key(own) == answer_key(answer):
                methods.add(step["method"])
    return methods
