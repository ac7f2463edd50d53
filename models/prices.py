"""What a call costs, by the price list that comes with genai-prices. Nothing is fetched."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from ..state.settings import Model
from .providers import access_to, identify, is_local, split

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

_RELEASE = re.compile(r"(-(latest|preview|\d{8}|\d{4}-\d\d-\d\d|\d\d-\d\d|\d\d-\d{4}|00\d)){1,3}$")


def price(model: Model, input_tokens: int, output_tokens: int, *, cached_tokens: int = 0) -> float | None:
    """In US dollars, or None where the price is unknown. `cached_tokens` are among `input_tokens`."""
    if is_local(model):
        return 0.0
    if isinstance(model, str):
        provider, name = split(model)
        listing = _listing(provider, name, access_to(provider).endpoint)
    else:
        listing = _listing(*identify(model), getattr(model, "openai_api_base", None))
    if listing is None:
        return None
    from genai_prices import Usage

    seller, entry = listing
    cached_tokens = min(cached_tokens, input_tokens)
    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=cached_tokens)
    return float(entry.calc_price(usage, seller).total_price)


@lru_cache(maxsize=256)
def _listing(provider: str, name: str, endpoint: str | None) -> "tuple[Provider, ModelInfo] | None":
    if not name:
        return None
    from genai_prices.data_snapshot import get_snapshot

    prices, name = get_snapshot(), name.lower().removeprefix("models/")
    # A known host sells at its own prices. Any other is taken for a gateway to the named provider.
    if endpoint:
        with suppress(LookupError):
            provider = prices.find_provider(None, None, endpoint).id
    try:
        seller, entry = prices.find_provider_model(name, None, provider, None)
    except LookupError:
        return None
    return (seller, entry) if _is_the_same_model(name, entry) else None


def _is_the_same_model(name: str, entry: "ModelInfo") -> bool:
    """Some entries match any name that holds theirs, which would give a new model an old one's price."""
    matches_loosely = entry.is_match(f"{name}-other") or entry.is_match(f"other-{name}")
    return not matches_loosely or _RELEASE.sub("", name) == _RELEASE.sub("", entry.id.lower())
