"""The OpenAI-compatible routes. A request's `model` names the strategy."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from ..api import aask
from ..graphs.strategies import STRATEGIES, compiled
from ..state.errors import RipienoError
from ..state.result import Usage, total_tokens
from ..state.settings import Settings
from .chat_request import ChatRequest
from .refusal import Refusal

KEEP_ALIVE_SECONDS = 5.0

Json = dict[str, Any]
Endpoint = Callable[[Request], Awaitable[Response]]


def chat_routes(settings: Settings) -> list[tuple[str, str, Endpoint]]:
    """Each route's method, path and endpoint."""
    for name in STRATEGIES:
        compiled(name)  # Compiling reads source files, which must not hold up a request.

    async def complete(request: Request) -> Response:
        try:
            return await _complete(request, settings)
        except Refusal as refusal:
            return refusal.response()

    return [
        ("POST", "/v1/chat/completions", complete),
        ("GET", "/v1/models", list_models),
        ("GET", "/v1/models/{name}", show_model),
    ]


async def list_models(request: Request) -> Response:
    return JSONResponse({"object": "list", "data": [_model(name) for name in STRATEGIES]})


async def show_model(request: Request) -> Response:
    name = request.path_params["name"]
    return JSONResponse(_model(name)) if name in STRATEGIES else _no_model(name).response()


def _model(name: str) -> Json:
    return {"id": name, "object": "model", "created": 0, "owned_by": "ripieno"}


def _no_model(name: str) -> Refusal:
    message = f"Here model names a strategy, and {name!r:.100} is none. Use one of: {', '.join(STRATEGIES)}."
    return Refusal(404, "model_not_found", message, param="model")


async def _complete(request: Request, settings: Settings) -> Response:
    # A web page can post a form to any address, but not JSON.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "unsupported_media_type", "Send the body as Content-Type: application/json.")
    asked = ChatRequest.read(await request.body())
    if asked.model not in STRATEGIES:
        raise _no_model(asked.model)

    work = asyncio.create_task(_answer(asked, settings))
    # With the body read, all that can still arrive is the news that the client has hung up.
    hang_up = asyncio.ensure_future(request.receive())
    hang_up.add_done_callback(lambda _: work.cancel())
    work.add_done_callback(lambda _: hang_up.cancel())

    # A stream begins late, so that an early failure still gets its own status.
    await asyncio.wait([work], timeout=KEEP_ALIVE_SECONDS if asked.stream else None)
    if work.cancelled():
        return Response(status_code=499)
    if work.done():
        completion = work.result()
        if not asked.stream:
            return JSONResponse(completion)
    headers = {"cache-control": "no-cache", "x-accel-buffering": "no"}
    return StreamingResponse(_events(asked, work), media_type="text/event-stream", headers=headers)


async def _answer(asked: ChatRequest, settings: Settings) -> Json:
    try:
        result = await aask(**dict(settings) | asked.arguments())
    except RipienoError as error:
        raise Refusal.of(error) from None
    except Exception:
        logging.getLogger(__name__).exception("A run failed.")
        raise Refusal(500, "internal_error", "The run failed. The server's log has the cause.") from None
    outcome: Json = {
        name: result[name] for name in ("status", "stop", "candidates", "explanation", "disputed_fields")
    }
    outcome["usage"] = _usage(result["usage"])
    if result["answer"] is None:
        message = f"No answer was reached within the limit on {result['stop']}."
        raise Refusal(422, "no_answer", message, **outcome)
    text, reason = asked.cut(result["answer"])
    return {
        "id": f"chatcmpl-{uuid4().hex}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": asked.model,
        "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": reason}],
        **outcome,
    }


def _usage(usage: Usage) -> Json:
    return {
        "prompt_tokens": usage["input_tokens"],
        "completion_tokens": usage["output_tokens"],
        "total_tokens": total_tokens(usage),
        "calls": usage["calls"],
        "cost": usage["cost"],
    }


async def _events(asked: ChatRequest, work: asyncio.Task[Json]) -> AsyncIterator[str]:
    try:
        while not work.done():
            yield ": working\n\n"
            await asyncio.wait([work], timeout=KEEP_ALIVE_SECONDS)
        if not work.cancelled():
            for chunk in _chunks(asked, work.result()):
                yield f"data: {json.dumps(chunk)}\n\n"
            yield "data: [DONE]\n\n"
    except Refusal as refusal:
        yield f"data: {json.dumps(refusal.body)}\n\n"
    finally:
        work.cancel()


def _chunks(asked: ChatRequest, completion: Json) -> list[Json]:
    (choice,) = completion["choices"]
    common = completion | {"object": "chat.completion.chunk", "usage": None}
    chunks = [
        common | {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]},
        common | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
    ]
    if asked.stream_options and asked.stream_options.include_usage:
        chunks.append(common | {"choices": [], "usage": completion["usage"]})
    return chunks
