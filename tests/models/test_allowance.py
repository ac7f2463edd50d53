import pytest

from ripieno.state.errors import ContextOverflowError
from support.openai_mock import completion, error

OVERFLOW = error(400, "This model's maximum context length is 4096 tokens.")


def caps(server):
    return [body.get("max_tokens") for body in server.requests]


@pytest.mark.parametrize(
    ("reply_tokens", "allowance", "cap", "out_of_budget"),
    [
        (None, None, None, False),
        (None, 20_000, 20_000, True),
        (None, 256_000, None, False),
        (50, 20_000, 50, False),
        (50, 50, 50, False),
        (50, 40, 40, True),
    ],
)
async def test_the_lower_cap_is_sent(serve, ask, reply_tokens, allowance, cap, out_of_budget):
    server = serve(completion("It is", finish_reason="length"), "4")
    assert (await ask(reply_tokens=reply_tokens, allowance=allowance)).out_of_budget == out_of_budget
    assert not (await ask(reply_tokens=reply_tokens, allowance=allowance)).out_of_budget
    assert caps(server) == [cap, cap]


@pytest.mark.parametrize(
    "complaint",
    [
        "max_tokens is too large: 9000. This model supports at most 4096 completion tokens.",
        "max_tokens: 9000 > 4096, which is the maximum allowed number of output tokens",
        "It has a maxOutputTokens value of 9000 but the supported range is from 1 to 4097",
    ],
)
async def test_a_cap_that_is_too_large_is_dropped_and_remembered(serve, ask, complaint):
    server = serve(lambda body: error(400, complaint) if body.get("max_tokens", 0) > 4096 else "4")
    for allowance in (9000, 9500, 4000):
        assert (await ask(allowance=allowance)).text == "4"
    assert caps(server) == [9000, None, None, 4000]


async def test_an_overflow_drops_the_cap_only_for_that_call(serve, ask):
    server = serve(OVERFLOW, completion("It is", finish_reason="length"), "4", OVERFLOW)
    assert not (await ask(allowance=3000)).out_of_budget
    await ask(allowance=3000)
    with pytest.raises(ContextOverflowError):
        await ask(reply_tokens=50, allowance=3000)
    assert caps(server) == [3000, None, 3000, 50, None]


@pytest.mark.parametrize(
    "complaint",
    [
        "'max_tokens' is too large: 8000. This model's maximum context length is 4096 tokens.",
        "This model's maximum context length is 4096 tokens. However, you requested 8020 tokens.",
    ],
)
async def test_a_cap_that_overflows_the_window_is_not_a_long_prompt(serve, ask, complaint):
    serve(lambda body: error(400, complaint) if "max_tokens" in body else "4")
    assert (await ask(reply_tokens=8000)).text == "4"


async def test_a_rate_limit_does_not_lift_the_users_cap(serve, ask):
    server = serve(error(429, "Request too large for gpt-4o on tokens per min"), "4")
    with pytest.raises(ContextOverflowError):
        await ask(reply_tokens=8000)
    assert caps(server) == [8000]


async def test_only_a_reply_that_ran_out_of_tokens_is_blamed_on_the_budget(serve, ask):
    serve(completion("It is", finish_reason="tool_calls"))
    assert not (await ask(allowance=3000)).out_of_budget


async def test_a_paid_attempt_comes_out_of_the_allowance(serve, ask):
    server = serve(completion("", tokens=(10, 5)))
    reply = await ask(allowance=40)
    assert (reply.flaw, reply.out_of_budget, caps(server)) == ("empty", True, [40, 25])
