"""A loopback Chat Completions server.

    with OpenAIMock(lambda body: "4", delay=0.1) as server:
        ...  # With the variables of server.env set, any model "openai:NAME" answers "4".

As a process, which prints its URL: PYTHONPATH=tests python -m support.openai_mock --delay 0.5 --reply 4
"""

import argparse
import json
import re
import threading

from .mock_server import DROP, HANG, MALFORMED, Events, MockServer, Response, in_turn

__all__ = ["DROP", "HANG", "MALFORMED", "Response", "in_turn"]

KEY = "sk-mock-0123456789abcdef"


def completion(content, *, finish_reason="stop", tokens=(10, 5), cached=0, **fields):
    """A reply that used `tokens` (input, output), or with None reports no usage."""
    message = {"role": "assistant", "content": content, **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    body = {"id": "mock", "object": "chat.completion", "created": 0, "model": "mock", "choices": [choice]}
    if tokens:
        body["usage"] = {
            "prompt_tokens": tokens[0],
            "completion_tokens": tokens[1],
            "total_tokens": sum(tokens),
            "prompt_tokens_details": {"cached_tokens": cached},
        }
    return Response(body)


def thoughtful(content):
    """A reply to 1,000 tokens of which 600 were cached, in 100 of which 80 were reasoning."""
    reply = completion(content, tokens=(1000, 100), cached=600)
    reply.body["usage"]["completion_tokens_details"] = {"reasoning_tokens": 80}
    return reply


def tool_calls(content=None, **arguments_by_name):
    calls = [
        {"id": f"call_{name}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for name, given in arguments_by_name.items()
    ]
    return completion(content, finish_reason="tool_calls", tool_calls=calls)


def streamed(*pieces, finish_reason="stop", usage=None):
    """A stream of these texts or deltas, with what else `Events` takes between them.

    With no finish reason it just ends.
    """
    items = [_chunk({"role": "assistant", "content": ""})]
    for piece in pieces:
        delta = {"content": piece} if isinstance(piece, str) else piece
        items.append(_chunk(delta) if isinstance(delta, dict) else piece)
    if finish_reason:
        usage = usage or {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        items += [_chunk({}, finish_reason), _chunk({}) | {"choices": [], "usage": usage}, "data: [DONE]\n\n"]
    return Events(items)


def _chunk(delta, finish_reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return {
        "id": "mock",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": "mock",
        "choices": [choice],
    }


def error(status, message="The mock failed.", *, retry_after=None, **fields):
    headers = {} if retry_after is None else {"retry-after": retry_after}
    return Response({"error": {"message": message, **fields}}, status, headers)


class OpenAIMock(MockServer):
    def respond(self, text):
        return completion(text)

    def as_asked(self, body, response):
        whole = isinstance(response, Response) and isinstance(response.body, dict) and response.body
        if not (body.get("stream") and whole and whole.get("object") == "chat.completion"):
            return response
        (choice,) = whole["choices"]
        words = re.findall(r"\s*\S+|\s+", choice["message"]["content"] or "")
        calls = enumerate(choice["message"].get("tool_calls", ()))
        deltas = [{"tool_calls": [{"index": index, **call}]} for index, call in calls]
        return streamed(*words, *deltas, finish_reason=choice["finish_reason"], usage=whole.get("usage"))

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    @property
    def env(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A loopback Chat Completions server with one fixed reply.")
    parser.add_argument("--reply", default="OK")
    parser.add_argument("--delay", type=float, default=0.0)
    parser.add_argument("--port", type=int, default=0)
    with OpenAIMock(**vars(parser.parse_args())) as server:
        print(server.url, flush=True)
        threading.Event().wait()
