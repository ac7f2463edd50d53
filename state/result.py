"""What a run returns."""

from typing import Any, Literal, cast

from typing_extensions import TypedDict

from .steps import Doubt, Limit, Source, Step

Status = Literal["verified", "agreed", "answered", "disputed", "unknown", "unanswered"]
Stop = Literal["done", "rounds", Limit]


class Usage(TypedDict):
    calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    """Those of the input tokens that were read from the provider's cache."""
    cache_write_tokens: int
    """Those of the input tokens that were written to it."""
    reasoning_tokens: int
    """Those of the output tokens that the model spent on thinking."""
    cost: float | None
    """In US dollars; None where a price is unknown."""


_COUNTS = tuple(name for name in Usage.__annotations__ if name != "cost")


class Tally(TypedDict):
    """An answer that was given, and who gave it."""

    answer: str
    votes: int
    methods: list[str]
    models: list[str]


class Conclusion(TypedDict):
    """The keys of a result that are written when the run ends."""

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


class Result(Conclusion):
    usage: Usage
    steps: list[Step]


BESIDE_THE_ANSWER = (
    *("status", "confidence", "doubts", "remarks", "stop", "candidates"),
    *("disputed_fields", "field_confidence", "sources"),
)
"""The keys that go with a message whose text is the answer."""


def no_extras() -> dict[str, Any]:
    """The keys that a graph gives only where they apply."""
    return {"data": None, "disputed_fields": [], "field_confidence": {}, "sources": [], "outputs": {}}


def usage_of(calls: int, input_tokens: int, output_tokens: int, cost: float | None) -> Usage:
    """With no tokens that are counted apart."""
    return Usage(
        calls=calls,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cached_tokens=0,
        cache_write_tokens=0,
        reasoning_tokens=0,
        cost=cost,
    )


def no_usage() -> Usage:
    return usage_of(0, 0, 0, 0.0)


def add_usage(first: Usage, second: Usage) -> Usage:
    return _combined(first, second, 1)


def subtract_usage(whole: Usage, part: Usage) -> Usage:
    """An unknown cost stays unknown, unless nothing is left."""
    rest = _combined(whole, part, -1)
    return rest if rest["calls"] or rest["input_tokens"] or rest["output_tokens"] else no_usage()


def _combined(first: Usage, second: Usage, sign: int) -> Usage:
    """An older release counted no tokens apart, and a sum of its work alone claims no such count."""
    names = (name for name in _COUNTS if name in first or name in second)
    counts = {name: first.get(name, 0) + sign * second.get(name, 0) for name in names}
    one, other = first["cost"], second["cost"]
    return cast(Usage, counts | {"cost": None if one is None or other is None else one + sign * other})


def total_tokens(usage: Usage) -> int:
    return usage["input_tokens"] + usage["output_tokens"]


def describe_tokens(usage: Usage) -> str:
    cached, reasoning = usage.get("cached_tokens"), usage.get("reasoning_tokens")
    read = f"{usage['input_tokens']:,} tokens in" + (f" ({cached:,} cached)" if cached else "")
    return f"{read}, {usage['output_tokens']:,} out" + (f" ({reasoning:,} reasoning)" if reasoning else "")
