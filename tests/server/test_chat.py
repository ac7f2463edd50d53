"""The chat routes, through the official client."""

import asyncio
import threading

import pytest
from openai import APIError, APIStatusError, AsyncOpenAI, BadRequestError, NotFoundError
from pydantic import BaseModel

from ripieno.graphs.strategies import STRATEGIES
from ripieno.server import answering, delivery
from support.openai_mock import HANG, KEY, error
from support.pictures import picture
from support.scripted import final
from support.servers import adder, question, wait_until

ASKED = [{"role": "user", "content": question(1)}]


@pytest.fixture
def ask(client):
    return lambda **options: client.chat.completions.create(**{"model": "cot", "messages": ASKED, **options})


def showing(url):
    return {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}


def test_the_models_are_the_strategies(client, ask):
    assert [model.id for model in client.models.list()] == list(STRATEGIES)
    assert client.models.retrieve("meta").id == "meta"
    for attempt in (lambda: client.models.retrieve("gpt"), lambda: ask(model="gpt")):
        with pytest.raises(NotFoundError, match="Use one of: auto") as raised:
            attempt()
        assert raised.value.code == "model_not_found"


def test_a_dispute_is_told_with_its_sides(ask, openai):
    answers = [1, 2, 2, 2, 2]
    openai.reply = lambda _: final(answers.pop())
    reply = ask(model="self-consistency")
    assert (reply.choices[0].message.content, reply.status) == ("2", "disputed")
    assert [(one["answer"], one["votes"]) for one in reply.candidates] == [("2", 4), ("1", 1)]


def test_a_reply_has_the_answer_its_status_and_the_usage_of_every_call(ask, openai):
    reply = ask(model="debate")
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == ("1001", "stop")
    assert (reply.model, reply.status, reply.stop) == ("debate", "agreed", "done")
    calls, usage = len(openai.requests), reply.usage
    assert usage.calls == calls > 3
    assert (usage.prompt_tokens, usage.completion_tokens, usage.total_tokens) == (
        10 * calls,
        5 * calls,
        15 * calls,
    )


def test_the_model_gets_the_rules_the_earlier_turns_their_images_and_the_options(ask, openai):
    earlier = [
        {"role": "system", "content": "Be brief."},
        {"role": "developer", "content": [{"type": "text", "text": "Be kind."}]},
        showing(picture()),
        {"role": "assistant", "content": "Noise."},
    ]
    ask(messages=[*earlier, *ASKED], temperature=0.5)
    (sent,) = openai.requests
    assert "Be brief.\n\nBe kind." in sent["messages"][0]["content"]
    assert {"role": "assistant", "content": "Noise."} in sent["messages"]
    assert picture() in str(sent["messages"][1])
    assert sent["temperature"] == 0.5


@pytest.mark.parametrize(
    ("options", "text", "reason"),
    [
        ({"max_tokens": 2}, "one two ", "length"),
        ({"max_completion_tokens": 2}, "one two ", "length"),
        ({"max_tokens": 3}, "one two six", "stop"),
        ({"stop": ["six", " two"]}, "one", "stop"),
        ({"stop": "six"}, "one two ", "stop"),
        ({"n": 1, "top_p": 1.0, "tools": [], "user": "a", "seed": None}, "one two six", "stop"),
    ],
)
def test_options_shape_the_answer_and_not_the_run(ask, openai, options, text, reason):
    openai.reply = final("one two six")
    (choice,) = ask(**options).choices
    assert (choice.message.content, choice.finish_reason) == (text, reason)
    assert not {"max_tokens", "max_completion_tokens", "stop"} & set(openai.requests[0])


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("reply", "status", "code"),
    [
        ("I wonder.", 422, "no_answer"),
        (error(401, f"Bad key {KEY}."), 502, "provider_error"),
        (
            error(400, "The maximum context length is 8.", code="context_length_exceeded"),
            400,
            "context_length_exceeded",
        ),
    ],
)
def test_a_failure_is_an_error_that_the_client_does_not_retry(ask, openai, stream, reply, status, code):
    openai.reply = reply
    with pytest.raises(APIStatusError) as raised:
        ask(stream=stream)
    assert (raised.value.status_code, raised.value.code, len(openai.requests)) == (status, code, 1)
    assert KEY not in raised.value.response.text


