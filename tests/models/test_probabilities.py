import json
import random
from itertools import pairwise
from math import log

import pytest
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI

from ripieno import aask
from ripieno.models.probabilities import read_probabilities
from support.anthropic_mock import AnthropicMock
from support.gemini_mock import GeminiMock
from support.openai_mock import KEY, Response, completion, error, streamed

PIECES = {'{"final_value":': 0.5, ' "': 0.5, "bill": 0.8, "ing": 0.5, '"}': 0.5}
TEXT = "".join(PIECES)
SCHEMA = json.dumps(
    {"type": "object", "properties": {"final_value": {"type": "string"}}, "required": ["final_value"]}
)


def tokens(pieces):
    return [
        {"token": piece, "logprob": log(one), "bytes": [*piece.encode()]} for piece, one in pieces.items()
    ]


def giving(pieces):
    def reply(body):
        response = completion("".join(pieces))
        if body.get("logprobs"):
            response.body["choices"][0]["logprobs"] = {"content": tokens(pieces)}
        return response

    return reply


def asked(server):
    return [sent.get("logprobs", False) for sent in server.requests]


async def test_only_the_values_own_tokens_count(serve, ask):
    server = serve(giving(PIECES))
    for model in ("openai:mock", ChatOpenAI(model="mock", base_url=server.url, api_key=KEY)):
        assert (await ask(model, probabilities=True)).probabilities == {"final_value": 0.4}
    assert (await ask()).probabilities == {} and asked(server) == [True, True, False]


async def test_a_streamed_reply_has_them_too(serve, ask):
    stream = streamed(*PIECES)
    for chunk, token in zip(stream.items[1:], tokens(PIECES), strict=False):
        chunk["choices"][0]["logprobs"] = {"content": [token]}
    serve(stream)
    assert (await ask(probabilities=True, on_words=[].append)).probabilities == {"final_value": 0.4}


async def test_ollama_gives_them(serve, ask, monkeypatch):
    said = {"model": "qwen3", "message": {"role": "assistant", "content": TEXT}, "logprobs": tokens(PIECES)}
    server = serve(Response({**said, "done": True, "done_reason": "stop"}))
    monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{server.port}")
    assert (await ask("ollama:qwen3", probabilities=True)).probabilities == {"final_value": 0.4}
    assert asked(server) == [True]


@pytest.mark.parametrize(
    ("model", "mock"), [("anthropic:claude-x", AnthropicMock), ("google_genai:gemini-x", GeminiMock)]
)
async def test_a_client_that_has_none_is_not_asked(serve, ask, model, mock):
    server = serve(TEXT, mock=mock)
    assert (await ask(model, probabilities=True)).text == TEXT
    assert len(server.requests) == 1 and "logprob" not in json.dumps(server.requests).lower()


async def test_a_model_that_reasons_is_not_asked(serve, ask):
    server = serve(TEXT)
    await ask(probabilities=True, reasoning_effort="low")
    assert asked(server) == [False]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Unsupported parameter: 'logprobs' is not supported with this model."),
        error(403, "You are not allowed to request logprobs from this model"),
        error(400, "Logprobs is not enabled for this model"),
        error(422, "Invalid request."),
        error(500, "Out of range float values are not JSON compliant"),
    ],
)
async def test_a_refusal_costs_nothing_and_is_remembered(serve, ask, refusal):
    server = serve(lambda body: refusal if "logprobs" in body else TEXT)
    for _ in range(2):
        reply = await ask(probabilities=True, schema=SCHEMA)
        assert (reply.text, reply.usage["output_tokens"]) == (TEXT, 5)
    assert asked(server) == [True, False, False] and all("response_format" in one for one in server.requests)


async def test_a_passing_fault_does_not_end_them(serve, ask):
    faults = iter([None, error(500)])
    server = serve(lambda body: next(faults, None) or giving(PIECES)(body))
    assert [bool((await ask(probabilities=True)).probabilities) for _ in range(3)] == [True, False, True]
    assert asked(server) == [True, True, False, True]


@pytest.mark.parametrize(
    "given",
    [
        None,
        [],
        "x",
        {"content": None},
        [None],
        [{"token": TEXT}],
        [{"token": TEXT, "logprob": float("nan")}],
        [{"token": "other", "logprob": 0}],
    ],
)
def test_odd_ones_are_passed_over(given):
    assert read_probabilities(AIMessage(TEXT, response_metadata={"logprobs": given})) == {}


def test_each_value_is_found_however_the_text_is_cut():
    chance = random.Random(0)
    value = {"a": 'é"}:', "list": [{"b": 1}, "c"], "to": {"city": "東京", "zip": None}, "n": -1.5}
    for _ in range(100):
        text = json.dumps(value, indent=chance.choice([None, 1]), ensure_ascii=False)
        raw = f"<think>{{}}</think>{text}".encode()
        cuts = sorted({0, len(raw), *chance.sample(range(len(raw)), 40)})
        pieces = [
            {"token": "?", "bytes": [*raw[a:b]], "logprob": log(0.5) * (a <= raw.index(b"null") < b)}
            for a, b in pairwise(cuts)
        ]
        read = read_probabilities(AIMessage(text, response_metadata={"logprobs": {"content": pieces}}))
        assert read.keys() == {"a", "to.city", "to.zip", "n"} and (read["to.zip"], read["a"]) == (0.5, 1)


async def test_auto_asks_on_its_short_direct_reply_alone(serve):
    server = serve(giving(PIECES))
    unsure = await aask("q", model="openai:mock", choices=["billing", "sales"])
    assert sorted(asked(server)) == [False, True]
    assert [step["probabilities"] for step in unsure["steps"] if "probabilities" in step] == [{"$": 0.4}]
    server.reply = giving(dict.fromkeys(PIECES, 1.0))
    assert (await aask("q", model="openai:mock", choices=["billing", "sales"]))["confidence"] > unsure[
        "confidence"
    ]


async def test_a_field_has_its_own_and_a_list_is_never_asked_about(serve):
    server = serve(giving({'{"final_value": {"a": ': 1, "41": 0.6, ', "b": ': 1, "52": 1, "}}": 1}))
    schema = {"type": "object", "properties": {"a": {}, "b": {}}}
    by_field = (await aask("q", model="openai:mock", schema=schema))["field_confidence"]
    assert by_field["a"] < by_field["b"]
    await aask(
        "q", model="openai:mock", schema={"type": "object", "properties": {"items": {"type": "array"}}}
    )
    assert asked(server)[2:] == [False, False]
