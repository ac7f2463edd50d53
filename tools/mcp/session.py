"""One connection to one server, through FastMCP's client. Importing it takes seconds."""

import asyncio
import logging
import os
import sys
import tempfile
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from ssl import SSLContext
from typing import Any, TextIO, cast

import httpx2
from fastmcp.client import Client
from fastmcp.client.transports import ClientTransport, SSETransport, StdioTransport, StreamableHttpTransport
from mcp import MCPError
from mcp.types import CONNECTION_CLOSED, INVALID_REQUEST, REQUEST_TIMEOUT, Tool

from ...state.mcp import Server
from .replies import reply_text
from .secrets import hide

# These would print what a server sent, secrets and all. What matters of it is in our errors.
for _logger in ("mcp.client", "mcp.shared", "fastmcp.client"):
    logging.getLogger(_logger).setLevel(logging.CRITICAL)

LEASH = Path(__file__).with_name("leash.py")
LOG_BYTES = 100_000
LAST_WORDS = 600
MAX_REPLY_BYTES = 32_000_000

_OUTAGES = (CONNECTION_CLOSED, REQUEST_TIMEOUT, INVALID_REQUEST)


class Session:
    """It belongs to the event loop that opens it. Making one blocks."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.tools: dict[str, Tool] = {}
        self._refusals: list[int] = []
        """The statuses of failed HTTP requests, which the SDK does not pass on."""
        self._log: TextIO | None = None
        self._client = Client(self._transport(), log_handler=_ignore)

    def _transport(self) -> ClientTransport:
        server = self.server
        if server.transport != "stdio":
            headers, factory = dict(server.headers), partial(self._http_client, httpx2.create_ssl_context())
            if server.transport == "sse":
                return SSETransport(server.url, headers, httpx_client_factory=factory)
            return StreamableHttpTransport(
                server.url, headers, httpx_client_factory=factory, max_sse_event_size=MAX_REPLY_BYTES
            )
        # On Windows the SDK puts the server in a job, which ends with this process.
        leash = [] if sys.platform == "win32" else [sys.executable, "-IS", str(LEASH), str(os.getpid())]
        command, *args = *leash, *server.command
        self._log = cast(TextIO, tempfile.TemporaryFile("a+"))  # noqa: SIM115 (`close` closes it)
        # Of our own environment, the SDK passes on only a few names such as PATH and HOME.
        return StdioTransport(command, args, dict(server.env), server.cwd, log_file=self._log)

    def _http_client(self, tls: SSLContext, *_: Any, headers: Any = None, **__: Any) -> httpx2.AsyncClient:
        """It has no time limit of its own, since the pool's holds for every transport."""

        async def note_refusal(response: httpx2.Response) -> None:
            # With a 400 comes the server's own complaint. A GET is only for its optional notifications.
            if response.status_code > 400 and response.request.method == "POST":
                self._refusals.append(response.status_code)

        hooks = {"response": [note_refusal]}
        return httpx2.AsyncClient(headers=headers, timeout=None, verify=tls, event_hooks=hooks)

    @property
    def instructions(self) -> str:
        return self._client.instructions or ""

    async def open(self) -> None:
        if self.server.transport == "stdio":  # uvloop's own error would not name a missing folder.
            await asyncio.to_thread(Path(self.server.cwd).stat)
        await self._client.__aenter__()
        self._refusals.clear()  # An older server refuses the first greeting, and is sent another.

    async def list_tools(self) -> list[Tool]:
        if self._log:
            await asyncio.to_thread(self._trim, self._log)
        has_tools = (able := self._client.server_capabilities) is None or able.tools is not None
        listed = await self._client.list_tools(cache_mode="bypass") if has_tools else []
        self.tools = {tool.name: tool for tool in listed if self.server.offers(tool.name)}
        return list(self.tools.values())

    async def call(self, name: str, arguments: dict[str, Any], secrets: Collection[str]) -> str:
        """The tool's reply or complaint, without the secrets. Raises only where the server itself failed."""
        refusals = len(self._refusals)
        try:
            result = await self._client.call_tool_mcp(name, arguments)
        except MCPError as error:
            if len(self._refusals) > refusals or error.code in _OUTAGES:
                raise
            return f"This call failed. {hide(str(error), secrets)}"
        except (RuntimeError, ValueError) as error:
            is_cut_off = isinstance(error.__cause__, OSError | httpx2.HTTPError)
            if is_cut_off or len(self._refusals) > refusals or not self._client.is_connected():
                raise
            reason = hide(str(error), secrets).partition("\n")[0]
            return f"The tool ran, but its reply can't be read. {reason}"
        said = await asyncio.to_thread(lambda: hide(reply_text(result), secrets))
        if result.is_error:
            return f"This call failed. {said}".strip()
        return said or "The tool ran, and gave an empty reply."

    async def explain(self, error: BaseException) -> str:
        """What went wrong and the server's last words, without its secrets."""
        while inner := error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__:
            error = inner
        if isinstance(error, httpx2.HTTPStatusError):
            self._refusals.append(error.response.status_code)
        if isinstance(error, TimeoutError):
            reason = ""
        elif self._refusals:
            advice = {401: " Check its headers.", 403: " Check its headers.", 404: " Check its url."}
            reason = f"It answered HTTP {self._refusals[-1]}.{advice.get(self._refusals[-1], '')}"
        else:
            reason = f"{self._brief(str(error) or type(error).__name__).rstrip('.')}."
        printed = self._log and self._brief(await asyncio.to_thread(self._tail, self._log))
        return f"{reason} It last printed:\n{printed}".lstrip() if printed else reason

    async def close(self) -> None:
        with suppress(Exception):  # It raises what ended the session, and that has been reported.
            await self._client.close()
        await self._client.transport.close()
        if self._log:
            self._log.close()

    def _brief(self, text: str) -> str:
        # Cut only afterwards, so that no part of a secret is left.
        return hide(text, self.server.secrets).strip()[-LAST_WORDS:]

    @staticmethod
    def _tail(log: TextIO) -> str:
        os.lseek(log.fileno(), max(os.fstat(log.fileno()).st_size - LOG_BYTES, 0), os.SEEK_SET)
        return os.read(log.fileno(), LOG_BYTES).decode(errors="replace")

    @staticmethod
    def _trim(log: TextIO) -> None:
        if os.fstat(log.fileno()).st_size > LOG_BYTES:
            os.ftruncate(log.fileno(), 0)


async def _ignore(_: object) -> None:
    pass
