"""Reading a provider's message: its text, whether it can be trusted to be whole, and what it cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from langchain_core.messages import AIMessage, BaseMessage

from ..state.result import Usage
from ..state.settings import Model
from .prices import price
from .thinking import without_thinking
from .tokens import estimate_tokens, text_tokens

Flaw = Literal["cut off", "blocked", "empty"]

SILENCE_TOKENS = 8
"""A reply with no text that cost more than this was spent on thinking that the provider hid."""

_FINISH_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")
_CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
_BLOCKED = {"refusal", "content_filter", "safety"}
_BROKE_OFF = {"error", "abort", "insufficient_system_resource"}


@dataclass(frozen=True)
class Reply:
    text: str
    """Without the model's private thinking."""
    usage: Usage
    flaw: Flaw | None
    """Why the text must not be read as an answer."""
    out_of_budget: bool = False
    """Whether it is cut off or empty because the budget afforded no more."""


def read_text(message: AIMessage) -> str:
    # JSON can carry half of a surrogate pair, which can't be stored or printed.
    return without_thinking(message.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def find_flaw(message: AIMessage, text: str) -> Flaw | None:
    finish = _finish_reasons(message)
    prompt_blocked = (message.response_metadata.get("prompt_feedback") or {}).get("block_reason")
    if finish & _BLOCKED or prompt_blocked or message.additional_kwargs.get("refusal"):
        return "blocked"
    # Gemini says OTHER when it stops early and won't say why.
    if finish & (_CUT_OFF | _BROKE_OFF) or message.response_metadata.get("finish_reason") == "OTHER":
        return "cut off"
    return None if text else "empty"


def is_glitch(message: AIMessage, flaw: Flaw | None) -> bool:
    """Whether the server failed, rather than the model: it broke off, or sent nothing at all."""
    spent = message.usage_metadata["output_tokens"] if message.usage_metadata else 0
    thought = message.text.strip() or spent > SILENCE_TOKENS
    return bool(_finish_reasons(message) & _BROKE_OFF) or (flaw == "empty" and not thought)


def read_usage(model: Model, prompt: Sequence[BaseMessage], message: AIMessage) -> Usage:
    """What one attempt used, estimated where the server does not say. `calls` is left to the caller."""
    reported = message.usage_metadata or {}
    input_tokens = reported.get("input_tokens") or estimate_tokens(prompt)
    # Some servers count thinking only in the total.
    unlisted = reported.get("total_tokens", 0) - input_tokens
    output_tokens = max(reported.get("output_tokens", 0), unlisted) or text_tokens(message.text)
    cached = reported.get("input_token_details", {}).get("cache_read") or 0
    cost = price(model, input_tokens, output_tokens, cached_tokens=cached)
    return Usage(calls=0, input_tokens=input_tokens, output_tokens=output_tokens, cost=cost)


def _finish_reasons(message: AIMessage) -> set[str]:
    return {str(message.response_metadata.get(key)).lower() for key in _FINISH_KEYS}
