import asyncio
from contextvars import ContextVar

import pytest

from ripieno.models import gate
from ripieno.state.errors import ServiceError
from support.openai_mock import HANG, completion, error

EMPTY = completion("", tokens=(100, 8))


def billing(on_billed):
    meter = gate.Meter()
    meter.ended = on_billed
    return meter


def tokens(bills):
    return [(usage["calls"], usage["input_tokens"], usage["output_tokens"]) for usage in bills]


async def test_a_reply_is_billed_once_with_all_its_tries_in_the_callers_context(serve, ask):
    serve(EMPTY, "4")
    bills = ContextVar("bills")
    bills.set([])
    reply = await ask(meter=billing(lambda usage: bills.set([*bills.get(), usage])))
    assert bills.get() == [reply.usage]
    assert tokens(bills.get()) == [(1, 110, 13)]


@pytest.mark.parametrize(("then", "raised"), [(error(401), ServiceError), (HANG, gate.OutOfTime)])
async def test_a_call_that_fails_or_runs_out_of_time_is_billed(serve, ask, then, raised):
    serve("4", EMPTY, then)
    await ask()
    bills = []
    with pytest.raises(raised):
        await ask(meter=billing(bills.append), seconds=0.5)
    assert tokens(bills) == [(1, 100, 8)]


async def test_a_cancelled_call_is_billed_unless_it_was_still_in_the_queue(serve, ask):
    server = serve(EMPTY, HANG)
    sent_bills, queued_bills = [], []
    sent = asyncio.create_task(ask(concurrency=1, meter=billing(sent_bills.append)))
    while len(server.requests) < 2:
        await asyncio.sleep(0.01)
    queued = asyncio.create_task(ask(concurrency=1, meter=billing(queued_bills.append)))
    await asyncio.sleep(0.05)
    for task in (queued, sent):
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
    assert (tokens(sent_bills), queued_bills) == ([(1, 100, 8)], [])
