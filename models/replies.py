"""Reading a provider's message: its text, and whether it can be trusted to be whole."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage

from ..state.result import Usage
from .faults import Fault, safe_line
from .finishes import finish_of, finish_reasons, output_tokens
from .thinking import without_thinking
from .truncation import truncation

Flaw = Literal["cut off", "blocked", "empty"]

SILENCE_TOKENS = 8
"""A reply with no text that cost more than this was spent on thinking that the provider hid."""


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str
    """As the model wrote them: JSON text, the beginning of one, or whatever came in its place."""


@dataclass(frozen=True)
class Reply:
    text: str
    """Without the model's private thinking."""
    usage: Usage
    flaw: Flaw | None
    """Why the text must not be read as an answer."""
    out_of_budget: bool = False
    """Whether it is cut off or empty because the budget afforded no more."""
    tool_calls: tuple[ToolCall, ...] = ()
    left_images_out: bool = False
    """Whether the model was asked without the images that its prompt could spare."""
    probabilities: dict[str, float] = field(default_factory=dict)
    """Of the tokens of each value of a JSON reply, by its path, where they were asked for and given."""


def read_text(message: AIMessage) -> str:
    # JSON can carry half of a surrogate pair, which can't be stored or printed.
    return without_thinking(message.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def read_tool_calls(message: AIMessage) -> tuple[ToolCall, ...]:
    parsed = (*message.tool_calls, *message.invalid_tool_calls)
    calls = _as_written(message) or [(call["id"], call["name"], call["args"]) for call in parsed]
    texts = [_json_text(arguments) or "{}" for _, _, arguments in calls]
    # No arguments mean an empty object, unless the reply was cut before they began.
    if calls and not calls[-1][2] and finish_of(message) in ("out of tokens", "blocked"):
        texts[-1] = ""
    return tuple(
        ToolCall(call_id or f"call_{uuid4().hex}", name or "", text)
        for (call_id, name, _), text in zip(calls, texts, strict=True)
    )


def _as_written(message: AIMessage) -> list[tuple[str | None, str | None, Any]]:
    """Each call's id, name and arguments, where they are at hand. LangChain's reading completes cut ones."""
    if isinstance(message, AIMessageChunk):
        return [(call["id"], call["name"], call["args"]) for call in message.tool_call_chunks]
    if calls := message.additional_kwargs.get("tool_calls"):  # Chat Completions
        functions = [(call.get("id"), call["function"]) for call in calls if "function" in call]
        return [(id_, function.get("name"), function.get("arguments")) for id_, function in functions]
    return [  # The Responses API
        (block.get("call_id"), block.get("name"), block.get("arguments"))
        for block in message.content
        if isinstance(block, dict) and block.get("type") == "function_call"
    ]


def _json_text(arguments: Any) -> str | None:
    return arguments if isinstance(arguments, str | None) else json.dumps(arguments, ensure_ascii=False)


def find_fault(prompt: Sequence[BaseMessage], message: AIMessage) -> Fault | None:
    """The provider's failure, where it came in the shape of a reply."""
    finish = finish_of(message)
    if blocked_for := (message.response_metadata.get("prompt_feedback") or {}).get("block_reason"):
        name = getattr(blocked_for, "name", blocked_for)
        return Fault(safe_line(f"The prompt was blocked ({name}).", []), "filtered")
    if finish == "broke off":
        return Fault(
            f"The server broke off its reply (finish reason {finish_reasons(message)[0]}).", "passing"
        )
    if finish == "unstated" and not (message.content or output_tokens(message)):
        return Fault("The server's reply held nothing, not even a finish reason.", "passing")
    if evidence := truncation(prompt, message):
        return Fault(evidence, "overflow")
    return None


def find_flaw(message: AIMessage, text: str) -> Flaw | None:
    finish = finish_of(message)
    if finish in ("complete", "unstated"):
        return None if text else "empty"
    return "blocked" if finish == "blocked" else "cut off"


def is_glitch(message: AIMessage) -> bool:
    """Whether the model stumbled in a way that another try may mend: it garbled a reply, or said nothing."""
    finish = finish_of(message)
    silent = not message.text.strip() and output_tokens(message) <= SILENCE_TOKENS
    return finish == "garbled" or (silent and finish in ("complete", "unstated"))
