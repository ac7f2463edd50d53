"""Which models have a prompt cache that lowers the bill, and how each is asked to use it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..state.settings import Model
from .prices import LEAST_CACHED_TOKENS, cache_prices
from .providers import identify
from .users_cache import users_cache


class CacheRules(NamedTuple):
    minimum: int
    """Tokens. No shorter beginning is kept."""
    seconds: float = 300.0
    """How long an entry that nobody reads is sure to last."""
    mark: Mapping[str, Any] = {}
    """What the last block of an entry must carry. It is empty where the provider finds entries itself."""
    writes_unasked: bool = False
    """Whether it bills the writing of a whole prompt, unless it is told to write only what is marked."""


CLAUDE = CacheRules(LEAST_CACHED_TOKENS, mark={"cache_control": {"type": "ephemeral"}})
NEWER_OPENAI = CacheRules(
    1024, 1800.0, {"prompt_cache_breakpoint": {"mode": "explicit"}}, writes_unasked=True
)
OLDER_OPENAI = CacheRules(1024)
GEMINI = CacheRules(2048)

_OWN_OPTIONS = ("cache_control", "prompt_cache_options", "prompt_cache_key")


def cache_rules(model: Model) -> CacheRules | None:
    """None for compatible servers, other hosts and other clients, whose prompts go as they are."""
    provider, name = identify(model)
    # Marks depend on earlier calls, so a LangChain cache would not know a marked prompt again.
    if users_cache(model) is not None or _has_own_options(model):
        return None
    if provider == "anthropic":
        return CLAUDE if name.startswith("claude") else None
    if provider not in ("openai", "azure_openai", "azure", "google_genai"):
        return None
    prices = cache_prices(model)
    if prices.seller == "google" and prices.for_reading:
        return GEMINI
    if prices.seller in ("openai", "azure") and prices.for_reading:
        return NEWER_OPENAI if prices.for_writing else OLDER_OPENAI
    return None


def _has_own_options(model: Model) -> bool:
    """Whether the owner of a chat model has said how it uses the provider's cache."""
    if isinstance(model, str):
        return False
    given = (vars(model), getattr(model, "model_kwargs", None), getattr(model, "extra_body", None))
    return any(options.get(name) for options in given if options for name in _OWN_OPTIONS)
