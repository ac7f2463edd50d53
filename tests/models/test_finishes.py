"""A reply with no finish reason broke off, unless its server never sends one."""

import pytest
from langchain_core.caches import InMemoryCache
from langchain_openai import ChatOpenAI

from ripieno.runtime.journal import Payment
from ripieno.state.errors import ServiceError
from support.openai_mock import DROP, completion, streamed

CUT = completion("The rent is 950 a month, so a year comes to", finish_reason=None)


def without_reason(text):
    """A stream that its usage alone closes."""
    events = streamed(text)
    del events.items[2]
    return events


def listening():
    return {"on_words": lambda words: None}


async def test_a_first_reply_with_no_reason_is_asked_for_again(serve, ask):
    serve(CUT, "11,400")
    reply = await ask()
    assert (reply.text, reply.flaw, reply.usage["output_tokens"]) == ("11,400", None, 10)


async def test_a_server_that_has_sent_a_reason_is_never_believed_without_one(serve, ask):
    server = serve("4", CUT)
    await ask()
    with pytest.raises(ServiceError, match="no finish reason"):
        await ask()
    assert len(server.requests) == 4


async def test_a_server_that_never_sends_one_costs_one_more_request_in_all(serve, ask):
    unstated = completion("4", finish_reason=None)
    server = serve(unstated, unstated, unstated, streamed("4", finish_reason=None))
    replies = [await ask(), await ask(), await ask(**listening())]
    assert ({(one.text, one.flaw) for one in replies}, len(server.requests)) == ({("4", None)}, 4)


async def test_a_budget_that_cannot_pay_for_the_second_try_is_named(serve, ask):
    server = serve(CUT)
    with pytest.raises(ServiceError, match=r"no finish reason\. Another try needs a larger budget"):
        await ask(allowance=20)
    assert len(server.requests) == 1


async def test_a_reply_that_fills_its_cap_is_cut_off_whatever_the_server_omits(serve, ask):
    server = serve(CUT)
    assert ((await ask(reply_tokens=5)).flaw, len(server.requests)) == ("cut off", 1)


async def test_a_server_may_give_reasons_except_in_its_streams(serve, ask):
    serve("4", without_reason("Good day."))
    await ask()
    assert (await ask(**listening())).flaw is None


async def test_a_stream_with_no_reason_broke_off_if_earlier_streams_had_one(serve, ask):
    serve(streamed("Good day."), without_reason("Good"))
    await ask(**listening())
    with pytest.raises(ServiceError, match="broke off"):
        await ask(**listening())


async def test_a_reply_that_broke_off_is_not_cached(serve, ask):
    server = serve(CUT, "11,400")
    model = ChatOpenAI(model="mock", base_url=server.url, max_retries=0, cache=InMemoryCache())
    assert ([(await ask(model)).text for _ in range(2)], len(server.requests)) == (["11,400"] * 2, 2)


@pytest.mark.parametrize("ending", [[], [0.01, DROP]], ids=["ended", "dropped"])
async def test_a_stream_that_broke_off_is_billed(serve, ask, ending):
    serve(streamed("Good day to you", *ending, finish_reason=None))
    with pytest.raises(ServiceError, match="broke off"):
        await ask(**listening(), meter=(payment := Payment(None)))
    assert payment.billed["input_tokens"] > 0 and payment.billed["output_tokens"] >= 4
