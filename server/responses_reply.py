"""Writes a reply in the shapes of /v1/responses."""

import json
import time
from collections.abc import Mapping
from itertools import count
from typing import Any
from uuid import uuid4

from ..state.result import Usage, total_tokens
from .chat_reply import input_details, output_details
from .exchange import Answer, Json
from .functions import Function
from .refusal import Refusal

_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}


class ResponsesPresenter:
    def __init__(self, request_fields: Json, in_namespaces: Mapping[str, Function]) -> None:
        """A response repeats the `request_fields`. `in_namespaces` goes by the names that the model knows."""
        self.in_namespaces = in_namespaces
        self.key = uuid4().hex
        self.in_progress = {
            "id": f"resp_{self.key}",
            "object": "response",
            "created_at": int(time.time()),
            "status": "in_progress",
            "error": None,
            "incomplete_details": None,
            "output": [],
            "usage": None,
            "store": False,
            **request_fields,
        }
        self.text_place = {"item_id": f"msg_{self.key}", "output_index": 0, "content_index": 0}
        self.numbers = count()
        self.begun = False

    def whole(self, answer: Answer) -> Json:
        reason = _INCOMPLETE.get(answer.finish)
        status = "incomplete" if reason else "completed"
        message = (
            [self._message(status, [_part(answer.text)])] if answer.text or not answer.tool_calls else []
        )
        calls = [
            {"type": "function_call", "id": f"fc_{self.key}{number}", "status": status}
            | {"call_id": call.id, **self._named(call.name), "arguments": call.arguments}
            for number, call in enumerate(answer.tool_calls)
        ]
        return self.in_progress | {
            "status": status,
            "incomplete_details": reason and {"reason": reason},
            "output": [*message, *calls],
            "usage": _usage(answer.usage),
            "ripieno": answer.outcome,  # Apart, since a response has a `status` of its own.
        }

    def opening(self) -> str:
        return "".join(self._event(name, response=self.in_progress) for name in ("created", "in_progress"))

    def words(self, text: str) -> str:
        events = []
        if not self.begun:
            self.begun = True
            events.append(
                self._event("output_item.added", output_index=0, item=self._message("in_progress", []))
            )
            events.append(self._event("content_part.added", **self.text_place, part=_part("")))
        if text:
            events.append(self._event("output_text.delta", **self.text_place, delta=text, logprobs=[]))
        return "".join(events)

    def closing(self, answer: Answer, unsent: str) -> str:
        response, events = self.whole(answer), []
        for index, item in enumerate(response["output"]):
            is_message = item["type"] == "message"
            events += self._rest_of_text(answer.text, unsent) if is_message else self._call(index, item)
            events.append(self._event("output_item.done", output_index=index, item=item))
        return "".join([*events, self._event(response["status"], response=response)])

    def failure(self, refusal: Refusal) -> str:
        """OpenAI's clients raise on the key `error`. Others read the fields beside it, or the last event."""
        error = refusal.body["error"]
        fields = {name: error[name] for name in ("code", "message", "param")}
        first = _sent({"type": "error", "sequence_number": next(self.numbers), **fields, "error": error})
        # A response's error has only a few codes to choose from.
        failed = {"status": "failed", "error": {"code": "server_error", "message": error["message"]}}
        return first + self._event("failed", response=self.in_progress | failed)

    def _named(self, flat_name: str) -> Json:
        function = self.in_namespaces.get(flat_name)
        return {"name": function.name, "namespace": function.namespace} if function else {"name": flat_name}

    def _rest_of_text(self, text: str, unsent: str) -> list[str]:
        return [
            self.words(unsent),
            self._event("output_text.done", **self.text_place, text=text, logprobs=[]),
            self._event("content_part.done", **self.text_place, part=_part(text)),
        ]

    def _call(self, index: int, call: Json) -> list[str]:
        place, arguments = {"item_id": call["id"], "output_index": index}, call["arguments"]
        begun = call | {"status": "in_progress", "arguments": ""}
        return [
            self._event("output_item.added", output_index=index, item=begun),
            self._event("function_call_arguments.delta", **place, delta=arguments),
            self._event("function_call_arguments.done", **place, name=call["name"], arguments=arguments),
        ]

    def _message(self, status: str, parts: list[Json]) -> Json:
        heading = {"type": "message", "id": self.text_place["item_id"], "role": "assistant"}
        return heading | {"status": status, "content": parts}

    def _event(self, kind: str, /, **fields: Any) -> str:
        return _sent({"type": f"response.{kind}", "sequence_number": next(self.numbers), **fields})


def _part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": []}


def _usage(usage: Usage) -> Json:
    return {
        **{name: usage[name] for name in ("calls", "input_tokens", "output_tokens", "cost")},
        "total_tokens": total_tokens(usage),
        "input_tokens_details": input_details(usage),
        "output_tokens_details": output_details(usage),
    }


def _sent(event: Json) -> str:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
