"""Less thought for a call whose reply is one word."""

import re
from typing import Any

from langchain_core.language_models import BaseChatModel

from .faults import Fault

# Below "low", models stop thinking altogether, and each provider has other names for that.
_ABOVE_LOW = ("medium", "high", "xhigh", "max")
_OTHER_CONTROLS = ("thinking_budget", "thinking_config", "extra_body", "model_kwargs")
_EFFORT = re.compile(r"effort|thinking.?level|['\"`]low['\"`]", re.IGNORECASE)


def lowered_effort(chat: BaseChatModel) -> dict[str, Any]:
    """The changes that make `chat` think little, if it would otherwise think more."""
    match getattr(chat, "reasoning", None):
        case {"effort": effort} as reasoning:  # OpenAI's Responses API
            return {"reasoning": {**reasoning, "effort": "low"}} if effort in _ABOVE_LOW else {}
        case None:
            effort = getattr(chat, "reasoning_effort", None) or _default_effort(chat)
            return {"reasoning_effort": "low"} if effort in _ABOVE_LOW else {}
        case effort:  # Ollama
            return {"reasoning": "low"} if effort in _ABOVE_LOW else {}


def _default_effort(chat: BaseChatModel) -> str | None:
    """None unless the model is known to take a low effort, and nothing else says how it is to think."""
    profile = chat.profile or {}
    is_controlled = any(getattr(chat, name, None) not in (None, {}) for name in _OTHER_CONTROLS)
    # Claude's client has `thinking`, and turns it on when it is given any effort.
    if is_controlled or hasattr(chat, "thinking") or "reasoning_effort" not in type(chat).model_fields:
        return None
    takes_low = "low" in profile.get("reasoning_effort_levels", ())
    return profile.get("reasoning_effort_default") if takes_low else None


def refuses_effort(fault: Fault) -> bool:
    return fault.status in (400, 422) and _EFFORT.search(str(fault)) is not None
