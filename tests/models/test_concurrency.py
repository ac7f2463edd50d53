import asyncio
import subprocess
import sys

import pytest
from langgraph.graph import START, MessagesState, StateGraph

from ripieno.models.places import PLACES_UNDER_STRAIN
from support.gemini_mock import GeminiMock
from support.openai_mock import HANG, OpenAIMock, error

PROVIDERS = [("openai:gpt-4o", OpenAIMock), ("google_genai:gemini-3.8-flash", GeminiMock)]


@pytest.mark.parametrize(("model", "mock"), PROVIDERS)
async def test_as_many_calls_are_in_flight_as_asked(serve, ask, model, mock):
    everyone = asyncio.Barrier(210)

    async def reply(_):
        await everyone.wait()
        return "4"

    server = serve(reply, mock=mock)
    await asyncio.gather(*(ask(model, concurrency=210, temperature=None) for _ in range(210)))
    assert server.peak == 210


async def test_the_limit_holds_across_event_loops(serve, ask):
    server = serve("4", delay=0.05)

    async def burst():
        await asyncio.gather(*(ask(concurrency=2) for _ in range(3)))

    await asyncio.gather(*(asyncio.to_thread(asyncio.run, burst()) for _ in range(3)))
    assert len(server.requests) == 9
    assert server.peak <= 2


async def test_a_cancelled_call_hangs_up_and_frees_its_slot(serve, ask):
    server = serve(HANG, "4")
    hanging = asyncio.create_task(ask(concurrency=1))
    while not server.in_flight:
        await asyncio.sleep(0.01)
    hanging.cancel()
    assert (await ask(concurrency=1)).text == "4"
    while server.in_flight:
        await asyncio.sleep(0.01)


async def test_calls_stay_out_of_a_graphs_message_stream(serve, ask):
    server = serve("4")

    async def node(_):
        await ask()

    graph = StateGraph(MessagesState).add_node(node).add_edge(START, "node").compile()
    assert [event async for event in graph.astream({"messages": []}, stream_mode="messages")] == []
    assert server.requests[0]["stream"] is False


FIRST_CALL = """
import asyncio, sys
from blockbuster import BlockBuster
from langchain_core.messages import HumanMessage
from ripieno.models import gate
from ripieno.models.call import Call

guard = BlockBuster()
guard.activate()
guard.functions["threading.Lock.acquire"].deactivate()
print(asyncio.run(gate.send(Call(sys.argv[1], [HumanMessage("Hello")], concurrency=1))).text)
print(*(name for name in ("langchain_openai", "langchain_google_genai") if name in sys.modules))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("model", "mock"), PROVIDERS)
def test_a_first_call_blocks_no_loop_and_imports_only_its_provider(serve, model, mock):
    pytest.importorskip("blockbuster")
    serve("4", mock=mock)
    run = subprocess.run([sys.executable, "-c", FIRST_CALL, model], capture_output=True, text=True)
    assert run.stdout.split() == ["4", f"langchain_{model.partition(':')[0]}"], run.stderr
    assert run.stderr == ""


async def test_by_default_all_calls_go_at_once_until_the_provider_shows_strain(serve, ask):
    count = 2 * PLACES_UNDER_STRAIN
    everyone = asyncio.Barrier(count)

    async def reply(body):
        if len(server.requests) <= count:
            await everyone.wait()
            return error(503)
        retries.append(server.in_flight)
        await asyncio.sleep(0.3)
        return "4"

    server, retries = serve(reply), []
    replies = await asyncio.gather(*(ask(concurrency=None) for _ in range(count)))
    assert ([one.text for one in replies], server.peak) == (["4"] * count, count)
    assert 1 < max(retries) <= PLACES_UNDER_STRAIN
