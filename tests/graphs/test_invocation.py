import asyncio
from dataclasses import dataclass
from typing import TypedDict

import pytest
from langchain_core.runnables import RunnableLambda, RunnablePassthrough
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph

from ripieno import InputError, ServiceError, aask, ask
from ripieno.graphs import debate, meta
from ripieno.runtime.request import MAX_QUESTION
from support.openai_mock import error
from support.pictures import picture
from support.scripted import consult, final, role_of, scripted

THREAD = {"configurable": {"thread_id": "t"}}


async def test_invoke_works_inside_a_running_loop_beside_ainvoke():
    context = {"model": scripted(final(1))}
    assert meta.graph.invoke({"question": "q"}, context=context)["answer"] == "1"
    assert (await meta.graph.ainvoke({"question": "q"}, context=context))["answer"] == "1"


def test_batch_stream_and_successive_loops_with_no_context(openai):
    openai.reply = final(1)
    assert [result["answer"] for result in meta.graph.batch([{"question": "q"}] * 3)] == ["1"] * 3
    assert list(meta.graph.stream({"question": "q"}, stream_mode="custom")) == [
        {"speaker": "Conductor", "round": 1}
    ]
    assert [asyncio.run(aask("q", strategy="cot"))["answer"] for _ in range(2)] == ["1", "1"]


async def test_concurrency_bounds_the_calls_in_flight(openai):
    openai.reply, openai.delay = final(1), 0.2
    await asyncio.gather(*(aask("q", strategy="self-consistency", concurrency=3) for _ in range(2)))
    assert openai.peak == 3


def test_a_follow_up_keeps_the_conversation_and_its_attachments_and_nothing_else():
    model = scripted(["Hm.", final("four"), final("five")])
    with SqliteSaver.from_conn_string(":memory:") as saver:
        graph = meta.build(saver)
        first = {"check": "check = lambda answer: answer == 'four'", "files": {"a.txt": "secret"}}
        context = {"model": model, "rounds": 2, "max_calls": 3}
        assert graph.invoke({"question": "2 + 2?", "images": [picture()], **first}, THREAD, context=context)[
            "answer"
        ]
        result = graph.invoke({"messages": [("user", "Plus one?")]}, THREAD, context=context)
    assert (result["answer"], result["status"], result["usage"]["calls"]) == ("five", "answered", 1)
    assert [step["round"] for step in result["steps"]] == [1]
    asked, answered, follow_up = model.prompts[-1][-3:]
    assert (asked.text, answered.content) == ("2 + 2?\n\n[Attached: a.txt]", "four")
    assert asked.content[0] == {"type": "image_url", "image_url": {"url": picture()}}
    assert "Question: Plus one?\n\nThe file a.txt:\n<file>\nsecret" in follow_up.content


def test_a_refused_question_leaves_nothing_for_the_next_to_inherit():
    options = {
        "strategy": "cot",
        "model": scripted(final(1)),
        "checkpointer": InMemorySaver(),
        "thread_id": "t",
    }
    with pytest.raises(InputError):
        ask(" ", check="check = lambda answer: False", **options)
    assert ask("q", **options)["status"] == "answered"
    with pytest.raises(InputError, match="empty"):
        ask(**options)


def test_system_messages_reach_the_model():
    model = scripted(final(1))
    ask(messages=[("system", "Speak French."), ("user", "q")], strategy="cot", model=model)
    assert (model.prompts[0][0].type, model.prompts[0][0].text) == ("system", "Speak French.")


async def test_an_outage_in_one_branch_lets_the_others_finish_and_only_it_is_repeated(openai):
    async def reply(body):
        if body["model"] == "flaky" and len(openai.requests) <= 3:
            return error(401, "Not today.")
        await asyncio.sleep(0.3)
        return final(1)

    openai.reply = reply
    graph, context = (
        debate.build(InMemorySaver()),
        {"agents": ["cot", "cot=openai:flaky", "cot"], "rounds": 1},
    )
    with pytest.raises(ServiceError, match="Not today"):
        await graph.ainvoke({"question": "q"}, THREAD, context=context)
    result = await graph.ainvoke(None, THREAD, context=context)
    assert (result["answer"], result["usage"]["calls"], len(openai.requests)) == ("1", 3, 4)


def test_a_graph_is_a_node_in_a_users_graph_with_their_own_context():
    class Theirs(TypedDict):
        question: str
        answer: str

    @dataclass
    class Context:
        model: object
        user: str = "someone"

    builder = (
        StateGraph(Theirs, context_schema=Context).add_node("ripieno", meta.graph).add_edge(START, "ripieno")
    )
    assert builder.compile().invoke({"question": "q"}, context=Context(scripted(final(1))))["answer"] == "1"


def overflowing(limit, reply):
    def respond(body):
        texts = [message["content"] for message in body["messages"]]
        if sum(map(len, texts)) > limit:
            return error(400, "Too many tokens.", code="context_length_exceeded")
        return reply(role_of(texts), texts)

    return respond


