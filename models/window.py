"""How many tokens a model can take in at once."""

from ..state.settings import Model
from .embedded.names import CONTEXT_TOKENS
from .providers import access_to, hosted_client, identify, is_local, split

UNKNOWN_WINDOW = 32_000
OLLAMA_WINDOW = 4096
"""Its server's default, whatever the model could take."""


def window_of(model: Model) -> int:
    """By the profile that LangChain keeps of the model. Blocks while its provider is imported."""
    if is_local(model):
        return CONTEXT_TOKENS
    chat = hosted_client(model, access_to(split(model)[0])) if isinstance(model, str) else model
    if identify(chat)[0] == "ollama":
        return getattr(chat, "num_ctx", None) or OLLAMA_WINDOW
    return (chat.profile or {}).get("max_input_tokens") or UNKNOWN_WINDOW
