"""What a run returns."""

from typing import Any, Literal

from typing_extensions import TypedDict

from .steps import Doubt, Limit, Source, Step

Status = Literal["verified", "agreed", "answered", "disputed", "unknown", "unanswered"]
Stop = Literal["done", "rounds", Limit]


class Usage(TypedDict):
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """In US dollars; None where a price is unknown."""


class Tally(TypedDict):
    """An answer that was given, and who gave it."""

    answer: str
    votes: int
    methods: list[str]
    models: list[str]


class Result(TypedDict):
    answer: str | None
    status: Status
    confidence: float | None
    """From 0 to 1, to rank answers by. It is no probability. None where nothing bears on it."""
    doubts: list[Doubt]
    remarks: list[str]
    stop: Stop
    candidates: list[Tally]
    explanation: str
    data: Any
    """With a schema, the answer's value."""
    disputed_fields: list[str]
    field_confidence: dict[str, float]
    """With a schema, the confidence of each field, by its path."""
    sources: list[Source]
    outputs: dict[str, str]
    """The files that the answer's program wrote, or its tests: each one's text, or else a data URL."""
    usage: Usage
    steps: list[Step]


def no_extras() -> dict[str, Any]:
    """The keys that a graph gives only where they apply."""
    return {"data": None, "disputed_fields": [], "field_confidence": {}, "sources": [], "outputs": {}}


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


def subtract_usage(whole: Usage, part: Usage) -> Usage:
    """An unknown cost stays unknown, unless nothing is left."""
    calls, cost = -part["calls"], part["cost"] and -part["cost"]
    rest = add_usage(
        whole,
        Usage(
            calls=calls, input_tokens=-part["input_tokens"], output_tokens=-part["output_tokens"], cost=cost
        ),
    )
    return rest if rest["calls"] or rest["input_tokens"] or rest["output_tokens"] else no_usage()


def total_tokens(usage: Usage) -> int:
    return usage["input_tokens"] + usage["output_tokens"]
