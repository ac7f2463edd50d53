import time

import pytest
from google.genai.types import FinishReason
from langchain_core.messages import HumanMessage

from ripieno.models import gate
from ripieno.models.faults import FilteredPromptError
from ripieno.state.errors import ContextOverflowError, ServiceError
from support.gemini_mock import KEY, GeminiMock, candidate, error
from support.mock_server import DROP, MALFORMED, Response

MODEL = "google_genai:gemini-3.1-flash-lite"


async def test_a_call_sends_its_settings_and_counts_thinking(serve, ask, monkeypatch):
    server = serve(candidate({"text": "5?", "thought": True}, "4", thoughts=100), mock=GeminiMock)
    monkeypatch.delenv("GOOGLE_API_KEY")
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    reply = await ask(MODEL, [HumanMessage([image])], reply_tokens=500)
    assert (reply.text, reply.flaw, reply.usage["output_tokens"]) == ("4", None, 105)
    assert reply.usage["cost"] > 0
    assert server.headers[0]["x-goog-api-key"] == KEY
    request = server.requests[0]
    assert request["generationConfig"].items() >= {"temperature": 0.1, "maxOutputTokens": 500}.items()
    assert request["contents"][0]["parts"][0]["inlineData"]["data"] == "AAAA"


@pytest.mark.parametrize(
    ("response", "flaw"),
    [
        (candidate("It is", finish_reason="MAX_TOKENS"), "cut off"),
        (candidate("It is", finish_reason="OTHER"), "cut off"),
        (candidate(finish_reason="SAFETY"), "blocked"),
        (candidate("Four score", finish_reason="RECITATION"), "blocked"),
        (candidate(thoughts=900), "empty"),
    ],
)
async def test_flaws_are_named(serve, ask, response, flaw):
    server = serve(response, mock=GeminiMock)
    assert ((await ask(MODEL)).flaw, len(server.requests)) == (flaw, 1)


@pytest.mark.parametrize(
    "reason", sorted({each.name for each in FinishReason} - {"STOP", "MALFORMED_RESPONSE"})
)
async def test_no_other_finish_reason_gives_an_answer(serve, ask, reason):
    serve(candidate("4", finish_reason=reason), mock=GeminiMock)
    assert (await ask(MODEL)).flaw


async def test_a_malformed_response_is_a_failure(serve, ask):
    serve(candidate("4", finish_reason="MALFORMED_RESPONSE"), mock=GeminiMock)
    with pytest.raises(ServiceError, match="MALFORMED_RESPONSE"):
        await ask(MODEL)


async def test_passing_faults_are_retried(serve, ask):
    serve(error(503, "UNAVAILABLE"), DROP, MALFORMED, Response({}), "4", mock=GeminiMock)
    assert (await ask(MODEL)).text == "4"


@pytest.mark.parametrize("fault", [error(503, "UNAVAILABLE"), DROP])
async def test_retries_are_in_one_layer(serve, ask, fault):
    server = serve(fault, mock=GeminiMock)
    with pytest.raises(ServiceError):
        await ask(MODEL)
    assert len(server.requests) == gate.ATTEMPTS


async def test_the_delay_in_the_body_is_honoured(serve, ask):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.3s"}]
    serve("warm", error(429, "RESOURCE_EXHAUSTED", "You exceeded your quota.", details), "4", mock=GeminiMock)
    await ask(MODEL)
    start = time.monotonic()
    assert (await ask(MODEL)).text == "4"
    assert time.monotonic() - start >= 0.3


@pytest.mark.parametrize(
    ("fault", "raised", "reason"),
    [
        (error(400, "INVALID_ARGUMENT", f"API key {KEY} not valid."), ServiceError, r"\[key\] not valid"),
        (error(404, "NOT_FOUND", "models/x is not found"), ServiceError, "is not found"),
        (error(429, "RESOURCE_EXHAUSTED", "Spent.", [{"quotaId": "RequestsPerDay"}]), ServiceError, "Spent"),
        (error(400, "INVALID_ARGUMENT", "The input token count is high."), ContextOverflowError, "is high"),
        (Response({"promptFeedback": {"blockReason": "BLOCKLIST"}}), FilteredPromptError, "BLOCKLIST"),
    ],
)
async def test_lasting_faults_are_not_retried(serve, ask, fault, raised, reason):
    server = serve(fault, mock=GeminiMock)
    with pytest.raises(raised, match=reason):
        await ask(MODEL)
    assert len(server.requests) == 1
