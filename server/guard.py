"""What every request passes first, on every kind of server: who is calling, and how much they bring."""

import asyncio
from collections.abc import Callable, Collection
from ipaddress import ip_address

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from .keys import caller, server_keys
from .refusal import Refusal

MAX_BODY = 32_000_000
MAX_REQUESTS = 256
"""POST requests in flight in one process. Only they bring work."""
BODY_SECONDS = 10.0
SLOWEST_BYTES_PER_SECOND = 50_000
"""A body must keep to this rate after those seconds, or half-sent requests would hold every place."""
HEALTH = ("/health", "/ok", "/live", "/ready")

Screen = Callable[[str, str, bytes], None]
"""Given a method, a path and a body, raises a `Refusal` or lets the request in."""


class RequestGuard:
    def __init__(self, app: ASGIApp, *, origins: Collection[str] = (), screen: Screen | None = None) -> None:
        """`origins` are the web pages that may call a server which has no key."""
        self.app, self.origins, self.screen = app, origins, screen
        self.in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        method, path = scope.get("method"), scope["path"].removeprefix(scope.get("root_path", ""))
        # A browser sends no key with its preflight.
        if method == "OPTIONS" or (method in ("GET", "HEAD") and path in HEALTH):
            return await self.app(scope, receive, send)

        counted = method == "POST"
        self.in_flight += counted
        try:
            self._identify(HTTPConnection(scope))
            if counted and self.in_flight > MAX_REQUESTS:
                raise Refusal(429, "rate_limit_exceeded", f"{MAX_REQUESTS} requests are in flight. Wait.")
            body = await _read(Request(scope, receive)) if method else b""
            if self.screen:
                self.screen(method or "WEBSOCKET", path, body)
        except Refusal as refusal:
            await (refusal.response() if method else WebSocketClose(1008))(scope, receive, send)
        except ClientDisconnect:
            pass
        else:
            await self.app(scope, _replay(body, receive) if method else receive, send)
        finally:
            self.in_flight -= counted

    def _identify(self, connection: HTTPConnection) -> None:
        if server_keys():
            if not caller(connection.headers.get("authorization", "")):
                raise Refusal(401, "invalid_api_key", "Send one of this server's keys as a bearer token.")
            return
        # A page that points its own name at this machine still sends that name as the host.
        host = connection.headers.get("host", "")
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        local = connection.client and is_loopback(connection.client.host) and is_loopback(name.strip("[]"))
        if not local or connection.headers.get("origin") not in (None, f"http://{host}", *self.origins):
            raise Refusal(
                403,
                "key_required",
                "With no RIPIENO_API_KEY set, this server answers only programs on its own machine, "
                "and pages whose origin is in RIPIENO_ALLOWED_ORIGINS.",
            )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


async def _read(request: Request) -> bytes:
    too_large = Refusal(413, "request_too_large", f"A request may have {MAX_BODY // 10**6} MB. Send less.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body = bytearray()
    started = asyncio.get_running_loop().time()
    try:
        async with asyncio.timeout(BODY_SECONDS) as deadline:
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY:
                    raise too_large
                deadline.reschedule(started + BODY_SECONDS + len(body) / SLOWEST_BYTES_PER_SECOND)
    except TimeoutError:
        raise Refusal(408, "request_timeout", "The request's body came too slowly. Send it again.") from None
    return bytes(body)


def _replay(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
