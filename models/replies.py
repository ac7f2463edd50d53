"""Reading a provider's message: its text, and whether it can be trusted to be whole."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage

from ..state.result import Usage
from .faults import Fault, safe_line
from .finishes import finish_of, finish_reasons
from .thinking import without_thinking
from .truncation import truncation

Flaw = Literal["cut off", "blocked", "empty"]

SILENCE_TOKENS = 8
"""A reply with no text that cost more than this was spent on thinking that the provider hid."""


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str
    """As JSON text, or whatever the model wrote in its place."""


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


def read_text(message: AIMessage) -> str:
    # JSON can carry half of a surrogate pair, which can't be stored or printed.
    return without_thinking(message.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def read_tool_calls(message: AIMessage) -> tuple[ToolCall, ...]:
    valid = [(call, json.dumps(call["args"], ensure_ascii=False)) for call in message.tool_calls]
    garbled = [(call, call["args"] or "") for call in message.invalid_tool_calls]
    return tuple(
        ToolCall(call["id"] or f"call_{uuid4().hex}", call["name"] or "", arguments)
        for call, arguments in (*valid, *garbled)
    )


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
    if finish == "unstated" and not (message.content or _output_tokens(message)):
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
    silent = not message.text.strip() and _output_tokens(message) <= SILENCE_TOKENS
    return finish == "garbled" or (silent and finish in ("complete", "unstated"))


def _output_tokens(message: AIMessage) -> int:
    return message.usage_metadata["output_tokens"] if message.usage_metadata else 0
