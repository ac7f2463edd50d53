"""The web pages that an operator allows."""

import httpx
import pytest

from ripieno import InputError
from ripieno.server.options import server_options
from support.servers import question

PAGE = {"origin": "http://localhost:3000"}
OTHER = {"origin": "http://localhost:3001"}
PREFLIGHT = {
    "access-control-request-method": "POST",
    "access-control-request-headers": "authorization,content-type,x-stainless-os",
    "access-control-request-private-network": "true",
}
BODY = {"model": "cot", "input": question(1), "stream": True}
ALLOWED = "access-control-allow-origin"


def test_with_no_key_only_an_allowed_page_can_call(serve, openai, monkeypatch):
    monkeypatch.setenv("RIPIENO_ALLOWED_ORIGINS", "https://chat.example, http://localhost:3000")
    with httpx.Client(base_url=serve(), timeout=60) as client:
        assert ALLOWED not in client.options("/v1/responses", headers=OTHER | PREFLIGHT).headers
        refused = client.post("/v1/responses", json=BODY, headers=OTHER)
        assert (refused.status_code, ALLOWED in refused.headers, openai.requests) == (403, False, [])

        asking = client.options("/v1/responses", headers=PAGE | PREFLIGHT)
        assert (asking.status_code, asking.headers[ALLOWED]) == (200, PAGE["origin"])
        assert asking.headers["access-control-allow-headers"] == PREFLIGHT["access-control-request-headers"]
        reply = client.post("/v1/responses", json=BODY, headers=PAGE)
        assert ("1001" in reply.text, reply.headers[ALLOWED]) == (True, PAGE["origin"])


def test_an_allowed_page_still_needs_the_key_and_can_read_the_refusal(serve, monkeypatch):
    monkeypatch.setenv("RIPIENO_API_KEY", "secret")
    monkeypatch.setenv("RIPIENO_ALLOWED_ORIGINS", "*")
    with httpx.Client(base_url=serve(), headers=PAGE) as client:
        assert client.options("/v1/responses", headers=PREFLIGHT).status_code == 200
        refused = client.get("/v1/models")
        assert (refused.status_code, refused.headers[ALLOWED]) == (401, "*")


def test_an_origin_is_spelt_as_a_browser_sends_it():
    given = ["HTTPS://Chat.Example:443/", "http://[::1]:8080", "app://obsidian.md"]
    assert server_options(given).origins == ("https://chat.example", "http://[::1]:8080", "app://obsidian.md")


@pytest.mark.parametrize(
    "origin", ["*", "null", "localhost:3000", "https://a.example/chat", "https://*.example"]
)
def test_what_is_no_origin_or_lets_every_page_in_is_refused(origin):
    with pytest.raises(InputError, match="origin"):
        server_options([origin])
