import asyncio
import operator
from functools import reduce

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from ripieno import InputError, ServiceError, aask, ask
from ripieno.graphs import auto, debate
from support.openai_mock import DROP, Response, completion, error, in_turn, streamed
from support.scripted import final, scripted

TEXT = {"form": "text"}
CHAT = {"messages": [("user", "Greet me.")]}
PARENT = StateGraph(MessagesState).add_node("ripieno", auto.graph).add_edge(START, "ripieno").compile()


def said(graph, given, context, **options):
    events = graph.stream(given, context=context, stream_mode="messages", **options)
    return [event[1][0] if options.get("subgraphs") else event[0] for event in events]


async def test_the_first_word_arrives_before_the_rest_is_written(openai):
    heard, first_was_heard, loop = [], asyncio.Event(), asyncio.get_running_loop()

    def reply(body):
        waiting = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(first_was_heard.wait(), loop))
        return streamed("Good", waiting, " morning.") if body.get("stream") else "text"

    def hear(words):
        heard.append(words)
        first_was_heard.set()

    openai.reply = reply
    result = await aask("Greet me.", on_words=hear, timeout=60)
    assert (heard, result["answer"], result["usage"]["output_tokens"]) == (
        ["Good", " morning."],
        "Good morning.",
        10,
    )


@pytest.mark.parametrize(
    ("graph", "given", "options"),
    [
        (auto.graph, CHAT, {}),
        (auto.graph, {"question": "Greet me."}, {}),
        (PARENT, CHAT, {"subgraphs": True}),
    ],
)
def test_a_graphs_stream_has_the_words_once_and_then_the_status(openai, graph, given, options):
    openai.reply = in_turn("text", "Good morning to you.")
    chunks = said(graph, given, {}, **options)
    assert [chunk.text for chunk in chunks] == ["Good", " morning", " to", " you.", ""]
    assert len({chunk.id for chunk in chunks}) == 1
    assert reduce(operator.add, chunks).response_metadata["status"] == "answered"


async def test_the_stored_message_is_the_streamed_one(openai):
    openai.reply = "Good morning."
    events = [one async for one in auto.graph.astream(CHAT, context=TEXT, stream_mode=["messages", "values"])]
    stored = events[-1][1]["messages"][-1]
    assert stored.text == "Good morning."
    assert {event[0].id for mode, event in events if mode == "messages"} == {stored.id}


def test_a_parent_that_does_not_listen_to_subgraphs_gets_the_whole_message(openai):
    openai.reply = "Good morning."
    assert [one.text for one in said(PARENT, CHAT, TEXT)] == ["Good morning."]


@pytest.mark.filterwarnings("ignore:.*is deprecated")
def test_the_event_protocol_gets_the_answer_too(openai):
    openai.reply = "Good morning."
    run = auto.graph.stream_events(CHAT, context=TEXT, version="v3")
    assert ["".join(message.text) for message in run.messages] == ["Good morning."]


@pytest.mark.parametrize(
    ("graph", "given", "context", "reply"),
    [
        (debate.graph, CHAT, {"sandbox": "off"}, f"Hm, so. {final('a b')}"),
        (auto.graph, {"question": "q"}, {"form": "exact", "sandbox": "off"}, f"Hm, so. {final('a b')}"),
        (auto.graph, CHAT, {"form": "code"}, "Here:\n```\na b\n```"),
        (auto.graph, CHAT, {**TEXT, "check": lambda answer: True}, "a b"),
        (
            auto.graph,
            {**CHAT, "files": {"a.txt": "It is a b."}},
            TEXT,
            "a b\n<sources>\nIt is a b.\n</sources>",
        ),
    ],
)
def test_what_is_voted_on_or_checked_arrives_whole_with_no_attempt_before_it(
    openai, graph, given, context, reply
):
    openai.reply = reply
    assert [one.text for one in said(graph, given, context)] == ["a b"]
    assert not any(body.get("stream") for body in openai.requests)


def test_with_nobody_listening_no_stream_is_asked_for(openai):
    ask("q", **TEXT)
    assert not openai.requests[0].get("stream")


@pytest.mark.parametrize(
    ("broken", "options"),
    [
        (streamed("Good", " mor", 0.05, DROP), {}),
        (streamed("Good", " mor", finish_reason=None), {}),
        (streamed("Good", " mor", finish_reason="length"), {}),
        (streamed("Good", " mor", finish_reason="error"), {}),
        (streamed("Good", " mor", finish_reason="content_filter"), {}),
        (streamed("Good", " mor", 60), {"timeout": 3}),
    ],
)
def test_a_reply_that_breaks_off_is_an_error_and_a_resume_writes_it_again(openai, broken, options):
    openai.reply, heard = in_turn(broken, "Good day."), []
    graph, thread = auto.build(InMemorySaver()), {"configurable": {"thread_id": "t"}}
    with pytest.raises(ServiceError, match="broke off"):
        graph.invoke(CHAT, thread, context={**TEXT, **options, "on_words": heard.append})
    assert (heard, len(openai.requests)) == (["Good", " mor"], 1)
    assert [one.text for one in graph.invoke(None, thread, context=TEXT)["messages"]] == [
        "Greet me.",
        "Good day.",
    ]


def test_a_resume_after_the_writing_gives_its_own_listener_the_whole_answer(openai):
    openai.reply = "Good morning."
    graph, thread = auto.build(InMemorySaver()), {"configurable": {"thread_id": "t"}}
    assert said(graph, CHAT, TEXT, config=thread, interrupt_before=["finish"])
    assert [one.text for one in said(graph, None, TEXT, config=thread)] == ["Good morning."]


@pytest.mark.parametrize(
    "first",
    [
        error(503),
        streamed(0.05, DROP),
        error(400, "Your organization must be verified to stream this model."),
        Response(completion("Good morning.").body | {"object": "no stream"}),
    ],
)
def test_a_failure_before_the_first_word_costs_nothing_but_another_try(openai, first):
    openai.reply, heard = in_turn(first, "Good morning."), []
    assert ask("q", on_words=heard.append, **TEXT)["answer"] == "Good morning."
    assert "".join(heard) in ("", "Good morning.")


def test_a_model_that_cannot_stream_still_answers_a_listener():
    assert "".join(one.text for one in said(auto.graph, CHAT, {"model": scripted("Hello.")})) == "Hello."


def test_a_listener_that_would_never_be_awaited_is_refused():
    with pytest.raises(InputError, match="plain function"):
        ask("q", on_words=asyncio.Queue().put)
