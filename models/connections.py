"""HTTP connections whose cost does not grow with the number of calls in flight."""

from contextlib import suppress

import httpx2


class Connections(httpx2.AsyncBaseTransport):
    """As many connections as are asked for, the last one freed being the next one used.

    One shared pool would scan all its connections twice for every request, so each has a pool of its own.
    """

    def __init__(self, *, proxies: bool) -> None:
        self._proxies = proxies
        self._tls = httpx2.create_ssl_context()
        self._idle = [self._connection()]

    def _connection(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(verify=self._tls, trust_env=self._proxies)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        connection = self._idle.pop() if self._idle else self._connection()
        try:
            return await connection.send(request)
        finally:
            self._idle.append(connection)

    def close(self) -> None:
        """Google's SDK gives its transport to a sync client too, and only ever closes that one."""


async def raise_error_in_choice(response: httpx2.Response) -> None:
    """OpenRouter reports a late failure inside the choice, where LangChain would drop its reason."""
    error = None
    if response.is_success and b'"error"' in await response.aread():
        with suppress(ValueError, LookupError, TypeError):
            error = response.json()["choices"][0]["error"]
    if error:
        raise ValueError(error)  # As LangChain does for an error beside the choices.
