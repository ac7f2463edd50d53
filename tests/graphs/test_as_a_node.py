import json

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from ripieno import InputError, ask
from ripieno.graphs import auto, debate, meta
from support.openai_mock import tool_calls
from support.scripted import debaters, final, scripted

THREAD = {"configurable": {"thread_id": "t"}}


def around(graph, state=MessagesState, checkpointer=None):
    return StateGraph(state).add_node("ripieno", graph).add_edge(START, "ripieno").compile(checkpointer)


@pytest.mark.parametrize("graph", [auto.graph, meta.graph, debate.graph])
def test_each_answer_is_one_new_message_of_the_parent(graph):
    parent = around(graph, checkpointer=InMemorySaver())
    context = {"model": scripted(final(7)), "form": "exact", "sandbox": "off"}
    parent.invoke({"messages": [HumanMessage("First?", id="a")]}, THREAD, context=context)
    messages = parent.invoke({"messages": [("user", "Second?")]}, THREAD, context=context)["messages"]
    assert [(one.type, one.text) for one in messages] == [
        ("human", "First?"),
        ("ai", "7"),
        ("human", "Second?"),
        ("ai", "7"),
    ]
    assert messages[0].id == "a"


def test_the_message_says_how_far_to_trust_it():
    given = {"messages": [("user", "q")]}
    context = {"model": debaters(1, 1, "ans = 1 + 1"), "rounds": 1}
    metadata = around(debate.graph).invoke(given, context=context)["messages"][-1].response_metadata
    assert (metadata["status"], metadata["usage"]["calls"]) == ("disputed", 4)
    assert [(one["answer"], one["votes"]) for one in metadata["candidates"]] == [("1", 2), ("2", 1)]


@pytest.mark.parametrize("earlier", [[], ["What is it?"]])
def test_a_parents_question_is_not_added_to_its_messages(earlier):
    class State(MessagesState):
        question: str

    given = {"question": "What is it?", "messages": earlier}
    messages = around(auto.graph, State).invoke(given, context={"model": scripted("This.")})["messages"]
    assert [one.text for one in messages] == [*earlier, "This."]


def test_only_a_graph_that_was_given_messages_returns_them():
    graph, context = auto.build(InMemorySaver()), {"model": scripted("Hello.")}
    for _ in range(2):
        assert "messages" not in json.loads(
            json.dumps(graph.invoke({"question": "q"}, THREAD, context=context))
        )
    assert "messages" not in ask(messages=[("user", "q")], **context)
    messages = auto.graph.invoke({"messages": [HumanMessage("q", id="own")]}, context=context)["messages"]
    assert (messages[0].id, [one.text for one in messages]) == ("own", ["q", "Hello."])


def test_after_an_agent_the_model_sees_what_its_tools_returned(openai):
    @tool
    def stock(part: str, depot: int) -> str:
        """Counts a part."""
        return f"{part}: 4,113 in depot {depot}"

    openai.reply = lambda body: "About 4,000." if len(body["messages"]) > 1 else tool_calls(stock=arguments)
    arguments, model = {"part": "bolt", "depot": 2}, scripted("There are 4,113.")
    builder = StateGraph(MessagesState).add_edge(START, "agent")
    builder.add_sequence(
        [("agent", create_agent(ChatOpenAI(model="mock"), [stock])), ("ripieno", auto.graph)]
    )
    given = {"messages": [("user", "How many bolts?")]}
    messages = builder.compile().invoke(given, context={"model": model})["messages"]
    assert [one.type for one in messages] == ["human", "ai", "tool", "ai", "ai"]
    assert messages[-1].text == "There are 4,113."
    (prompt,) = model.prompts[-1]
    assert prompt.text.startswith("How many bolts?")
    assert all(
        part in prompt.text for part in (json.dumps(arguments), "bolt: 4,113 in depot 2", "About 4,000.")
    )


@pytest.mark.parametrize("strategy", ["auto", "meta", "debate"])
@pytest.mark.parametrize("after", [[], [AIMessage("Mild."), HumanMessage("In Fahrenheit?")]])
def test_a_history_may_hold_a_tools_result_or_end_in_one(strategy, after):
    call = {"name": "weather", "args": {"city": "Oslo"}, "id": "1"}
    history = [HumanMessage("Warm?"), AIMessage("", tool_calls=[call]), ToolMessage("17 C", tool_call_id="1")]
    model = scripted(final(63))
    ask(messages=history + after, strategy=strategy, model=model, form="exact", sandbox="off")
    for prompt in model.prompts:
        assert 'weather with {"city": "Oslo"}. It returned:\n<result>\n17 C' in prompt.text
        assert {one.type for one in prompt} <= {"system", "human", "ai"}


def test_on_a_thread_its_own_answer_is_no_new_question_but_a_second_node_may_answer_again():
    graph, context = auto.build(InMemorySaver()), {"model": scripted(final(1)), "sandbox": "off"}
    graph.invoke({"messages": [("user", "q")]}, THREAD, context=context)
    with pytest.raises(InputError, match="question is empty"):
        graph.invoke({"messages": []}, THREAD, context=context)
    builder = StateGraph(MessagesState).add_sequence([("one", auto.graph), ("two", debate.graph)])
    both = builder.add_edge(START, "one").compile().invoke({"messages": ["q"]}, context=context)
    assert [one.type for one in both["messages"]] == ["human", "ai", "ai"]


def test_ask_inside_a_node_takes_nothing_from_its_config_and_adds_nothing_to_its_stream():
    def node(state):
        return {"messages": [AIMessage(ask("q", model=scripted("Hello."))["answer"].upper())]}

    config = {"configurable": {"model": "the app's", "max_tokens": 1}}
    events = around(node).stream({"messages": ["q"]}, config, stream_mode="messages", subgraphs=True)
    assert [message.text for _, (message, _) in events] == ["HELLO."]


def test_a_tools_other_blocks_and_several_users_names_are_shown():
    call = AIMessage("", tool_calls=[{"name": "find", "args": {}, "id": "1"}])
    result = ToolMessage([{"type": "json", "json": {"room": 12}}], tool_call_id="1")
    model = scripted("Fine.")
    ask(
        messages=[HumanMessage("Tea.", name="Ann"), HumanMessage("Where?", name="Bo"), call, result],
        model=model,
    )
    assert all(part in model.prompts[-1].text for part in ("Ann: Tea.", "Bo: Where?", '{"room": 12}'))


@pytest.mark.parametrize("graph", [auto.graph, around(auto.graph)])
def test_settings_in_the_config_are_honoured_or_refused(graph):
    model, given = scripted("Hello."), {"messages": [("user", "q")]}
    graph.invoke(given, {"configurable": {"max_calls": 1, "user_id": 7}}, context={"model": model})
    assert len(model.prompts) == 1
    with pytest.raises(InputError, match="max_calls is wrong"):
        graph.invoke(given, {"configurable": {"max_calls": 0, "model": model}})
    with pytest.raises(InputError, match="differ on max_calls"):
        graph.invoke(given, {"configurable": {"max_calls": 1}}, context={"model": model, "max_calls": 5})
