"""From a model's name to its key, its endpoint and its LangChain client. Only its provider is imported."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from ..state.environment import Access, access, variable
from ..state.errors import InputError
from ..state.settings import Model
from .faults import safe_line

CHOICES = "openai:NAME, google_genai:NAME, PROVIDER:NAME for another installed LangChain provider, or local"
OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 15
CALL_SECONDS = 600.0

_KEY_NAMES = {"google_genai": ("GOOGLE_API_KEY", "GEMINI_API_KEY"), "mistralai": ("MISTRAL_API_KEY",)}
_ENDPOINT_NAMES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "google_genai": ("GOOGLE_GEMINI_BASE_URL",),
}


def split(model: str) -> tuple[str, str]:
    """The provider and the model's own name."""
    provider, _, name = model.partition(":")
    return provider, name


def identify(model: Model) -> tuple[str, str]:
    """The same, also for a user's own chat model, whose name is empty if it has none."""
    if isinstance(model, str):
        return split(model)
    about = model._get_ls_params()
    return about.get("ls_provider", ""), about.get("ls_model_name", "")


def is_local(model: object) -> bool:
    return isinstance(model, str) and split(model)[0] == "local"


def is_openai(endpoint: str | None) -> bool:
    """Whether this is OpenAI itself, as it is by default, and not a compatible server."""
    return (endpoint or OPENAI_URL).rstrip("/") == OPENAI_URL


def speaks_openai(chat: BaseChatModel) -> bool:
    """Whether this is LangChain's client for OpenAI, or one that is built on it, such as Azure's."""
    return "use_responses_api" in type(chat).model_fields


def is_ollama(chat: BaseChatModel) -> bool:
    return "num_ctx" in type(chat).model_fields


def key_name(provider: str) -> str:
    return _name_in_use(_KEY_NAMES.get(provider, (f"{provider.upper()}_API_KEY",)))


def access_to(provider: str) -> Access:
    """The provider's key and endpoint, as the environment has them now."""
    endpoint_name = _name_in_use(_ENDPOINT_NAMES.get(provider, (f"{provider.upper()}_BASE_URL",)))
    key, endpoint = (value and value.strip() for value in access(key_name(provider), endpoint_name))
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{key_name(provider)} holds a character that no key has. Copy the key again.")
    if endpoint and not re.match(r"https?://[^\s/]\S*$", endpoint, re.IGNORECASE):
        raise InputError(f"{endpoint_name} must be a URL that starts with http:// or https://.")
    return Access(key, endpoint)


def _name_in_use(names: tuple[str, ...]) -> str:
    return next(filter(variable, names), names[0])


def call_seconds(default: float = CALL_SECONDS) -> float:
    with suppress(ValueError):
        if (seconds := float(variable("RIPIENO_CALL_TIMEOUT") or default)) > 0:
            return seconds
    raise InputError("RIPIENO_CALL_TIMEOUT must be a positive number of seconds, such as 600.")


def local_client(model: str) -> BaseChatModel:
    """The embedded model's client. Blocks while its server starts, at first or after a crash."""
    from .embedded import start_embedded

    return _openai("local", start_embedded(model), proxies=False)


def client_of(model: Model) -> BaseChatModel:
    """For a hosted model or a user's own. Blocks while its provider is imported."""
    return hosted_client(model, access_to(split(model)[0])) if isinstance(model, str) else model


@cache
def hosted_client(model: str, access: Access) -> BaseChatModel:
    """The model's client, with its own retries and streaming off. Blocks while it imports."""
    provider, name = split(model)
    try:
        if provider == "openai":
            return _openai(name, access, proxies=True)
        if provider == "google_genai":
            return _gemini(name, access)
        # The URL of one deployment belongs to Azure's older API, which LangChain's own client speaks.
        if provider == "azure_openai" and access.endpoint and "/deployments/" not in access.endpoint:
            resource = re.sub(r"(/openai(/v1)?)?/*$", "", access.endpoint)
            return _openai(name, Access(access.key, f"{resource}/openai/v1"), proxies=True)
        return _other(provider, name, access)
    except Exception as error:
        raise InputError(f"Can't use the model {model!r}: {safe_line(str(error), [access.key])}") from None


@cache
def _openai(name: str, access: Access, *, proxies: bool) -> BaseChatModel:
    import httpx2

    from .connections import Connections, tls_context
    from .openai_chat import ChatOpenAI

    endpoint = access.endpoint or OPENAI_URL
    return ChatOpenAI(
        model=name,
        # Both are always given, or the client would look in the environment by rules of its own.
        api_key=SecretStr(access.key or "no-key"),
        base_url=endpoint,
        # Some of OpenAI's own models speak only its Responses API, and the client knows which.
        use_responses_api=None if is_openai(endpoint) else False,
        max_retries=0,
        disable_streaming=True,
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        openai_proxy=None,
        http_socket_options=(),
        http_client=httpx2.Client(verify=tls_context(), trust_env=False),  # Required, but never used.
        http_async_client=httpx2.AsyncClient(transport=Connections(proxies=proxies), follow_redirects=True),
    )


def _gemini(name: str, access: Access) -> BaseChatModel:
    from langchain_google_genai import ChatGoogleGenerativeAI

    from .connections import Connections, tls_context

    return ChatGoogleGenerativeAI(
        model=name,
        api_key=access.key or "no-key",  # Without one, it still tells the model's window.
        base_url=access.endpoint,
        max_retries=1,  # This client counts attempts.
        disable_streaming=True,
        client_args={"transport": Connections(proxies=True), "verify": tls_context()},
    )


def _other(provider: str, name: str, access: Access) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    given: dict[str, Any] = {"api_key": access.key, "base_url": access.endpoint}
    options = {option: value for option, value in given.items() if value}
    return init_chat_model(name, model_provider=provider, max_retries=0, disable_streaming=True, **options)
