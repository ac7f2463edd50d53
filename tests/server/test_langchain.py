"""LangChain's `ChatOpenAI` as the client, on each of the two APIs."""

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from support.openai_mock import DROP, in_turn, streamed, tool_calls
from support.servers import question


class Pet(BaseModel):
    name: str


def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@pytest.fixture(params=[False, True], ids=["chat", "responses"])
def chat(request, serve):
    def connect(model="auto", settings=None, **options):
        url = serve(sandbox="off", **settings or {})
        return ChatOpenAI(
            model=model, base_url=f"{url}/v1", api_key="any", use_responses_api=request.param, **options
        )

    return connect


def test_a_conversation_is_answered(chat, openai):
    model = chat("cot", top_p=0.9, max_tokens=50, verbosity="low", reasoning_effort="low")
    first = model.invoke(question(1))
    second = model.invoke([question(1), first, question(2)])
    assert (first.text, second.text, second.usage_metadata["total_tokens"]) == ("1001", "1002", 15)
    assert openai.requests[0].items() >= {"top_p": 0.9, "verbosity": "low", "reasoning_effort": "low"}.items()


def test_a_text_streams_and_one_that_breaks_off_raises(chat, openai):
    model = chat(settings={"form": "text"})
    openai.reply = in_turn(streamed("Roses", 0.05, " are red."), streamed("Roses", 0.05, DROP))
    assert "".join(chunk.text for chunk in model.stream("Write a rhyme.")) == "Roses are red."
    with pytest.raises(Exception, match="broke off"):
        list(model.stream("Write a rhyme."))


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize(
    ("method", "reply"),
    [
        ("json_schema", '{"name": "Rex"}'),
        ("json_mode", '{"name": "Rex"}'),
        ("function_calling", tool_calls(Pet={"name": "Rex"})),
    ],
)
@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")  # LangChain's client, on its own objects.
def test_structured_output(chat, openai, method, reply, streaming):
    openai.reply = reply
    assert chat(streaming=streaming).with_structured_output(Pet, method=method).invoke("Who?") == Pet(
        name="Rex"
    )


def test_bound_tools_are_called(chat, openai):
    openai.reply = tool_calls(add={"a": 1, "b": 2})
    (call,) = chat().bind_tools([add]).invoke("What is 1 + 2?").tool_calls
    assert (call["name"], call["args"], call["id"]) == ("add", {"a": 1, "b": 2}, "call_add")


@pytest.mark.parametrize("streaming", [False, True])
def test_an_agent_runs_its_loop(chat, openai, streaming):
    def reply(body):
        last = body["messages"][-1]
        return f"It is {last['content']}." if last["role"] == "tool" else tool_calls(add={"a": 20, "b": 22})

    openai.reply = reply
    state = create_agent(chat(streaming=streaming), [add]).invoke({"messages": ["What is 20 + 22?"]})
    assert [message.type for message in state["messages"]] == ["human", "ai", "tool", "ai"]
    assert (state["messages"][-1].text, len(openai.requests)) == ("It is 42.", 2)
