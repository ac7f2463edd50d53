"""How many tokens a model can take in at once."""

from functools import cache

from langchain_core.language_models import BaseChatModel

from ..state.environment import Access
from ..state.settings import Model
from .embedded.names import CONTEXT_TOKENS
from .prices import listed_window, models_with_window
from .providers import client_of, hosted_client, identify, is_local

UNKNOWN_WINDOW = 32_000
OLLAMA_WINDOW = 4096
"""Its server's default, whatever the model could take."""


def window_of(model: Model) -> int:
    """By LangChain's profile of the model, or else the price list. Blocks while its provider is imported."""
    if is_local(model):
        return CONTEXT_TOKENS
    chat = client_of(model)
    provider, window = identify(chat)[0], listed_window(model)
    if provider == "ollama":
        return getattr(chat, "num_ctx", None) or OLLAMA_WINDOW
    if provider in ("openai", "azure"):
        return _openai_input(chat, window) or (window and _input_of_its_like(window)) or UNKNOWN_WINDOW
    return (chat.profile or {}).get("max_input_tokens") or window or UNKNOWN_WINDOW


def _openai_input(chat: BaseChatModel, window: int | None) -> int | None:
    """OpenAI's reasoning models set their longest reply aside, but most profiles give the whole window."""
    profile = chat.profile or {}
    tokens, reply = profile.get("max_input_tokens"), profile.get("max_output_tokens") or 0
    is_whole_window = tokens and tokens > reply and tokens >= (window or 0)
    return tokens - reply if tokens and is_whole_window and profile.get("reasoning_output") else tokens


@cache
def _input_of_its_like(window: int) -> int:
    """The price list has no input limits. Those of OpenAI's models that share a window share that too."""
    alike = (
        hosted_client(f"openai:{name}", Access(None, None)) for name in models_with_window("openai", window)
    )
    return min(next(filter(None, (_openai_input(chat, window) for chat in alike)), window), window)
