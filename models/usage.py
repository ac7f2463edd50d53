"""What a reply used and cost, from the provider's report."""

from collections.abc import Mapping, Sequence

from langchain_core.messages import AIMessage, BaseMessage

from ..state.result import Usage
from ..state.settings import Model
from .prices import CacheUse, price
from .tokens import estimate_tokens, text_tokens


def read_usage(model: Model, prompt: Sequence[BaseMessage], message: AIMessage) -> Usage:
    """What one attempt used, estimated where the server does not say. `calls` is left to the caller."""
    reported, cache = message.usage_metadata or {}, cache_use(message)
    input_tokens = reported.get("input_tokens") or 0
    if cache.total > input_tokens:  # Then this server counts them apart.
        input_tokens += cache.total
    input_tokens = input_tokens or estimate_tokens(prompt, model)
    # Some servers count thinking only in the total.
    unlisted = reported.get("total_tokens", 0) - input_tokens
    output_tokens = max(reported.get("output_tokens", 0), unlisted) or text_tokens(message.text)
    thinking = _detail(reported.get("output_token_details", {}), "reasoning")
    if not thinking and (visible := reported.get("output_tokens")):
        thinking = output_tokens - visible
    cost = price(model, input_tokens, output_tokens, cache=cache, tier=_tier(message))
    return Usage(
        calls=0,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cached_tokens=cache.read,
        cache_write_tokens=cache.total - cache.read,
        reasoning_tokens=min(thinking, output_tokens),
        cost=cost,
    )


def cache_use(message: AIMessage) -> CacheUse:
    details = (message.usage_metadata or {}).get("input_token_details", {})
    # Gateways to Claude pass on Anthropic's own fields, which LangChain's OpenAI client does not read.
    passed_on = message.response_metadata.get("token_usage") or {}

    def count(kind: str) -> int:
        return _detail(details, kind) or passed_on.get(f"{kind}_input_tokens") or 0

    return CacheUse(
        read=count("cache_read"),
        written=count("cache_creation") + count("ephemeral_5m_input_tokens"),
        written_for_an_hour=count("ephemeral_1h_input_tokens"),
    )


def _detail(details: Mapping[str, object], kind: str) -> int:
    """LangChain puts a service tier before the name, as in "flex_cache_read"."""
    return sum(tokens for name, tokens in details.items() if name.endswith(kind) and isinstance(tokens, int))


def _tier(message: AIMessage) -> dict[str, str]:
    """OpenAI names the tier beside its usage, and Anthropic within it."""
    metadata = message.response_metadata
    said = {**usage, **metadata} if isinstance(usage := metadata.get("usage"), dict) else metadata
    return {name: said[name] for name in ("service_tier", "speed") if said.get(name)}
