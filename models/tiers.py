"""Service tiers: which one a model is asked for, by what name, and which one served the call."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage

from ..state.settings import Model
from .providers import call_seconds, identify, is_local
from .quotas import on_headers

FLEX_CALL_SECONDS = 900.0
"""OpenAI, Azure and Google all advise this limit, since a flex call may wait in their queue."""

_OPENAI = {"flex": "flex", "default": "default", "priority": "priority"}
_PROVIDERS_NAMES = {
    "openai": _OPENAI,
    "azure_openai": _OPENAI,
    "azure": _OPENAI,  # As a user's own client calls itself.
    "google_genai": _OPENAI | {"default": "standard"},
    "groq": {"flex": "flex", "default": "on_demand"},
}


def tier_of(model: Model, wanted: str | None) -> str | None:
    """The tier that its calls ask for, by the provider's name for it. A user's own model keeps its own."""
    own = getattr(model, "service_tier", None)
    if own and not isinstance(model, str) and "service_tier" in model.model_fields_set:
        return getattr(own, "value", own)
    return wanted and _PROVIDERS_NAMES.get(identify(model)[0], {}).get(wanted)


def seconds_for(tier: str | None) -> float:
    return call_seconds(FLEX_CALL_SECONDS) if tier == "flex" else call_seconds()


def asking_for(chat: BaseChatModel, tier: str | None) -> dict[str, Any]:
    """The client's fields. Gemini's timeout also tells the server how long to keep the call in its queue."""
    if tier == "flex" and identify(chat)[0] == "google_genai":
        return {"service_tier": tier, "timeout": seconds_for(tier)}
    return {"service_tier": tier} if tier else {}


class Served:
    """The tier that served a call, which need not be the one that it asked for."""

    def __init__(self, asked: str | None) -> None:
        self._tier = asked

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Gemini names it in a header, which LangChain drops."""
        listener = on_headers.get()

        def hear(headers: Mapping[str, str]) -> None:
            self._tier = self._tier and headers.get("x-gemini-service-tier", self._tier)
            if listener:
                listener(headers)

        token = on_headers.set(hear)
        try:
            yield
        finally:
            on_headers.reset(token)

    def name_in(self, message: AIMessage) -> str | None:
        """Puts it where OpenAI's replies have it, for the price to go by."""
        if self._tier and not message.response_metadata.get("service_tier"):
            message.response_metadata["service_tier"] = self._tier
        return message.response_metadata.get("service_tier")


def warn_unless_flex(model: Model, name: str, tier: str | None) -> None:
    """For a user who expects half the price. The run goes on, since its other models may have the tier."""
    if tier != "flex" and not is_local(model):
        _warn_once(name)


@cache
def _warn_once(name: str) -> None:
    logging.getLogger(__name__).warning(
        "%s is not served on the flex tier, so it costs its full price.", name
    )
