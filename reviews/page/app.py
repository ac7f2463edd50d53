"""The review's page and its requests, over HTTP."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from ...state.errors import RipienoError
from .desk import ConflictError, Desk
from .guard import OwnerOnly

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def create_app(desk: Desk, secret: str) -> ASGIApp:
    routes = [
        Route(
            "/" + file.name.removesuffix("index.html"),
            Response(file.read_bytes(), media_type=kind),
            methods=["GET"],
        )
        for file in Path(__file__).parent.iterdir()
        if (kind := _TYPES.get(file.suffix))
    ]
    routes += [_route(name, getattr(desk, name)) for name in vars(Desk) if not name.startswith("_")]
    return OwnerOnly(Starlette(routes=[Mount(f"/{secret}", routes=routes)]), secret)


def _route(name: str, method: Callable[..., Any]) -> Route:
    checked = validate_call(method)

    def answer(body: bytes) -> Response:
        try:
            arguments = json.loads(body)
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            return PlainTextResponse("Send a JSON object.", 400)
        try:
            return _json(checked(**arguments))
        except ValidationError as error:
            return PlainTextResponse(f"The request is not valid: {error.errors()[0]['msg']}.", 400)
        except ConflictError as conflict:
            return _json({"row": conflict.row}, 409)
        except (RipienoError, OSError) as error:
            return PlainTextResponse(str(error).encode(errors="replace"), 422)

    async def endpoint(request: Request) -> Response:
        try:
            return await run_in_threadpool(answer, await request.body())
        except ClientDisconnect:
            return Response(status_code=400)

    return Route(f"/{name}", endpoint, methods=["POST"])


def _json(value: object, status: int = 200) -> Response:
    """In ASCII, since a row's text may hold half a character, which UTF-8 can't."""
    return Response(json.dumps(value), status, media_type="application/json")
