"""HTTP connections whose cost does not grow with the number of calls in flight."""

from collections.abc import AsyncIterator, Callable
from functools import cache, partial
from ssl import SSLContext

import httpx2

from .quotas import on_headers

IDLE_SECONDS = 50
"""How long a free connection is kept, to spare the next call a handshake. Many gateways hang up at 60."""


@cache
def tls_context() -> SSLContext:
    """Each client would read all the trusted certificates for itself."""
    return httpx2.create_ssl_context()


def plain_pool() -> httpx2.AsyncClient:
    """For calls on a user's loop, where the gate can't listen to the headers."""
    limits = httpx2.Limits(keepalive_expiry=IDLE_SECONDS)
    return httpx2.AsyncClient(verify=tls_context(), limits=limits, follow_redirects=True)


class Connections(httpx2.AsyncBaseTransport):
    """As many connections as are asked for, the last one freed being the next one used.

    One shared pool would scan all its connections twice for every request, so each has a pool of its own.
    """

    def __init__(self, *, proxies: bool) -> None:
        self._proxies = proxies
        self._idle = [self._connection()]

    def _connection(self) -> httpx2.AsyncClient:
        limits = httpx2.Limits(keepalive_expiry=IDLE_SECONDS)
        return httpx2.AsyncClient(verify=tls_context(), trust_env=self._proxies, limits=limits)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        connection = self._idle.pop() if self._idle else self._connection()
        try:
            response = await connection.send(request, stream=True)
        except BaseException:
            self._idle.append(connection)
            raise
        if listener := on_headers.get():
            listener(response.headers)
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Body(response.stream, partial(self._idle.append, connection))
        return response

    def close(self) -> None:
        """Google's SDK gives its transport to a sync client too, and only ever closes that one."""


class _Body(httpx2.AsyncByteStream):
    """A response's bytes, which keep their connection busy until they are closed."""

    def __init__(self, stream: httpx2.AsyncByteStream, release: Callable[[], None]) -> None:
        self._stream, self._release = stream, release

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._stream.__aiter__()

    async def aclose(self) -> None:
        try:
            await self._stream.aclose()
        finally:
            self._release()
