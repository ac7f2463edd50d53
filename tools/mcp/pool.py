"""Shares one session with each server among all the runs of a process. It lives on the background loop."""

import asyncio
import atexit
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from ...background import in_background, wait_for
from ...state.errors import InputError, ServiceError
from ...state.mcp import Server

if TYPE_CHECKING:
    from .session import Session

T = TypeVar("T")

IDLE_SECONDS = 600
CLOSING_SECONDS = 8


class ServerFailure(ServiceError):
    def __init__(self, message: str, *, stale: bool) -> None:
        super().__init__(message)
        self.stale = stale
        """Whether a session that had worked was found broken, so that a new one may well work."""


class _Shared:
    """A session and its users. One that failed gets no new users, and closes after its last."""

    def __init__(self, session: "Session") -> None:
        self.session = session
        self.users = 0
        self.opening = asyncio.create_task(self._open())
        self.closing: asyncio.Task[None] | None = None
        self._idle: asyncio.TimerHandle | None = None
        _unclosed.add(self)

    async def _open(self) -> None:
        await self.session.open()
        await self.session.list_tools()

    @property
    def is_open(self) -> bool:
        return self.opening.done() and not self.opening.cancelled() and not self.opening.exception()

    def join(self) -> None:
        self.users += 1
        if self._idle:
            self._idle.cancel()

    async def leave(self) -> None:
        self.users -= 1
        if self.users:
            return
        if _current.get(self.session.server) is self:
            self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.close)
        else:
            await asyncio.wait([self.close()], timeout=CLOSING_SECONDS)

    def retire(self) -> None:
        if _current.get(self.session.server) is self:
            del _current[self.session.server]

    def close(self) -> asyncio.Task[None]:
        self.retire()
        self.closing = self.closing or asyncio.create_task(self._close())
        return self.closing

    async def _close(self) -> None:
        self.opening.cancel()
        await asyncio.gather(self.opening, return_exceptions=True)
        await self.session.close()
        _unclosed.discard(self)


_current: dict[Server, _Shared] = {}
_unclosed: set[_Shared] = set()
_making = asyncio.Lock()


async def use(server: Server, seconds: float, doing: str, work: Callable[["Session"], Awaitable[T]]) -> T:
    """Do the work in the server's session, from any loop. The server is started if need be."""
    return await in_background(_use(server, seconds, doing, work))


async def _use(server: Server, seconds: float, doing: str, work: Callable[["Session"], Awaitable[T]]) -> T:
    async with _making:
        if server not in _current:
            _current[server] = _Shared(await asyncio.to_thread(_new_session, server))
        shared = _current[server]
    shared.join()
    was_open = shared.is_open
    try:
        # Shielded, since other runs may be waiting for the same start.
        await asyncio.wait_for(asyncio.shield(shared.opening), seconds)
        return await asyncio.wait_for(work(shared.session), seconds)
    except asyncio.CancelledError:
        shared.retire()  # It may be stuck in the work that was abandoned.
        raise
    except Exception as error:
        shared.retire()
        what, late = f"failed {doing}" if shared.is_open else "did not start", isinstance(error, TimeoutError)
        waited = f": it gave no answer in {seconds:g} seconds (--tool-seconds)" * late
        message = f"The MCP server {server.name!r} {what}{waited}. {await shared.session.explain(error)}"
        failure = ServerFailure(message.strip(), stale=was_open and not late)
    finally:
        await shared.leave()
    # Raised out here, so that it holds no link to the library's error, which may quote a secret.
    raise failure


def _new_session(server: Server) -> "Session":
    from .session import Session

    return Session(server)


@atexit.register
def close_servers() -> None:
    """End every session, and wait for the servers to stop."""

    async def close_all() -> None:
        if closing := [shared.close() for shared in _unclosed]:
            await asyncio.wait(closing, timeout=CLOSING_SECONDS)

    if _unclosed:
        with suppress(InputError):  # A forked child has none of its own.
            wait_for(close_all())
