"""Answers a request of either API: by its strategy, or by one plain call if it offers tools."""

import logging
from collections.abc import Callable
from functools import reduce
from typing import Any

from ..answers.evidence.telling import draft_failure
from ..api import aask
from ..models.faults import RefusedRequestError
from ..models.tokens import estimate_tokens, text_tokens
from ..runtime.budget import LimitReached
from ..runtime.plain import plain_call
from ..state.errors import RipienoError
from ..state.result import BESIDE_THE_ANSWER, Usage, add_usage, usage_of
from ..state.settings import Settings
from .chat_reply import chat_usage
from .cutting import Cutter
from .exchange import Answer, Asked, Finish, Json
from .notice import notice_for
from .options import NoticeRule
from .policy import require_cross_check_allowed, tier_allowed
from .refusal import Refusal
from .validators import UNSUPPORTED

OUTCOME = (*BESIDE_THE_ANSWER, "explanation")

# Many clients always send these values, which ask for nothing, and some models refuse the field itself.
_NEUTRAL: dict[str, list[Any]] = {
    "top_p": [1],
    "top_k": [0, -1],
    "min_p": [0],
    "frequency_penalty": [0],
    "presence_penalty": [0],
    "repetition_penalty": [1],
    "logit_bias": [{}],
}
_FINISHES: dict[str | None, Finish] = {"cut off": "length", "blocked": "content_filter"}


async def answer(
    asked: Asked, operator: Settings, notice: NoticeRule, on_words: Callable[[str], None] | None
) -> Answer:
    """Raises only a `Refusal`. `on_words` gets the text as it is written, before any cut."""
    sampling = {
        name: value
        for name, value in {**operator.sampling, **asked.sampling}.items()
        if value not in _NEUTRAL.get(name, ())
    }
    settings = dict(operator) | asked.settings | {"sampling": sampling, "on_words": on_words}
    # As at OpenAI, a request that can't have its tier is still served.
    settings["service_tier"] = tier_allowed(settings["service_tier"], operator)
    try:
        require_cross_check_allowed(settings["cross_check"], operator)
        if asked.tools:
            return await _call_with_tools(asked, asked.tools, Settings(**settings))
        return await _run(asked, settings, _wants_notice(asked, notice))
    except Refusal:
        raise
    except RipienoError as error:
        raise Refusal.of(error) from None
    except Exception:
        logging.getLogger(__name__).exception("A run failed.")
        raise Refusal(500, "internal_error", "The run failed. The server's log has the cause.") from None


def cut_short(asked: Asked, cutter: Cutter, spent: list[Usage]) -> Answer:
    """The answer of a writer that was stopped at the caller's cut. Its own call's usage is an estimate."""
    text, read = cutter.whole(), estimate_tokens(asked.messages)
    last = usage_of(1, read, text_tokens(text), None)
    outcome = _no_work_shown() | {"status": "answered", "stop": "done"}
    return Answer(text, "length" if cutter.full else "stop", reduce(add_usage, spent, last), outcome)


def _no_work_shown() -> Json:
    """The outcome of an answer that no strategy weighed, less its status and stop."""
    return {
        "confidence": None,
        "doubts": [],
        "remarks": [],
        "candidates": [],
        "explanation": "",
        "disputed_fields": [],
        "field_confidence": {},
        "sources": [],
    }


def _wants_notice(asked: Asked, rule: NoticeRule) -> bool:
    """Chat pages stream. Programs that compare the whole text with an answer seldom do."""
    by_rule = rule == "always" or (rule == "streams" and asked.stream)
    return asked.schema is None and (by_rule if asked.dispute_notice is None else asked.dispute_notice)


async def _run(asked: Asked, settings: Json, notice: bool) -> Answer:
    inputs: Json = {"schema": asked.schema, "draft": asked.draft, "examples": asked.examples}
    result = await aask(strategy=asked.strategy, messages=asked.messages, **inputs, **settings)
    outcome: Json = {name: result[name] for name in OUTCOME}
    if result["answer"] is None:
        raise _no_answer(outcome, result["usage"], draft_failure(result))
    text, finish = asked.bounds.cut(result["answer"])
    added = notice_for(result) if notice else ""
    # Part of a notice could end on a rival answer.
    if added and asked.bounds.cut(noticed := result["answer"] + added)[0] == noticed:
        return Answer(noticed, finish, result["usage"], outcome, notice=added)
    return Answer(text, finish, result["usage"], outcome)


async def _call_with_tools(asked: Asked, tools: Json, settings: Settings) -> Answer:
    for name in ("draft", "examples"):
        if getattr(asked, name) is not None:
            advice = f"A request with tools gets one plain call, with no {name}. Set tool_choice to none."
            raise Refusal(400, UNSUPPORTED, advice, param=name)
    outcome = _no_work_shown()
    try:
        reply, stop = await plain_call(
            asked.messages, settings, tools=tools, schema=asked.schema, reply_tokens=asked.bounds.tokens
        )
    except RefusedRequestError as error:
        raise Refusal(400, "invalid_value", str(error)) from None
    except LimitReached as reached:
        raise _no_answer(outcome | {"status": "unanswered", "stop": reached.limit}, None) from None
    text, finish = asked.bounds.cut(reply.text)
    finish = _FINISHES.get(reply.flaw, "tool_calls" if reply.tool_calls else finish)
    return Answer(text, finish, reply.usage, outcome | {"status": "answered", "stop": stop}, reply.tool_calls)


def _no_answer(outcome: Json, usage: Usage | None, cause: str | None = None) -> Refusal:
    reasons = (doubt["text"] for doubt in outcome["doubts"])
    message = " ".join([cause or f"No answer was reached within the limit on {outcome['stop']}.", *reasons])
    return Refusal(422, "no_answer", message, **outcome, usage=usage and chat_usage(usage))
