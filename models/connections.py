"""HTTP connections whose cost does not grow with the number of calls in flight."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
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


def _pool(*, proxies: bool) -> httpx2.AsyncClient:
    limits = httpx2.Limits(keepalive_expiry=IDLE_SECONDS)
    return httpx2.AsyncClient(verify=tls_context(), trust_env=proxies, limits=limits)


class Connections(httpx2.AsyncBaseTransport):
    """As many connections as are asked for, the last one freed being the next one used.

    One shared pool would scan all its connections twice for every request, so each has a pool of its own.
    """

    def __init__(self, *, proxies: bool) -> None:
        self._proxies = proxies
        self._idle = [_pool(proxies=proxies)]

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        connection = self._idle.pop() if self._idle else _pool(proxies=self._proxies)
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


@cache
def client_for_any_loop() -> httpx2.AsyncClient:
    """For a user's own chat model, whose calls run on the user's loops."""
    return httpx2.AsyncClient(transport=_PoolOfEachLoop(), follow_redirects=True)


class _PoolOfEachLoop(httpx2.AsyncBaseTransport):
    """A connection can be used, and closed, only on the loop that opened it."""

    def __init__(self) -> None:
        self._pools: dict[asyncio.AbstractEventLoop, tuple[httpx2.AsyncClient, object]] = {}
        """Each with the generator that closes it, which must be kept alive."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if (loop := asyncio.get_running_loop()) not in self._pools:
            for ended in [other for other in list(self._pools) if other.is_closed()]:
                self._pools.pop(ended, None)
            closer = _open_until_the_loop_ends()
            self._pools[loop] = await anext(closer), closer
        return await self._pools[loop][0].send(request, stream=True)


async def _open_until_the_loop_ends() -> AsyncGenerator[httpx2.AsyncClient]:
    """asyncio has no hook for a loop's end, but it does close the loop's async generators."""
    async with _pool(proxies=True) as pool:
        yield pool
