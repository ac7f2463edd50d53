import json

import pytest

from support.anthropic_mock import AnthropicMock
from support.gemini_mock import GeminiMock
from support.openai_mock import completion, error

OPEN = {"type": "object", "properties": {"a": {"type": "number"}}}
CLOSED = OPEN | {"required": ["a"], "additionalProperties": False}


@pytest.mark.parametrize(("schema", "strict"), [(OPEN, False), (CLOSED, True)])
async def test_openai_is_held_to_the_schema_strictly_where_it_allows(serve, ask, schema, strict):
    server = serve("{}")
    await ask(schema=json.dumps(schema), reply_tokens=50)
    named = {"name": "answer", "schema": schema, "strict": strict}
    assert server.requests[0]["response_format"] == {"type": "json_schema", "json_schema": named}
    assert server.requests[0]["max_tokens"] == 50


async def test_gemini_is_held_to_the_schema(serve, ask):
    server = serve("{}", mock=GeminiMock)
    await ask("google_genai:mock", schema=json.dumps(OPEN))
    config = server.requests[0]["generationConfig"]
    assert (config["responseMimeType"], config["responseJsonSchema"]) == ("application/json", OPEN)


async def test_claude_is_held_to_the_schema(serve, ask):
    server = serve("{}", mock=AnthropicMock)
    await ask("anthropic:claude-mock", schema=json.dumps(CLOSED))
    assert server.requests[0]["output_config"] == {"format": {"type": "json_schema", "schema": CLOSED}}


@pytest.mark.parametrize("refusal", [error(400, "Unknown field."), error(500, "Failed to parse grammar")])
async def test_a_server_that_rejects_a_schema_is_asked_in_words_from_then_on(serve, ask, refusal):
    server = serve(lambda body: refusal if "response_format" in body else "{}")
    assert [(await ask(schema=json.dumps(OPEN))).text for _ in range(2)] == ["{}", "{}"]
    assert ["response_format" in body for body in server.requests] == [True, False, False]


async def test_a_held_reply_that_is_cut_off_is_only_flawed(serve, ask):
    serve(completion('{"a": ', finish_reason="length"))
    assert (await ask(schema=json.dumps(OPEN))).flaw == "cut off"
