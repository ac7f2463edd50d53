"""Lets the web pages that the operator allows call from a browser."""

from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send


class AllowedPages(CORSMiddleware):
    """Other origins pass untouched, since a LangGraph server has its own list of them."""

    def __init__(self, app: ASGIApp, origins: Collection[str]) -> None:
        super().__init__(
            app,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["*"],
            allow_private_network=True,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        origin = scope["type"] == "http" and Headers(scope=scope).get("origin")
        handler = super().__call__ if origin and self.is_allowed_origin(origin) else self.app
        await handler(scope, receive, send)
