"""Why a reply ended. Only a reason that is known to mean "complete" makes it whole."""

from typing import Literal

from langchain_core.messages import AIMessage

Finish = Literal["complete", "unstated", "out of tokens", "blocked", "garbled", "broke off", "other"]

# The provider's own word comes under one of the first four keys, and LangChain's for it under the last.
_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "normalized_finish_reason")
# Where the two words differ, the earlier line holds.
_MEANINGS: dict[Finish, set[str]] = {
    "blocked": {"refusal", "content_filter", "safety", "model_armor"},
    "out of tokens": {"length", "max_tokens", "model_length", "model_context_window_exceeded"},
    # LangChain calls this an error, but the mistake is the model's.
    "garbled": {"malformed_function_call"},
    "broke off": {"error", "network_error", "abort", "insufficient_system_resource"},
    "complete": {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete"},
}


def finish_of(message: AIMessage) -> Finish:
    if message.additional_kwargs.get("refusal"):
        return "blocked"
    if not (reasons := {reason.lower() for reason in finish_reasons(message)}):
        return "unstated"
    for finish, words in _MEANINGS.items():
        if reasons & words:
            return finish
    return "other"


def name_unstated_cut(message: AIMessage, cap: int | None) -> None:
    """Gives a reply that has no finish reason, and that filled its cap, the reason that it lacks."""
    if cap and output_tokens(message) >= cap and finish_of(message) == "unstated":
        message.response_metadata["finish_reason"] = "length"


def output_tokens(message: AIMessage) -> int:
    return message.usage_metadata["output_tokens"] if message.usage_metadata else 0


def finish_reasons(message: AIMessage) -> list[str]:
    return [str(reason) for key in _KEYS if (reason := message.response_metadata.get(key))]
