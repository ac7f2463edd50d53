"""An invalid reply goes back to its author, in the same round and on the same seat."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from ..state.steps import Attempt, ProgramRun, Step
from .context import shorten

TRIES = 3


def objection(reason: str) -> str:
    return f"That answer is not valid:\n{reason}"


def seats_to_repair(round_steps: Sequence[Step]) -> list[int]:
    """`round_steps` must include those that were replaced."""
    turns: dict[int, list[Attempt | ProgramRun]] = {}
    for step in round_steps:
        if step["kind"] == "agent" or step["kind"] == "program":
            turns.setdefault(step["seat"], []).append(step)
    return [
        seat
        for seat, own in sorted(turns.items())
        if "invalid" in own[-1] and sum(step["kind"] == "agent" for step in own) < TRIES
    ]


def repair_turns(round_steps: Sequence[Step], seat: int, again: str, short: bool) -> list[BaseMessage]:
    """The seat's last reply with what was wrong, if it has replied in this round."""
    own = [step for step in round_steps if step.get("seat") == seat and step["kind"] in ("agent", "program")]
    if not own or not (reason := own[-1].get("invalid")):
        return []
    said = shorten(own[0]["text"]) if short else own[0]["text"]
    return [AIMessage(said), HumanMessage(f"{objection(reason)}\n\n{again}")]
