"""/v1/responses, through the official client."""

import json

import pytest
from openai import APIStatusError
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import BaseModel, TypeAdapter

from support.openai_mock import DROP, streamed, tool_calls
from support.scripted import final
from support.servers import question

TOOL = {"type": "function", "name": "add", "parameters": {"type": "object"}, "strict": False}


class Pet(BaseModel):
    name: str


def events_of(client, **options):
    """Held to the client's own types, which it does not check by itself."""
    with client.responses.with_streaming_response.create(model="auto", stream=True, **options) as reply:
        sent = [json.loads(line[6:]) for line in reply.iter_lines() if line.startswith("data: ")]
    assert [event["sequence_number"] for event in sent] == list(range(len(sent)))
    return TypeAdapter(list[ResponseStreamEvent]).validate_python(sent)


def test_a_response_has_the_answer_its_status_and_the_usage_of_every_call(client, openai):
    raw = client.responses.with_raw_response.create(
        model="debate", instructions="Be brief.", input=question(1), store=True, metadata={"a": "b"}
    )
    reply = Response.model_validate(raw.http_response.json())
    assert (reply.output_text, reply.status, reply.ripieno["status"]) == ("1001", "completed", "agreed")
    assert (reply.store, reply.metadata) == (False, {"a": "b"})
    assert (reply.usage.calls, reply.usage.total_tokens) == (len(openai.requests), 15 * len(openai.requests))
    assert "Be brief." in openai.requests[0]["messages"][0]["content"]


def test_a_response_can_be_sent_back_as_the_conversation(client, openai):
    turns = [{"role": "user", "content": question(1)}]
    turns += client.responses.create(model="cot", input=turns).output
    reply = client.responses.create(model="cot", input=[*turns, {"role": "user", "content": question(2)}])
    assert reply.output_text == "1002"
    assert {"role": "assistant", "content": "1001"} in openai.requests[1]["messages"]


def test_a_cut_answer_is_incomplete_and_no_answer_is_an_error(client, openai):
    openai.reply = final("one two six")
    reply = client.responses.create(model="cot", input="Count.", max_output_tokens=2)
    assert (reply.output_text, reply.incomplete_details.reason) == ("one two ", "max_output_tokens")
    openai.reply = "I wonder."
    with pytest.raises(APIStatusError) as raised:
        client.responses.create(model="cot", input="Why?")
    assert (raised.value.status_code, raised.value.code) == (422, "no_answer")


def test_the_helpers_parse_and_stream(client, openai):
    with client.responses.stream(model="cot", input=question(1)) as stream:
        assert stream.get_final_response().output_text == "1001"
    openai.reply = '{"name": "Rex"}'
    assert client.responses.parse(model="auto", input="Who?", text_format=Pet).output_parsed == Pet(
        name="Rex"
    )
    with client.responses.stream(model="auto", input="Who?", text_format=Pet) as stream:
        assert stream.get_final_response().output_parsed == Pet(name="Rex")


def test_a_stream_opens_and_closes_each_item_in_turn(client, openai):
    openai.reply = tool_calls("Adding.", add={"a": 1})
    events = events_of(client, input="Add.", tools=[TOOL])
    assert [event.type.removeprefix("response.") for event in events] == [
        *("created", "in_progress", "output_item.added", "content_part.added", "output_text.delta"),
        *("output_text.done", "content_part.done", "output_item.done", "output_item.added"),
        *("function_call_arguments.delta", "function_call_arguments.done", "output_item.done", "completed"),
    ]


def test_a_stream_that_breaks_off_ends_as_failed(connect, openai):
    openai.reply = streamed("Roses", 0.05, DROP)
    *_, words, error, failed = events_of(connect(form="text"), input="Write a rhyme.")
    assert (words.delta, error.code, failed.response.status) == ("Roses", "provider_error", "failed")
