"""Whether a server cut the prompt and answered what was left, as Ollama does. Only its count shows it."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage

from .tokens import fewest_tokens
from .usage import cache_use

SHARE_READ = 0.8
"""Of the fewest tokens that the prompt can have. The rest is a margin for unusual tokenizers."""
WINDOW_STEP = 1024
WINDOW_SLACK = 8
"""A cut prompt fills the window or half of it, give or take a few tokens."""


def truncation(prompt: Sequence[BaseMessage], message: AIMessage) -> str | None:
    """What shows that the prompt was cut, if anything does."""
    read = message.usage_metadata["input_tokens"] if message.usage_metadata else 0
    metadata = message.response_metadata
    if metadata.get("system_fingerprint") == "fp_ollama" or metadata.get("model_provider") == "ollama":
        cached_apart, advice = 0, " OLLAMA_CONTEXT_LENGTH sets the server's window."
    elif _fills_a_window(read):
        cached_apart, advice = cache_use(message).total, ""
    else:
        return None  # Other low counts come from caches that go unreported, and from mocks.
    if not read or read + cached_apart >= SHARE_READ * (sent := fewest_tokens(prompt)):
        return None
    return f"The server read only {read:,} tokens of about {sent:,} or more.{advice}"


def _fills_a_window(tokens: int) -> bool:
    windows = max(round(tokens / WINDOW_STEP), 1)
    return abs(tokens - windows * WINDOW_STEP) <= WINDOW_SLACK
