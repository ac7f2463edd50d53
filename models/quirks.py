"""Fitting a call to what a model accepts."""

import re
from collections.abc import Sequence
from enum import Flag, auto
from typing import Any, cast, get_args

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage, merge_message_runs

from .call import Call
from .effort import lowered_effort
from .probabilities import can_give_probabilities
from .providers import is_ollama, is_openai, speaks_openai
from .sampling import sampled_with
from .structured import holding_to
from .tiers import asking_for


class Quirk(Flag):
    NONE = 0
    NO_TEMPERATURE = auto()
    OTHER_LIMIT_NAME = auto()
    """Wants max_tokens where we would say max_completion_tokens, or the reverse."""
    PLAIN_TURNS = auto()
    """Takes only user and assistant messages, in turn."""
    NO_STREAM = auto()
    NO_IMAGES = auto()
    NO_THINKING = auto()
    """Refuses to be asked for it, as Ollama's models do that can't think."""
    NO_LOW_EFFORT = auto()
    RESPONSES = auto()
    """Speaks only OpenAI's Responses API."""
    TOOLS_BY_RESPONSES = auto()
    """Takes tools only through the Responses API, unless its reasoning is turned off."""
    NO_RESPONSES = auto()
    """Its server lacks the Responses API."""
    NO_CACHE_MARKS = auto()
    """Its provider takes them, but not the gateway before it."""


_REFUSED = re.compile(
    r"unsupported|not (\w+ )?(support|permitted|allowed|enabled)|n't support|unknown|unrecognized|unexpected"
    r"|deprecated|\bonly\b|extra_forbidden|no endpoints|is not a\b"
)
_SUBJECTS = {
    Quirk.NO_TEMPERATURE: re.compile("temperature"),
    Quirk.OTHER_LIMIT_NAME: re.compile("max_(completion_)?tokens"),
    Quirk.PLAIN_TURNS: re.compile(r"\broles?\b|(system|developer) (instruction|message|prompt)"),
    Quirk.NO_IMAGES: re.compile(r"image|multi-?modal|\bvision"),
    Quirk.NO_THINKING: re.compile("support thinking"),
}
_OUT_OF_TURN = re.compile(r"alternat(e|ing)\b|(successive|consecutive) .{0,30}messages|system message must")
_CAP = re.compile(r"max_?(completion|output|new)?_?tokens", re.IGNORECASE)
_TOO_LARGE = re.compile(r"too (large|big|high)|at most|less than|exceed|maximum|\brange\b|<=", re.IGNORECASE)
_SCHEMA = re.compile(r"schema|grammar|response.format|structured", re.IGNORECASE)
_LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "num_predict")
_RESPONSES_SAMPLING = ("top_p", "verbosity")
_OLLAMA_EFFORTS = {"none": False, "minimal": "low", "xhigh": "high"}


def quirks_behind(reason: str) -> Quirk:
    """The quirks that a provider's complaint points to."""
    reason = reason.lower()
    found = Quirk.PLAIN_TURNS if _OUT_OF_TURN.search(reason) else Quirk.NONE
    if _REFUSED.search(reason):
        for quirk, subject in _SUBJECTS.items():
            if subject.search(reason):
                found |= quirk
        if "v1/responses" in reason and "chat/completions" in reason:
            found |= Quirk.TOOLS_BY_RESPONSES if "tools" in reason else Quirk.RESPONSES
    return found


def in_effect(chat: BaseChatModel, call: Call, quirks: Quirk) -> Quirk:
    """Those that bear on this call. LangChain knows by name some models that need Responses for tools."""
    if not (call.tools and speaks_openai(chat)):
        return quirks & ~Quirk.TOOLS_BY_RESPONSES
    is_known = cast(Any, chat)._use_responses_api({"tools": [{"type": "function"}]})
    return quirks | Quirk.TOOLS_BY_RESPONSES if is_known else quirks


def speaks_of_schema(reason: str) -> bool:
    return _SCHEMA.search(reason) is not None


def refuses_cap(reason: str) -> bool:
    """Whether a provider complains that the cap is above the model's longest reply."""
    return bool(_CAP.search(reason) and _TOO_LARGE.search(reason))


def fit_messages(messages: Sequence[BaseMessage], quirks: Quirk) -> list[BaseMessage]:
    if Quirk.PLAIN_TURNS not in quirks:
        return list(messages)
    turns = [each if each.type in ("ai", "tool") else HumanMessage(each.content) for each in messages]
    if turns[0].type == "ai":
        turns.insert(0, HumanMessage("Hello."))
    merged = merge_message_runs(turns, chunk_separator="\n\n")
    return [each.model_copy(update={"content": _as_blocks(each.content)}) for each in merged]


def _as_blocks(content: str | list) -> str | list:
    """Merging text with images leaves bare strings among the blocks, which servers refuse."""
    if isinstance(content, str):
        return content
    return [{"type": "text", "text": block} if isinstance(block, str) else block for block in content]


