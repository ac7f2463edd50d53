import pytest

from ripieno import aask
from ripieno.cli.terminal import describe_usage
from ripieno.graphs.strategies import find_strategy
from ripieno.state.result import add_usage, subtract_usage
from support.anthropic_mock import AnthropicMock, message
from support.gemini_mock import GeminiMock, candidate
from support.openai_mock import Response, completion, thoughtful
from support.scripted import final

APART = ("cached_tokens", "cache_write_tokens", "reasoning_tokens")


def apart(usage):
    return [usage[name] for name in APART]


@pytest.mark.parametrize("tier", ["default", "flex"])
async def test_a_result_counts_cached_and_reasoning_tokens_apart(serve, tier):
    serve(Response(thoughtful(final(4)).body | {"service_tier": tier}))
    usage = (await aask("2 + 2?", strategy="self-consistency", samples=2, model="openai:mock"))["usage"]
    assert apart(usage) == [1200, 0, 160]
    assert describe_usage(usage) == "2 calls, 2,000 tokens in (1,200 cached), 200 out (160 reasoning)"


async def test_other_providers_ways_of_counting(serve, ask):
    serve(candidate("4", thoughts=100), mock=GeminiMock)
    assert apart((await ask("google_genai:gemini-3.5-flash")).usage) == [0, 0, 100]
    serve(message("4", cache_read_input_tokens=1000, cache_creation_input_tokens=2000), mock=AnthropicMock)
    assert apart((await ask("anthropic:claude-sonnet-4-20250514")).usage) == [1000, 2000, 0]
    only_in_total = completion("4").body
    only_in_total["usage"]["total_tokens"] += 40
    serve(Response(only_in_total))
    assert apart((await ask()).usage) == [0, 0, 40]


async def test_a_message_and_its_stream_carry_the_runs_tokens(serve):
    serve(thoughtful("Good day to you."))
    graph, given = find_strategy("auto").build(), {"messages": [("user", "Greet me.")]}
    context = {"model": "openai:mock", "form": "text"}
    whole = (await graph.ainvoke(given, context=context))["messages"][-1]
    first, *chunks = [
        chunk async for chunk, _ in graph.astream(given, context=context, stream_mode="messages")
    ]
    assert (
        whole.usage_metadata
        == sum(chunks, first).usage_metadata
        == {
            "input_tokens": 1000,
            "output_tokens": 100,
            "total_tokens": 1100,
            "input_token_details": {"cache_read": 600, "cache_creation": 0},
            "output_token_details": {"reasoning": 80},
        }
    )


async def test_usage_that_an_older_release_stored_adds_up(serve, ask):
    serve(thoughtful("4"))
    old, new = {"calls": 1, "input_tokens": 9, "output_tokens": 5, "cost": None}, (await ask()).usage
    both = add_usage(old, new)
    assert (both["input_tokens"], apart(both), subtract_usage(both, old)) == (1009, [600, 0, 80], new)
