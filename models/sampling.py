"""Passes the user's sampling settings to a client, as far as it and its provider take them."""

from collections.abc import Mapping
from typing import Any

from langchain_core.language_models import BaseChatModel

from ..state.settings import Sampling
from .providers import is_ollama, is_openai

SEED_STRIDE = 1_000_003
"""Far apart, so that runs with neighbouring seeds share no call."""
SEEDS = 2**31
"""Gemini takes no larger one."""

_OLLAMA_NAMES = {"repetition_penalty": "repeat_penalty"}


def for_call(sampling: Sampling, number: int) -> Sampling:
    """With one seed, attempts by one method would be one opinion. Servers take a negative seed for none."""
    seed = sampling.get("seed", -1)
    return sampling if seed < 0 else {**sampling, "seed": (seed + number * SEED_STRIDE) % SEEDS}


def sampled_with(chat: BaseChatModel, sampling: Mapping[str, Any]) -> dict[str, Any]:
    """The changes to the client's fields. What its owner set stays."""
    fields = type(chat).model_fields
    named = {_OLLAMA_NAMES.get(name, name) if is_ollama(chat) else name: sampling[name] for name in sampling}
    changes = {name: named[name] for name in named if name in fields and getattr(chat, name) is None}
    others = {name: named[name] for name in named if name not in fields}
    if others and not is_openai(getattr(chat, "openai_api_base", None)):
        changes["extra_body"] = others | (getattr(chat, "extra_body", None) or {})
    return changes


def complained_of(sampling: Mapping[str, Any], reason: str) -> list[str]:
    """The settings that a provider names. Gemini writes `topP`, and says only "penalty" of either."""
    said = reason.lower().replace("_", "")
    named = [name for name in sampling if name.replace("_", "") in said]
    return named or [name for name in sampling if name.endswith("penalty") and "penalty" in said]


def identity(name: str, value: Any) -> str:
    """A model that refuses one value may take another, but one that refuses a seed refuses all."""
    return name if name == "seed" else f"{name}={value}"
