"""Which model is meant, and whether it can be called."""

import asyncio

from ..state.environment import Access, load_dotenv, variable
from ..state.errors import InputError
from ..state.settings import Model
from .prices import price
from .providers import (
    CHOICES,
    access_to,
    call_seconds,
    hosted_client,
    identify,
    is_local,
    is_openai,
    key_name,
    split,
)

DEFAULTS = {"openai": "gpt-6-luna", "google_genai": "gemini-3.5-flash-lite"}
_NEED_A_KEY = {*DEFAULTS, "anthropic", "cohere", "deepseek", "groq", "mistralai", "together", "xai"}
_usable: set[tuple[str, Access]] = set()
"""The hosted models that have passed, so that later runs need no thread for them."""


class NoModelError(InputError):
    """No model is named, and no key says which provider to use."""


def default_model() -> str:
    if named := variable("RIPIENO_MODEL"):
        return named.strip()
    for provider, name in DEFAULTS.items():
        if variable(key_name(provider)):
            return f"{provider}:{name}"
    raise NoModelError(
        f"No model is set. Set OPENAI_API_KEY or GOOGLE_API_KEY, or set model or RIPIENO_MODEL to {CHOICES}."
    )


def label(model: Model) -> str:
    """The model's name for people to read."""
    if isinstance(model, str):
        return model
    provider, name = identify(model)
    return f"{provider}:{name}" if name else type(model).__name__


async def require_model(model: Model, *, images: bool) -> None:
    """Raise InputError if the model can't be called. Afterwards `price` does not block."""
    await load_dotenv()
    call_seconds()
    hosted = (model, access_to(split(model)[0])) if isinstance(model, str) and not is_local(model) else None
    if hosted not in _usable:
        await asyncio.to_thread(_require, model, images)
        _usable.update(filter(None, [hosted]))


def _require(model: Model, images: bool) -> None:
    if isinstance(model, str) and is_local(model):
        from .embedded import require_embedded

        require_embedded(model, images=images)
    elif isinstance(model, str):
        _require_hosted(model)
    price(model, 0, 0)


def _require_hosted(model: str) -> None:
    provider, name = split(model)
    if not (provider and name.strip()):
        raise InputError(f"The model {model!r} needs both a provider and a name. Use {CHOICES}.")
    access = access_to(provider)
    if provider not in DEFAULTS:
        hosted_client(model, access)  # Only LangChain knows its other providers, and what each one needs.
    keyless_server = provider != "google_genai" and not is_openai(access.endpoint)
    if provider in _NEED_A_KEY and not (access.key or keyless_server):
        raise InputError(
            f"The model {model!r} needs a key. Set {key_name(provider)} in the environment or .env, "
            "or use the model local, which needs none."
        )