def test_a_history_past_the_window_goes_on_with_the_oldest_output_shortened(openai):
    def reply(role, texts):
        return (
            "word " * 1000
            if role == "expert"
            else final(1)
            if "last round" in texts[-1]
            else consult("A", "go")
        )

    openai.reply = overflowing(10_000, reply)
    assert ask("q", strategy="meta", rounds=4)["answer"] == "1"
    heard = [message["content"] for message in openai.requests[-1]["messages"][-5::2]]
    assert ["shortened" in text for text in heard] == [True, True, False]


def test_a_conversation_past_the_window_goes_on_with_its_last_turns(openai):
    openai.reply = overflowing(5000, lambda role, texts: final(1))
    earlier = [(role, f"{n} " + "word " * 500) for n in range(10) for role in ("user", "assistant")]
    assert ask("q", messages=earlier, strategy="cot")["answer"] == "1"
    assert openai.requests[-1]["messages"][0]["content"].startswith("7 word")


def test_a_question_past_the_window_stops_with_the_reason(openai):
    openai.reply = overflowing(10, None)
    with pytest.raises(ServiceError, match="does not fit the model's context window"):
        ask("q", strategy="meta")
    assert len(openai.requests) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"question": " \n"}, "question is empty"),
        ({"question": "x" * (MAX_QUESTION + 1)}, "limit is 1,000,000"),
        ({"question": 7}, "input question is wrong"),
        ({"question": "\udc80"}, "UTF-8"),
        ({"strategy": "best"}, "no strategy 'best'.*auto, meta"),
        ({"round": 3}, "no setting 'round'.*rounds"),
        ({"rounds": 0}, "rounds is wrong"),
        (
            {"api_key": "sk-secret"},
            "^api_key is not a setting. Keys and endpoints come from the environment or .env.$",
        ),
        ({"model": "gpt"}, "provider and a name"),
        ({"judge_model": "google_genai:x"}, "GOOGLE_API_KEY"),
        ({"agents": ["guess"]}, "no method 'guess'"),
        ({"agents": ["ccot"]}, "needs an image"),
        ({"agents": ["program"], "sandbox": "off"}, "needs a sandbox"),
        ({"images": ["http://127.0.0.1:1/cat.png"]}, "data URL"),
        ({"files": {"../x": ""}}, "plain one"),
        ({"files": {"..": ""}}, "plain one"),
        ({"files": {"x.bin": "\0"}}, "binary"),
        ({"files": {"c\\x": ""}}, "plain one"),
        ({"messages": "hello"}, "list of"),
        ({"thread_id": "t"}, "checkpointer"),
    ],
)
def test_bad_input_gets_one_message_before_any_call(openai, options, message):
    with pytest.raises(InputError, match=message):
        ask(**{"question": "q", "strategy": "debate", **options})
    assert openai.requests == []


def test_with_no_model_and_no_key_a_graph_names_the_choices():
    with pytest.raises(InputError, match=r"OPENAI_API_KEY.*local"):
        meta.graph.invoke({"question": "q"})


LONG_RUN = {"rounds": 20, "agents": ["cot"]}


async def _from_events(asked):
    events = [event async for event in debate.graph.astream_events(asked, context=LONG_RUN, version="v2")]
    return events[-1]["data"]["output"]


def _in_a_parent(run):
    parent = StateGraph(dict).add_node("asking", lambda _: run()).add_edge(START, "asking")
    return parent.compile().invoke({}, {"recursion_limit": 3})


@pytest.mark.parametrize(
    "run",
    [
        lambda asked: debate.graph.batch([asked] * 2, context=LONG_RUN)[1],
        lambda asked: next(debate.graph.batch_as_completed([asked], context=LONG_RUN))[1],
        lambda asked: asyncio.run(debate.graph.abatch([asked], context=LONG_RUN))[0],
        lambda asked: (RunnablePassthrough() | debate.graph).invoke(asked, {"configurable": LONG_RUN}),
        lambda asked: RunnableLambda(lambda _: ask(**asked, strategy="debate", **LONG_RUN)).invoke(None),
        lambda asked: _in_a_parent(lambda: ask(**asked, strategy="debate", **LONG_RUN)),
        lambda asked: asyncio.run(_from_events(asked)),
    ],
    ids=["batch", "batch_as_completed", "abatch", "a chain", "ask in a runnable", "ask in a node", "events"],
)
def test_a_run_is_not_cut_off_by_a_limit_on_steps_that_nobody_set_for_it(openai, run):
    openai.reply = final(1)
    result = run({"question": "q"})
    assert (result["answer"], result["usage"]["calls"]) == ("1", 20)


def test_a_limit_on_steps_that_was_set_for_the_graph_holds(openai):
    openai.reply = final(1)
    with pytest.raises(GraphRecursionError, match="limit of 6"):
        debate.graph.batch([{"question": "q"}], {"recursion_limit": 6}, context=LONG_RUN)


@pytest.mark.parametrize("method", ["batch", "batch_as_completed"])
@pytest.mark.parametrize(("config", "at_once"), [(None, 40), ({"max_concurrency": 2}, 2)])
def test_a_batchs_inputs_run_together_unless_the_config_says_otherwise(openai, method, config, at_once):
    together = asyncio.Barrier(at_once)

    async def reply(_):
        await asyncio.wait_for(together.wait(), 30)
        return final(1)

    openai.reply = reply
    results = list(getattr(meta.graph, method)([{"question": "q"}] * 40, config))
    assert (len(results), openai.peak) == (40, at_once)
