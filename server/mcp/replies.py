"""A run's result as a tool's: structured for programs, and as a short text for a model to read."""

import json
from collections.abc import Iterable, Mapping
from heapq import nsmallest
from typing import Any

from mcp.types import CallToolResult, TextContent
from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from ...answers.evidence.meanings import MEANINGS
from ...answers.evidence.placing import doubts_in_context
from ...answers.evidence.telling import source_lines
from ...state.environment import redact
from ...state.money import dollars
from ...state.result import Result, Status, Stop, Usage, describe_tokens
from ...state.steps import Doubt, Source

LONGEST_OUTPUT = 20_000
"""Characters. Clients cut a long result, and the doubts must not be lost to a table."""
LONGEST_EXPLANATION = 2_000
SOURCES_SHOWN = 10
MOST_SOURCES = 100
MOST_FIELDS = 50

_LIMITS = {"calls": "max_calls", "tokens": "max_tokens", "cost": "max_cost", "time": "timeout"}


@with_config(ConfigDict(use_attribute_docstrings=True))
class ToolResult(TypedDict):
    status: Status
    meaning: str
    """The status in words."""
    confidence: float | None
    """From 0 to 1, to rank answers by. It is no probability. Null where nothing bears on it."""
    doubts: list[Doubt]
    remarks: list[str]
    answer: str | None
    """For a second opinion, the draft as it came."""
    data: Any
    """With a schema, the answer's value."""
    field_confidence: dict[str, float]
    """With a schema, the confidence of each field, by its path. Of many fields, only the weakest."""
    explanation: str
    sources: list[Source]
    outputs: dict[str, str]
    """The tests that code was run against, or the text files that the answer's program wrote."""
    stop: Stop
    """`done`, or the limit that ended the work early."""
    models: list[str]
    usage: Usage


def answered(result: Result, remarks: list[str], *, is_draft: bool) -> CallToolResult:
    """A draft that fails its schema has had its verdict. Any other run with no answer has failed."""
    reply = _reply_of(result, remarks)
    text = _readable(reply, doubts_in_context(result, result["doubts"]), is_draft)
    return CallToolResult(
        content=[TextContent(text=_sendable(text))],
        structured_content=_sendable(reply),
        is_error=reply["answer"] is None and not (is_draft and reply["doubts"]),
    )


def failed(message: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=_sendable(redact(message)))], is_error=True)


def describe_cost(usage: Usage) -> str:
    calls = f"{usage['calls']:,} model call{'' if usage['calls'] == 1 else 's'}"
    cost = "price unknown" if usage["cost"] is None else dollars(usage["cost"])
    return f"{calls}, {describe_tokens(usage)}, {cost}"


def _reply_of(result: Result, remarks: list[str]) -> ToolResult:
    outputs = result["outputs"]
    sent = {
        name: text
        for name, text in outputs.items()
        if len(text) <= LONGEST_OUTPUT and not text.startswith("data:")
    }
    if unsent := [name for name in outputs if name not in sent]:
        remarks = [*remarks, f"Not returned, being long or not text: {', '.join(unsent)}."]
    if more := len(result["sources"][MOST_SOURCES:]):
        remarks = [*remarks, f"Not returned, being too many: {more:,} more sources."]
    meaning, explanation = MEANINGS[result["status"]], result["explanation"]
    if limit := _LIMITS.get(result["stop"]):
        meaning += f" The work was stopped early by the limit {limit}."
    return ToolResult(
        status=result["status"],
        meaning=meaning,
        confidence=result["confidence"],
        doubts=result["doubts"],
        remarks=[*result["remarks"], *remarks],
        answer=result["answer"],
        data=result["data"],
        field_confidence=dict(
            nsmallest(MOST_FIELDS, result["field_confidence"].items(), key=lambda one: one[1])
        ),
        explanation="" if explanation == result["answer"] else _ending(explanation),
        sources=result["sources"][:MOST_SOURCES],
        outputs=sent,
        stop=result["stop"],
        models=[*dict.fromkeys(model for step in result["steps"] if (model := step.get("model")))],
        usage=result["usage"],
    )


def _readable(reply: ToolResult, doubts: list[str], is_draft: bool) -> str:
    """The verdict comes first, where neither a cut nor the answer's own words can take its place."""
    quotes = source_lines(reply["sources"])
    sources = quotes[:SOURCES_SHOWN]
    if more := len(quotes[SOURCES_SHOWN:]):
        sources.append(f"and {more} more, in the structured result")
    parts = {
        "Doubts": _listed(doubts),
        "Remarks": _listed(reply["remarks"]),
        "Answer": "" if is_draft else reply["answer"],
        "Reasoning": reply["explanation"],
        "Sources": _listed(sources),
    }
    models = f" ({', '.join(reply['models'])})" if reply["models"] else ""
    confidence = "" if reply["confidence"] is None else f" Confidence, to rank by: {reply['confidence']}."
    return "\n\n".join(
        [
            f"Status: {reply['status']}. {reply['meaning']}{confidence}",
            *_headed(parts),
            *_headed(reply["outputs"]),
            f"Cost: {describe_cost(reply['usage'])}{models}.",
        ]
    )


def _headed(parts: Mapping[str, str | None]) -> list[str]:
    return [f"{heading}:\n{text.rstrip()}" for heading, text in parts.items() if text]


def _listed(items: Iterable[str]) -> str:
    return "\n".join("- " + item.replace("\n", "\n  ") for item in items)


def _ending(explanation: str) -> str:
    """Reasoning ends on its conclusion."""
    return (
        explanation if len(explanation) <= LONGEST_EXPLANATION else f"…{explanation[-LONGEST_EXPLANATION:]}"
    )


def _sendable(value: Any) -> Any:
    """Half a character, as from a file's name, can't be written as UTF-8, and would end the server."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
