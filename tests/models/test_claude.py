import asyncio

import pytest
from langchain_anthropic import ChatAnthropic

from ripieno.state.errors import ContextOverflowError, ServiceError
from support.anthropic_mock import AnthropicMock, error, message

MODEL = "anthropic:claude-sonnet-4-20250514"


def caps(server):
    return [body["max_tokens"] for body in server.requests]


@pytest.mark.parametrize(
    ("own", "options", "cap"),
    [
        (None, {"reply_tokens": 30_000}, 30_000),
        (None, {"reply_tokens": 30_000, "allowance": 9000}, 9000),
        (None, {"allowance": 9000}, 4096),
        ({}, {"reply_tokens": 30_000}, 30_000),
        ({"max_tokens": 5000}, {"reply_tokens": 30_000}, 5000),
    ],
)
async def test_reply_tokens_wins_over_the_clients_default_but_not_over_its_owner(
    serve, ask, own, options, cap
):
    server = serve("4", mock=AnthropicMock)
    model = MODEL if own is None else ChatAnthropic(model=MODEL.partition(":")[2], **own)
    assert (await ask(model, **options)).text == "4"
    assert caps(server) == [cap]


async def test_a_cap_above_the_models_does_not_fall_to_the_clients_default(serve, ask):
    refusal = error(400, "invalid_request_error", "max_tokens: 100000 > 64000, which is the maximum allowed")
    server = serve(lambda body: refusal if body["max_tokens"] > 64_000 else "4", mock=AnthropicMock)
    for _ in range(2):
        await ask(MODEL, reply_tokens=100_000)
    assert caps(server) == [100_000, 50_000, 50_000]


@pytest.mark.parametrize(
    ("lifetimes", "per_million"),
    [
        (None, 3.75),
        ({"ephemeral_5m_input_tokens": 2000, "ephemeral_1h_input_tokens": 0}, 3.75),
        ({"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 2000}, 6),
    ],
)
async def test_cache_writes_have_their_own_price(serve, ask, lifetimes, per_million):
    cache = {
        "cache_read_input_tokens": 1000,
        "cache_creation_input_tokens": 2000,
        "cache_creation": lifetimes,
    }
    serve(message("4", **cache), mock=AnthropicMock)
    usage = (await ask("anthropic:claude-sonnet-4-5")).usage
    assert usage["input_tokens"] == 3010
    assert usage["cost"] == pytest.approx((10 * 3 + 1000 * 0.3 + 2000 * per_million + 5 * 15) / 1e6)


@pytest.mark.parametrize(
    ("reason", "flaw"),
    [("end_turn", None), ("max_tokens", "cut off"), ("pause_turn", "cut off"), ("refusal", "blocked")],
)
async def test_stop_reasons(serve, ask, reason, flaw):
    serve(message("4", stop_reason=reason), mock=AnthropicMock)
    assert (await ask(MODEL)).flaw == flaw


async def test_its_errors_are_understood(serve, ask):
    server = serve(error(529, "overloaded_error", "Overloaded"), "4", mock=AnthropicMock)
    assert (await ask(MODEL)).text == "4"
    server.reply = error(500, "api_error", "It broke.", {"x-should-retry": "false"})
    with pytest.raises(ServiceError, match=r"failed: It broke\. \(HTTP 500\)"):
        await ask(MODEL)
    assert len(server.requests) == 3
    server.reply = error(400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum")
    with pytest.raises(ContextOverflowError):
        await ask(MODEL)


def test_a_users_own_client_keeps_its_connection_for_as_long_as_its_loop(serve, ask):
    server = serve("4", mock=AnthropicMock)
    own = ChatAnthropic(model=MODEL.partition(":")[2], max_retries=0)
    before = dict(vars(own))

    async def thrice():
        return [(await ask(own)).text for _ in range(3)]

    assert [asyncio.run(thrice()) for _ in range(2)] == [["4"] * 3] * 2
    assert (len(server.connections), len(server.requests)) == (2, 6)
    assert vars(own) == before
    server.wait_until_all_are_closed()


def test_a_users_own_client_has_a_connection_on_each_of_two_loops(serve, ask):
    server = serve("4", mock=AnthropicMock)
    own = ChatAnthropic(model=MODEL.partition(":")[2], max_retries=0)
    with asyncio.Runner() as first, asyncio.Runner() as second:
        assert [runner.run(ask(own)).text for runner in (first, second) * 3] == ["4"] * 6
    assert len(server.connections) == 2