def fit_model(chat: BaseChatModel, call: Call, quirks: Quirk) -> BaseChatModel:
    """`chat` with the call's settings, in those fields that it has and that its owner left unset."""
    refused = Quirk.NO_TEMPERATURE in quirks or not (chat.profile or {}).get("temperature", True)
    if speaks_openai(chat) and (route := _route(chat, quirks)):
        chat = chat.model_copy(update=route)
    wanted = _effort(chat, call.reasoning_effort, quirks) | asking_for(chat, call.tier)
    # None clears the default that some clients would send, unless the client insists on a number.
    if refused or call.temperature is not None or _may_be_none(chat, "temperature"):
        wanted["temperature"] = None if refused else call.temperature
    changes = {
        name: value
        for name, value in wanted.items()
        if name in type(chat).model_fields and _own_value(chat, name) is None and getattr(chat, name) != value
    }
    if call.is_brief and Quirk.NO_LOW_EFFORT not in quirks:
        changes |= lowered_effort(chat.model_copy(update=changes))
    if call.reply_tokens:
        changes |= _limit(chat, call.reply_tokens, quirks)
    if call.sampling:
        names = _RESPONSES_SAMPLING if _uses_responses(chat) else call.sampling
        sampling = {name: value for name, value in call.sampling.items() if name in names}
        changes |= sampled_with(chat.model_copy(update=changes), sampling)
    if call.schema:
        changes |= holding_to(chat.model_copy(update=changes), call.schema)
    if call.probabilities and can_give_probabilities(chat) and not _reasons(chat.model_copy(update=changes)):
        changes["logprobs"] = True
    if "streaming" in type(chat).model_fields:
        changes["streaming"] = False
    return chat.model_copy(update={**changes, "disable_streaming": True}) if changes else chat


def fit_to_stream(chat: BaseChatModel) -> BaseChatModel | None:
    """None if its client can't stream. Unless it is asked to, OpenAI's protocol reports no usage in one."""
    asked = {name: True for name in ("streaming", "stream_usage") if name in type(chat).model_fields}
    chat = chat.model_copy(update={"disable_streaming": False, **asked})
    return chat if chat._should_stream(async_api=True, stream=True) else None


def stand_in_cap(chat: BaseChatModel) -> int | None:
    """Anthropic demands a cap, so its client fills one in, which then looks like its owner's choice."""
    fill_in = getattr(chat, "set_default_max_tokens", None)
    cap = fill_in and fill_in({"model": getattr(chat, "model", None)})["max_tokens"]
    return cap if cap and cap == getattr(chat, "max_tokens", None) else None


def _route(chat: Any, quirks: Quirk) -> dict[str, Any]:
    """The changes that send a call to the one of OpenAI's two APIs that takes it."""
    if not quirks & (Quirk.RESPONSES | Quirk.TOOLS_BY_RESPONSES):
        return {}
    if Quirk.NO_RESPONSES in quirks:
        return {"use_responses_api": False, "reasoning_effort": "none"}
    # Unlike Chat Completions, that API stores a conversation unless it is told not to.
    return {"use_responses_api": True, "store": bool(chat.store)}


def _uses_responses(chat: Any) -> bool:
    return speaks_openai(chat) and chat._use_responses_api({})


def _reasons(chat: BaseChatModel) -> bool:
    """Whether it is known to think first. Such models refuse `logprobs`, as the Responses API does."""
    effort = getattr(chat, "reasoning_effort", None)
    has_effort = effort not in (None, "none") or bool(getattr(chat, "reasoning", None))
    return has_effort or _uses_responses(chat) or not (chat.profile or {}).get("temperature", True)


def _effort(chat: BaseChatModel, effort: str | None, quirks: Quirk) -> dict[str, Any]:
    if effort is None or (Quirk.NO_THINKING in quirks and effort != "none"):
        return {}
    if is_ollama(chat):
        return {"reasoning": _OLLAMA_EFFORTS.get(effort, effort)}
    return {"reasoning_effort": effort}


def _may_be_none(chat: BaseChatModel, name: str) -> bool:
    about = type(chat).model_fields.get(name)
    return about is not None and type(None) in get_args(about.annotation)


def _own_value(chat: BaseChatModel, name: str) -> Any:
    return getattr(chat, name) if name in chat.model_fields_set else None


def _limit(chat: BaseChatModel, tokens: int, quirks: Quirk) -> dict[str, Any]:
    cap = next((name for name in _LIMIT_FIELDS if name in type(chat).model_fields), None)
    if cap is None or (0 < (_own_value(chat, cap) or 0) <= tokens and not stand_in_cap(chat)):
        return {}
    # ChatOpenAI always says max_completion_tokens, which many compatible servers silently ignore.
    compatible_server = not is_openai(getattr(chat, "openai_api_base", None))
    has_two_names = type(chat).__name__ == "ChatOpenAI" and not _uses_responses(chat)
    if has_two_names and compatible_server != (Quirk.OTHER_LIMIT_NAME in quirks):
        return {cap: None, "extra_body": {**(_own_value(chat, "extra_body") or {}), "max_tokens": tokens}}
    return {cap: tokens}