def test_a_fault_of_ours_has_the_same_shape_and_its_cause_stays_in_the_log(ask, monkeypatch, caplog):
    monkeypatch.setattr(answering, "aask", lambda **_: 1 / 0)
    with pytest.raises(APIStatusError) as raised:
        ask()
    assert (raised.value.status_code, raised.value.type) == (500, "server_error")
    assert ("division" in caplog.text, "division" in raised.value.response.text) == (True, False)


def test_half_a_character_from_the_model_breaks_nothing(ask, openai):
    openai.reply = final("4\ud83d")
    assert ask().choices[0].message.content.startswith("4")


def test_a_stream_has_the_answer_and_then_the_usage(ask):
    answer, ending, usage = ask(stream=True, stream_options={"include_usage": True})
    assert (answer.choices[0].delta.content, ending.choices[0].finish_reason) == ("1001", "stop")
    assert (ending.status, usage.choices, usage.usage.total_tokens) == ("answered", [], 15)
    assert all(chunk.choices for chunk in ask(stream=True))


@pytest.fixture
def released(openai, client, monkeypatch):
    """The model says nothing until this is set."""
    monkeypatch.setattr(delivery, "KEEP_ALIVE_SECONDS", 0.02)
    event = threading.Event()

    async def reply(body):
        await asyncio.to_thread(event.wait, 60)
        return adder(body) if "1000" in str(body) else "I wonder."

    openai.reply = reply
    yield event
    event.set()


def test_a_long_stream_is_kept_alive(client, released):
    with client.chat.completions.with_streaming_response.create(
        model="cot", messages=ASKED, stream=True
    ) as reply:
        lines = filter(None, reply.iter_lines())
        assert [next(lines) for _ in range(3)] == [": working"] * 3
        released.set()
        *_, answer, _, done = lines
    assert ('"content": "1001"' in answer, done) == (True, "data: [DONE]")


def test_a_late_failure_ends_the_stream_with_an_error(ask, released):
    stream = ask(stream=True, messages=[{"role": "user", "content": "Why?"}])
    released.set()
    with pytest.raises(APIError, match="No answer was reached"):
        next(stream)


@pytest.mark.parametrize("stream", [False, True])
async def test_hanging_up_stops_the_spending(serve, openai, monkeypatch, stream):
    monkeypatch.setattr(delivery, "KEEP_ALIVE_SECONDS", 0.02)
    url, openai.reply = serve(sandbox="off"), HANG
    async with AsyncOpenAI(base_url=f"{url}/v1", api_key="any") as client:
        asking = asyncio.create_task(
            client.chat.completions.create(model="meta", messages=ASKED, stream=stream)
        )
        await asyncio.to_thread(wait_until, lambda: openai.in_flight)
        asking.cancel()
    await asyncio.to_thread(wait_until, lambda: not openai.in_flight, 30)
    assert len(openai.requests) == 1


class Pet(BaseModel):
    name: str
    age: int | None


def test_the_official_clients_parse_works(client, openai):
    openai.reply = lambda body: (
        '{"name": "Rex", "age": 3}' if "response_format" in body else 'So: {"name": "Rex", "age": 4}'
    )
    parsed = client.chat.completions.parse(model="auto", messages=ASKED, response_format=Pet)
    assert parsed.choices[0].message.parsed.name == "Rex" and parsed.model_extra["disputed_fields"] == ["age"]
    by_field = parsed.model_extra["field_confidence"]
    assert parsed.model_extra["confidence"] == by_field["age"] < by_field["name"]


def test_a_file_is_read_and_shown_to_the_model(ask, openai):
    file = {"filename": "note.txt", "file_data": "data:text/plain;base64,VG9uZXIgaXMgZGVhci4="}
    parts = [{"type": "file", "file": file}, {"type": "text", "text": question(1)}]
    assert ask(messages=[{"role": "user", "content": parts}]).choices[0].message.content == "1001"
    assert "Toner is dear." in str(openai.requests[0])


def test_a_json_object_is_honoured_and_a_bad_schema_is_refused(ask, openai):
    openai.reply = lambda body: 'Here:\n```json\n{"a": 1}\n```'
    assert ask(response_format={"type": "json_object"}).choices[0].message.content == '{"a": 1}'
    for wrong in ({}, {"json_schema": {"name": "a", "schema": {"$ref": "file:///a.json"}}}):
        with pytest.raises(BadRequestError, match="schema"):
            ask(response_format={"type": "json_schema", **wrong})
    assert len(openai.requests) == 1
