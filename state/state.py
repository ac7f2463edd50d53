"""The state that all graphs share. Whatever can be large is stored as changes, not once per step."""

import operator
from collections.abc import Sequence
from typing import Annotated

from langchain_core.messages import AnyMessage
from langgraph.channels import DeltaChannel, EphemeralValue
from langgraph.graph.message import _messages_delta_reducer
from typing_extensions import TypedDict

from .result import Limit, Status, Step, Stop, Usage, add_usage


class Request(TypedDict):
    """The question being answered, with all that belongs to it."""

    question: str
    images: list[str]
    files: dict[str, str]
    check: str | None
    checked: bool
    """Whether there is a check, as source here or as a function in the settings."""


class Agent(TypedDict):
    seat: int
    method: str
    model: str | None


class Job(TypedDict):
    """One branch of a fan-out. It is saved with every step, so it only points into the state."""

    node: str
    seat: int
    place: int
    among: int


def _extend(steps: list[Step], updates: Sequence[list[Step]]) -> list[Step]:
    return [*steps, *(step for update in updates for step in update)]


def _latest(_: Request, updates: Sequence[Request]) -> Request:
    return updates[-1]


def _longest(seconds: float, update: float) -> float:
    return max(seconds, update)


class Input(TypedDict, total=False):
    messages: Annotated[list[AnyMessage], DeltaChannel(_messages_delta_reducer)]  # pyright: ignore[reportArgumentType]
    # These last for one step, so that a follow-up on the thread can't inherit them.
    question: Annotated[str, EphemeralValue]
    images: Annotated[list[str], EphemeralValue]
    files: Annotated[dict[str, str], EphemeralValue]
    check: Annotated[str, EphemeralValue]


class State(Input):
    request: Annotated[Request, DeltaChannel(_latest)]
    round: int
    panel: list[Agent]
    """Who debates in this round."""
    next: list[Job] | str
    """The branches or the node that the last step chose. Routers only read it."""
    limits: Annotated[list[Limit], operator.add]
    """The limits that were reached. After one, no model is called."""
    seconds: Annotated[float, _longest]
    """Time spent working, so that a pause before a resume is not counted."""

    answer: str | None
    status: Status
    stop: Stop
    usage: Annotated[Usage, add_usage]
    steps: Annotated[list[Step], DeltaChannel(_extend, snapshot_frequency=1000)]
