"""The server of `ripieno serve`: the OpenAI routes in one process, with nothing stored."""

import socket

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ..state.errors import InputError
from ..state.settings import Settings
from .cors import AllowedPages
from .guard import RequestGuard, is_loopback
from .keys import server_keys
from .options import ServerOptions
from .refusal import Refusal
from .routes import openai_routes


def create_app(settings: Settings, options: ServerOptions) -> Starlette:
    origins, notice = options
    routes = [
        Route(path, endpoint, methods=[verb]) for verb, path, endpoint in openai_routes(settings, notice)
    ]
    return Starlette(
        routes=[*routes, Route("/health", _health)],
        middleware=[Middleware(AllowedPages, origins), Middleware(RequestGuard, origins=origins)],
        exception_handlers={HTTPException: _no_route},
    )


def listen(host: str, port: int) -> socket.socket:
    if not (server_keys() or is_loopback(host)):
        raise InputError(
            f"Other machines can reach {host or 'this host'}. Set RIPIENO_API_KEY to serve there."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"Can't listen: {error.strerror}. Choose another --host or --port.") from None


async def _health(request: Request) -> Response:
    return JSONResponse({"ok": True})


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = "This server has POST /v1/chat/completions, POST /v1/responses and GET /v1/models."
    return Refusal(error.status_code, "unknown_url", message).response()
