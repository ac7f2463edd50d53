"""What a run returns."""

from typing import Literal, Required

from typing_extensions import TypedDict

Status = Literal["verified", "agreed", "answered", "unanswered"]
Limit = Literal["calls", "tokens", "cost", "time"]
Stop = Literal["done", "rounds", Limit]
Kind = Literal["conductor", "expert", "error", "preparation", "agent", "program", "check", "verdict", "note"]


class Usage(TypedDict):
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """In US dollars; None where a price is unknown."""


class Step(TypedDict, total=False):
    """One entry of the transcript."""

    kind: Required[Kind]
    speaker: Required[str]
    round: Required[int]
    text: Required[str]
    """What was said; for a program or a check, what went wrong, if anything."""
    seat: int
    """Tells apart the agents of a debate, or the experts of a turn."""
    method: str
    model: str
    answer: str | None
    """The answer that this step gave, checked or chose."""
    code: str
    output: str
    passed: bool


class Result(TypedDict):
    answer: str | None
    status: Status
    stop: Stop
    usage: Usage
    steps: list[Step]


def no_usage() -> Usage:
    return Usage(calls=0, input_tokens=0, output_tokens=0, cost=0.0)


def add_usage(first: Usage, second: Usage) -> Usage:
    costs = (first["cost"], second["cost"])
    return Usage(
        calls=first["calls"] + second["calls"],
        input_tokens=first["input_tokens"] + second["input_tokens"],
        output_tokens=first["output_tokens"] + second["output_tokens"],
        cost=None if costs[0] is None or costs[1] is None else costs[0] + costs[1],
    )


def total_tokens(usage: Usage) -> int:
    return usage["input_tokens"] + usage["output_tokens"]
