import asyncio
import socket
import sys
from contextlib import ExitStack

import httpx
import pytest
from click.testing import CliRunner
from openai import AuthenticationError, OpenAI

from ripieno.cli.main import ripieno
from ripieno.server import guard
from ripieno.server.options import server_options
from ripieno.server.policy import operator_settings
from ripieno.server.standalone import create_app
from support.openai_mock import HANG
from support.servers import Process, adder, clean_environment, free_port, question, responds, wait_until

CHAT = "/v1/chat/completions"
BODY = {"model": "cot", "messages": [{"role": "user", "content": question(1)}]}


def test_any_of_the_keys_opens_every_route_and_health_needs_none(serve, monkeypatch):
    monkeypatch.setenv("RIPIENO_API_KEY", "first, second,")
    url = serve()
    with OpenAI(base_url=f"{url}/v1", api_key="first") as client, httpx.Client(base_url=url) as plain:
        assert client.models.list().data == client.with_options(api_key="second").models.list().data
        with pytest.raises(AuthenticationError) as raised:
            client.with_options(api_key="first, second").chat.completions.create(**BODY)
        assert raised.value.code == "invalid_api_key"
        for header in (b"", b"Bearer", b"first", b"Basic first", b"Bearer firs", b"Bearer \xff"):
            assert plain.get("/v1/models", headers={"authorization": header}).status_code == 401
        assert plain.get("/health").status_code == 200
        unknown = plain.get("/v2", headers={"authorization": "bearer first"})
        assert (unknown.status_code, unknown.json()["error"]["code"]) == (404, "unknown_url")


def test_with_no_key_a_web_page_cannot_call(serve, openai):
    with httpx.Client(base_url=serve()) as client:
        for headers, status in [
            ({"origin": "https://example.com"}, 403),
            ({"origin": "null"}, 403),
            ({"origin": "http://localhost:3000"}, 403),
            ({"host": "example.com:8000"}, 403),
            ({"host": "127.0.0.1.example.com"}, 403),
            ({"content-type": "text/plain"}, 415),
        ]:
            assert client.post(CHAT, json=BODY, headers=headers).status_code == status
        asking = {"origin": "https://example.com", "access-control-request-method": "POST"}
        assert "access-control-allow-origin" not in client.options(CHAT, headers=asking).headers
        assert openai.requests == []
        for host in ("localhost", "localhost:8000", "[::1]", "[::1]:8000"):
            assert client.get("/v1/models", headers={"host": host}).status_code == 200


async def test_with_no_key_another_machine_cannot_call():
    transport = httpx.ASGITransport(
        create_app(operator_settings(), server_options()), client=("192.0.2.1", 1)
    )
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
        assert (await client.get("/v1/models")).status_code == 403


def test_a_large_body_is_refused_whether_or_not_its_length_is_given(serve, monkeypatch):
    monkeypatch.setattr(guard, "MAX_BODY", 1000)
    with httpx.Client(base_url=serve()) as client:
        for content in (b" " * 1001, iter([b" " * 600] * 2)):
            assert client.post(CHAT, content=content).status_code == 413


def test_half_sent_requests_give_up_their_places(serve, monkeypatch):
    monkeypatch.setattr(guard, "MAX_REQUESTS", 2)
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.5)
    url = httpx.URL(serve())
    half = f"POST {CHAT} HTTP/1.1\r\nhost: {url.host}\r\ncontent-length: 99\r\n\r\n{{".encode()
    with ExitStack() as connections:
        stalled = [
            connections.enter_context(socket.create_connection((url.host, url.port), 60)) for _ in range(2)
        ]
        for connection in stalled:
            connection.sendall(half)
        assert [connection.recv(12) for connection in stalled] == [b"HTTP/1.1 408"] * 2
        assert httpx.post(url.join(CHAT), json=BODY, timeout=60).status_code == 200


async def test_a_full_server_refuses_and_then_recovers(serve, openai, monkeypatch):
    monkeypatch.setattr(guard, "MAX_REQUESTS", 2)
    url, openai.reply = serve(), HANG
    async with httpx.AsyncClient(base_url=url, timeout=60) as client:
        waiting = [asyncio.create_task(client.post(CHAT, json=BODY)) for _ in range(2)]
        await asyncio.to_thread(wait_until, lambda: len(openai.requests) == 2)
        refused = await client.post(CHAT, json=BODY)
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert (await client.get("/health")).status_code == 200
        for request in waiting:
            request.cancel()
        await asyncio.to_thread(wait_until, lambda: not openai.in_flight)
        openai.reply = adder
        assert (await client.post(CHAT, json=BODY)).status_code == 200


@pytest.mark.slow
def test_the_command_serves_with_its_settings(openai, tmp_path):
    port, openai.reply = free_port(), adder
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-c", "from ripieno.cli.main import main; main()", "serve", "--port", port]
    command += ["-m", "openai:chosen", "--sandbox", "off", "--allow-origin", "https://chat.example"]
    environment = clean_environment(**openai.env)
    with Process(command, tmp_path / "log", lambda: responds(f"{url}/health"), env=environment) as server:
        reply = httpx.post(url + CHAT, json=BODY, headers={"origin": "https://chat.example"}, timeout=60)
    assert reply.json()["choices"][0]["message"]["content"] == "1001"
    assert openai.requests[0]["model"] == "chosen"
    assert f"Serving openai:chosen at {url}/v1" in server.log.read_text()


def test_the_command_refuses_a_server_that_would_be_open_or_useless(openai):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, cause in [
            (["--host", "0.0.0.0"], "Set RIPIENO_API_KEY"),
            (["--host", ""], "Set RIPIENO_API_KEY"),
            (["--port", str(taken.getsockname()[1])], "Choose another --host or --port"),
            ([], "needs both a provider and a name"),
        ]:
            ended = CliRunner().invoke(ripieno, ["serve", "-m", "mock", "--port", "0", *options])
            assert (ended.exit_code, cause in ended.stderr) == (2, True)
