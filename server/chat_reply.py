"""Writes a reply in the shapes of /v1/chat/completions."""

import json
import time
from uuid import uuid4

from ..state.result import Usage, total_tokens
from .exchange import Answer, Json
from .refusal import Refusal


class ChatPresenter:
    def __init__(self, model: str, include_usage: bool) -> None:
        self.heading = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": model}
        self.include_usage = include_usage
        self.begun = False

    def whole(self, answer: Answer) -> Json:
        message = {"role": "assistant", **_said(answer.text, _calls(answer))}
        return {
            **self.heading,
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": answer.finish}],
            "usage": chat_usage(answer.usage),
            **answer.outcome,
        }

    def opening(self) -> str:
        return ""

    def words(self, text: str) -> str:
        return self._delta({"content": text})

    def closing(self, answer: Answer, unsent: str) -> str:
        calls = [{"index": index, **call} for index, call in enumerate(_calls(answer))]
        events = []
        if unsent or calls or not self.begun:
            events.append(self._delta(_said(unsent, calls), None, answer.outcome))
        events.append(self._delta({}, answer.finish, answer.outcome))
        if self.include_usage:
            events.append(self._chunk({"choices": [], "usage": chat_usage(answer.usage), **answer.outcome}))
        return "".join([*events, "data: [DONE]\n\n"])

    def failure(self, refusal: Refusal) -> str:
        return _event(refusal.body)

    def _delta(self, delta: Json, finish: str | None = None, outcome: Json | None = None) -> str:
        # Clients join the strings of every delta, so the role is said once.
        role, self.begun = {} if self.begun else {"role": "assistant"}, True
        choice = {"index": 0, "delta": role | delta, "finish_reason": finish}
        return self._chunk({"choices": [choice], "usage": None, **(outcome or {})})

    def _chunk(self, fields: Json) -> str:
        return _event({**self.heading, "object": "chat.completion.chunk", **fields})


def chat_usage(usage: Usage) -> Json:
    return {
        "prompt_tokens": usage["input_tokens"],
        "completion_tokens": usage["output_tokens"],
        "total_tokens": total_tokens(usage),
        "prompt_tokens_details": input_details(usage),
        "completion_tokens_details": output_details(usage),
        "calls": usage["calls"],
        "cost": usage["cost"],
    }


def input_details(usage: Usage) -> Json:
    return {"cached_tokens": usage["cached_tokens"], "cache_write_tokens": usage["cache_write_tokens"]}


def output_details(usage: Usage) -> Json:
    return {"reasoning_tokens": usage["reasoning_tokens"]}


def _said(text: str, calls: list[Json]) -> Json:
    return {"content": text or None, "tool_calls": calls} if calls else {"content": text}


def _calls(answer: Answer) -> list[Json]:
    return [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in answer.tool_calls
    ]


def _event(data: Json) -> str:
    return f"data: {json.dumps(data)}\n\n"
