"""A loopback JSON server in a thread of its own: what the providers' mocks have in common."""

import asyncio
import inspect
import json
import threading
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Response:
    """Sent as it is: bytes, or anything that can be written as JSON."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Events:
    """Server-sent events, each anything that can be written as JSON, or a text to send as it is.

    A number among them is a pause in seconds, an awaitable is waited for, and `DROP` breaks the connection.
    """

    items: list


DROP = object()
"""Close the connection with no response."""
HANG = object()
"""Say nothing until the client gives up."""
MALFORMED = Response(b'{"choices": [{"mess')


class MockServer:
    """Answers each request with `reply(body)`, sync or async, after `delay` seconds.

    `reply` returns the model's text, a `Response`, `Events`, `DROP` or `HANG`. A fixed reply may stand in
    for the function. An exception in it is raised when the `with` block ends.
    """

    def __init__(self, reply="OK", delay=0.0, *, port=0):
        self.reply, self.delay, self.port = reply, delay, port
        self.requests, self.headers, self.paths = [], [], []
        self.in_flight = self.peak = 0
        self.connections = []
        self._errors = []

    def respond(self, text):
        """The provider's response that carries `text`."""
        raise NotImplementedError

    def as_asked(self, body, response):
        """The response as a stream, if the request asked for one and this mock can give it."""
        return response

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(ready),), daemon=True)
        self._thread.start()
        assert ready.wait(30), "the mock server did not start"
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stopped.set)
        self._thread.join()
        if self._errors:
            raise self._errors[0]

    def hang_up(self):
        """Closes every connection, as a server does with those that have been idle for a while."""

        async def close():
            for connection in self.connections:
                connection.close()
                await connection.wait_closed()

        asyncio.run_coroutine_threadsafe(close(), self._loop).result(30)

    def wait_until_all_are_closed(self):
        """Raises TimeoutError if a client leaves a connection open."""
        for connection in self.connections:
            asyncio.run_coroutine_threadsafe(connection.wait_closed(), self._loop).result(30)

    async def _serve(self, ready):
        self._loop, self._stopped = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._converse, "127.0.0.1", self.port, backlog=2048)
        self.port = server.sockets[0].getsockname()[1]
        ready.set()
        await self._stopped.wait()
        server.close()

    async def _converse(self, reader, writer):
        self.connections.append(writer)
        try:
            while (response := await self._answer(await self._read(reader), reader)) is not DROP:
                if isinstance(response, Events):
                    await _send_events(response, writer)
                else:
                    writer.write(_encode(response))
                await writer.drain()
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            pass  # The client hung up, or the server is stopping.
        finally:
            writer.close()

    async def _read(self, reader):
        start, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
        headers = {name.lower(): value.strip() for name, value in (line.split(":", 1) for line in lines)}
        body = json.loads(await reader.readexactly(int(headers.get("content-length", 0))) or "{}")
        self.paths.append(start.split()[1])
        self.headers.append(headers)
        self.requests.append(body)
        return body

    async def _answer(self, body, reader):
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            await asyncio.sleep(self.delay)
            reply = await self._ask(body)
            if reply is HANG:
                await reader.read()
                return DROP
            return self.as_asked(body, self.respond(reply) if isinstance(reply, str) else reply)
        finally:
            self.in_flight -= 1

    async def _ask(self, body):
        try:
            reply = self.reply(body) if callable(self.reply) else self.reply
            return await reply if inspect.isawaitable(reply) else reply
        except Exception as error:
            self._errors.append(error)
            return Response({"error": {"message": f"The mock's reply raised {error!r}"}}, 400)


def in_turn(*replies):
    """A `reply` function that gives these in order, and then the last one for ever."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def _encode(response):
    body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
    headers = {"content-type": "application/json", "content-length": len(body), **response.headers}
    lines = [f"HTTP/1.1 {response.status} Mock", *(f"{name}: {value}" for name, value in headers.items())]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + body


async def _send_events(events, writer):
    writer.write(
        b"HTTP/1.1 200 Mock\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
    )
    for item in events.items:
        if item is DROP:
            raise ConnectionError
        if isinstance(item, float | int):
            await asyncio.sleep(item)
        elif inspect.isawaitable(item):
            await item
        else:
            data = (item if isinstance(item, str) else f"data: {json.dumps(item)}\n\n").encode()
            writer.write(b"%x\r\n%b\r\n" % (len(data), data))
            await writer.drain()
    writer.write(b"0\r\n\r\n")
