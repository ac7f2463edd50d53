"""Keeps everyone but the page's owner out: other users of the machine, and other pages in the browser."""

from hmac import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 32_000_000
OWN_NAMES = ("127.0.0.1", "localhost")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under no-referrer, a browser would also leave the origin out of the page's own posts.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class OwnerOnly:
    """Every path begins with the secret. A cookie would also be sent to the machine's other ports."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self.app, self.secret = app, secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(scope) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not compare_digest(given.encode(errors="replace"), self.secret.encode()):
            return PlainTextResponse("Open the address that `ripieno review` printed.", 403)
        # A page that points its own name at this machine still sends that name. A tunnel may change the port.
        host = headers.get("host", "")
        if host.partition(":")[0] not in OWN_NAMES or headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("A review answers only its own page.", 403)
        if scope["method"] != "POST":
            return None
        # Another page can send JSON only after asking leave, which is never given.
        if headers.get("content-type", "").partition(";")[0] != "application/json":
            return PlainTextResponse("Send JSON.", 415)
        if "transfer-encoding" in headers:
            return PlainTextResponse("Say how long the request is.", 411)
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return PlainTextResponse(f"An answer may have {MAX_BODY // 10**6} MB. Shorten it.", 413)
        return None
