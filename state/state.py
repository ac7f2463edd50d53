"""The state that all graphs share. Whatever can be large is stored as changes, not once per step."""

import operator
from typing import Annotated, Any, Literal, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.channels import DeltaChannel, EphemeralValue, UntrackedValue
from langgraph.graph.message import _messages_delta_reducer
from typing_extensions import TypedDict

from .attachment import Attachment
from .channels import ChatChannel, apply_changes, extend
from .request import Request, Role, SharedPlan
from .result import Conclusion, Result, Status, Stop, Usage, add_usage
from .steps import Limit, Step

GRAPH_VERSION = 4
"""Raise it when a node, the state or a strategy's behaviour changes. Stored work records it."""
REQUESTS_SINCE = 3
"""The first version whose stored requests a follow-up can read."""

Stage = Literal["answering", "calculating", "conducting"]


class Agent(TypedDict):
    seat: int
    method: str
    model: str | None


class Branch(TypedDict):
    """One of several parallel calls. It is saved with every step, so it only points into the state."""

    seat: int
    place: int
    branches: int
    """How many run at once, and so share the budget."""


class Waiting(TypedDict):
    """A node whose call is put off until the files have been read again."""

    node: str
    seat: int | None
    """Set where it is a branch."""


class Ending(TypedDict):
    """How the run ends if nothing more is decided."""

    answer: str | None
    stop: Stop


class Written(TypedDict):
    """The files that one program made. They are kept out of its step, which every result holds."""

    round: int
    seat: int
    files: dict[str, str]


class Aside(TypedDict):
    """A turn of a thread that came or went outside `messages`: by the other inputs, or as their answer."""

    after: int
    """How many messages the thread had by then."""
    speaker: Role
    """Not `role`, by which LangGraph would take this for a message."""
    text: str
    images: list[str]
    files: list[str]
    """Their names. The latest request holds the files."""
    working: NotRequired[str]
    """Of an answer: what a follow-up is told of the work behind it."""
    status: NotRequired[Status]


def _longest(seconds: float, update: float) -> float:
    return max(seconds, update)


class Chat(TypedDict, total=False):
    messages: Annotated[list[AnyMessage], ChatChannel(_messages_delta_reducer)]  # pyright: ignore[reportArgumentType]


class Output(Result, Chat):
    pass


class Input(Chat, total=False):
    # These last for one step, so that a follow-up on the thread inherits only what `begin` hands on.
    question: Annotated[str, EphemeralValue]
    preamble: Annotated[str, EphemeralValue]
    images: Annotated[list[str], EphemeralValue]
    files: Annotated[dict[str, str | bytes | Attachment], EphemeralValue]
    check: Annotated[str, EphemeralValue]
    system: Annotated[str, EphemeralValue]
    schema: Annotated[dict[str, Any], EphemeralValue]
    choices: Annotated[list[str], EphemeralValue]
    draft: Annotated[str, EphemeralValue]
    examples: Annotated[list[dict[str, Any]], EphemeralValue]
    shared_plan: Annotated[SharedPlan, EphemeralValue]


class State(Input, Conclusion):
    version: int
    request: Annotated[Request, DeltaChannel(apply_changes)]
    asides: Annotated[list[Aside], DeltaChannel(extend, snapshot_frequency=1000)]
    data_class: Annotated[Any, UntrackedValue]
    """The Pydantic class, where the input held one. No checkpoint can."""
    streamed_as: Annotated[str, UntrackedValue]
    """The id under which the answer's words went out. After a resume, nobody who listens has heard them."""
    round: int
    panel: list[Agent]
    """Who debates in this round."""
    stage: Stage
    """Whose programs and answers are being run and checked, and so where their results go."""
    escalated: bool
    """Whether `auto` has handed the question on, to the conductor or to the judge's model."""
    ending: Ending
    limits: Annotated[list[Limit], operator.add]
    """The limits that were reached. After one, no model is called."""
    overflows: Annotated[list[int | None], operator.add]
    """What the files took in each prompt that was too long, or None where a resume named a smaller window."""
    waiting: Annotated[list[Waiting], operator.add]
    passed_over: Annotated[bool, EphemeralValue(bool, guard=False)]
    """Whether the last step reached a node that did nothing, since another is waiting."""
    blind: Annotated[list[str], operator.add]
    """The models that were given text in place of the files' pictures."""
    seconds: Annotated[float, _longest]
    """Time spent working, so that a pause before a resume is not counted."""
    written: Annotated[list[Written], DeltaChannel(extend, snapshot_frequency=1000)]

    usage: Annotated[Usage, add_usage]
    steps: Annotated[list[Step], DeltaChannel(extend, snapshot_frequency=1000)]
