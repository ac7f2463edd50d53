"""A call's cost and a model's window, by the list that comes with genai-prices. Nothing is fetched."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ..state.settings import Model
from .providers import access_to, identify, is_local, split
from .tiers import tier_of

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

_RELEASE = re.compile(r"([-@](latest|preview|\d{8}|\d{4}-\d\d-\d\d|\d\d-\d\d|\d\d-\d{4}|00\d)){1,3}$")
# The list lacks the tiers of most of these sellers' models. Priority is taken at the top of its range.
_UNLISTED_TIERS = {"google": {"flex": 0.5, "priority": 2.0}, "azure": {"flex": 0.5, "priority": 2.0}}


class CacheUse(NamedTuple):
    """The input tokens that a provider's prompt cache served or stored. Each kind has its own price."""

    read: int = 0
    written: int = 0
    written_for_an_hour: int = 0

    @property
    def total(self) -> int:
        return sum(self)


class CachePrices(NamedTuple):
    """Which uses of the prompt cache have a price of their own, and whose list says so."""

    seller: str = ""
    for_reading: bool = False
    for_writing: bool = False


NO_CACHE = CacheUse()
LEAST_CACHED_TOKENS = 512
"""No provider caches a shorter prompt."""


def price(
    model: Model,
    input_tokens: int,
    output_tokens: int,
    *,
    cache: CacheUse = NO_CACHE,
    tier: Mapping[str, str] | None = None,
    wanted: str | None = None,
) -> float | None:
    """In US dollars, or None where the price is unknown. The tokens of `cache` are among `input_tokens`.

    `tier` is the service tier that a reply names. Before there is one, `wanted` is the setting.
    """
    if is_local(model):
        return 0.0
    if (listing := _listing_of(model)) is None:
        return None
    from genai_prices import Usage

    seller, entry = listing
    usage = Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=cache.read,
        cache_write_tokens=cache.written + cache.written_for_an_hour,
        cache_write_1h_tokens=cache.written_for_an_hour,
    )
    if not tier and (asked := tier_of(model, wanted)):
        tier = {"service_tier": asked}
    context = dict(tier or {})
    dollars = entry.calc_price(usage, seller, price_context=context).total_price
    factor = _UNLISTED_TIERS.get(seller.id, {}).get(context.get("service_tier", ""))
    if factor and dollars == entry.calc_price(usage, seller).total_price:
        return factor * float(dollars)
    return float(dollars)


def highest_price(
    model: Model, input_tokens: int, output_tokens: int, *, wanted: str | None = None
) -> float | None:
    """For a call that is yet to be made, and that may write all of its prompt to the provider's cache."""
    may_write = input_tokens >= LEAST_CACHED_TOKENS and cache_prices(model).for_writing
    return price(
        model, input_tokens, output_tokens, cache=CacheUse(written=input_tokens * may_write), wanted=wanted
    )


def cache_prices(model: Model) -> CachePrices:
    if is_local(model) or (listing := _listing_of(model)) is None:
        return CachePrices()
    seller, entry = listing
    prices = entry.get_prices(datetime.now(UTC))
    return CachePrices(seller.id, prices.cache_read_mtok is not None, prices.cache_write_mtok is not None)


def listed_window(model: Model) -> int | None:
    listing = _listing_of(model)
    return listing[1].context_window if listing else None


def models_with_window(provider: str, window: int) -> list[str]:
    from genai_prices.data_snapshot import get_snapshot

    return [
        one.id
        for one in get_snapshot().find_provider(None, provider, None).models
        if one.context_window == window
    ]


def _listing_of(model: Model) -> "tuple[Provider, ModelInfo] | None":
    if isinstance(model, str):
        provider, name = split(model)
        return _listing(provider, name, access_to(provider).endpoint)
    return _listing(*identify(model), getattr(model, "openai_api_base", None))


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
    for spelling in (name, _RELEASE.sub("", name)):
        with suppress(LookupError):
            seller, entry = prices.find_provider_model(spelling, None, provider, None)
            if _is_the_same_model(spelling, entry):
                return seller, entry
    return None


def _is_the_same_model(name: str, entry: "ModelInfo") -> bool:
    """Some entries match any name that holds theirs, which would give a new model an old one's price."""
    matches_loosely = entry.is_match(f"{name}-other") or entry.is_match(f"other-{name}")
    return not matches_loosely or _family(name) == _family(entry.id)


def _family(name: str) -> str:
    return _RELEASE.sub("", name.lower()).replace(".", "-")
