import json
import time
import traceback
from email.utils import formatdate

import pytest
from langchain_core.caches import InMemoryCache
from langchain_openai import AzureChatOpenAI, ChatOpenAI

from ripieno.models import gate, tries
from ripieno.models.faults import FilteredPromptError
from ripieno.state.errors import ContextOverflowError, InputError, ServiceError
from ripieno.state.result import usage_of
from support.openai_mock import DROP, HANG, KEY, MALFORMED, Response, completion, error


def failed_choice(code, message):
    body = completion("It is", finish_reason="error").body
    return Response({**body, "choices": [body["choices"][0] | {"error": {"code": code, "message": message}}]})


def relayed(status, raw):
    return error(status, "Provider returned error", code=status, metadata={"raw": raw, "provider_name": "A"})


PASSING = {
    "error in the choice": failed_choice(502, "Upstream closed the connection."),
    "told to retry": Response({"error": {"message": "No credit yet."}}, 400, {"x-should-retry": "true"}),
    "credit held by calls in flight": error(402, "Insufficient credits", retry_after=0.001),
    "rate limit": error(429, "Too many tokens per minute.", retry_after=0),
    "server error": error(500, "An unexpected system error."),
    "gateway page": Response(b"<html>Bad gateway</html>", 502, {"content-type": "text/html"}),
    "dropped": DROP,
    "half a body": MALFORMED,
    "not JSON": Response(b"<html></html>", headers={"content-type": "text/html"}),
    "no body": Response(b""),
    "no choices": Response({"choices": []}),
    "null choices": Response({"choices": None}),
    "no role": Response({"choices": [{"message": {}}]}),
    "error with status 200": Response({"error": {"code": 503, "message": "Overloaded"}}),
}


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING)
async def test_a_passing_fault_is_retried(serve, ask, fault):
    server = serve(fault, fault, "4")
    reply = await ask()
    assert (reply.text, reply.usage["calls"]) == ("4", 1)
    assert server.requests == [server.requests[0]] * 3


@pytest.mark.parametrize("fault", [error(503), DROP])
async def test_retries_are_bounded_and_in_one_layer(serve, ask, fault):
    server = serve(fault)
    with pytest.raises(ServiceError, match="openai:mock failed 6 times"):
        await ask()
    assert len(server.requests) == gate.ATTEMPTS


async def test_a_hang_is_retried(serve, ask, monkeypatch):
    serve("warm", HANG, "4", HANG)
    await ask()
    monkeypatch.setenv("RIPIENO_CALL_TIMEOUT", "0.5")
    assert (await ask()).text == "4"
    monkeypatch.setenv("RIPIENO_CALL_TIMEOUT", "0.02")
    with pytest.raises(ServiceError, match=r"No reply within 0\.02 s"):
        await ask()


@pytest.mark.parametrize("seconds", ["soon", "0", "nan"])
async def test_a_bad_timeout_is_named(serve, ask, monkeypatch, seconds):
    serve("4")
    monkeypatch.setenv("RIPIENO_CALL_TIMEOUT", seconds)
    with pytest.raises(InputError, match="RIPIENO_CALL_TIMEOUT"):
        await ask()


@pytest.mark.parametrize("retry_after", ["0.2", "86400", formatdate(2**32, usegmt=True)])
async def test_retry_after_is_honoured_within_a_bound(serve, ask, monkeypatch, retry_after):
    monkeypatch.setattr(gate, "LONGEST_WAIT_SECONDS", 0.25)
    times = []

    def reply(_):
        times.append(time.monotonic())
        return error(503, retry_after=retry_after) if len(times) == 1 else "4"

    serve(reply)
    await ask()
    assert times[1] - times[0] >= 0.2


@pytest.mark.parametrize("glitch", [completion(""), completion("It is", finish_reason="error")])
async def test_paid_attempts_are_counted(serve, ask, glitch):
    serve(glitch, "4")
    reply = await ask()
    assert reply == gate.Reply("4", usage_of(1, 20, 10, None), None)


async def test_a_server_that_stays_silent_gives_an_empty_reply(serve, ask):
    server = serve(completion(None))
    assert (await ask()).flaw == "empty"
    assert len(server.requests) == tries.GLITCHES


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (error(401, f"Incorrect API key provided: {KEY}."), "Incorrect API key provided: [key]"),
        (error(401, "Incorrect API key provided: sk-mock-******cdef"), "provided: [key] (HTTP 401)"),
        (error(429, "You exceeded your quota.", code="insufficient_quota"), "You exceeded your quota."),
        (error(402, "Insufficient Balance"), "Insufficient Balance"),
        (error(403, "Your plan has a smaller context window."), "failed: Your plan"),
        (failed_choice(402, f"{KEY} is out of credit."), "[key] is out of credit. (HTTP 402)"),
        (relayed(400, json.dumps({"error": {"message": "Bad image."}})), "returned error: Bad image. (HTTP"),
        (relayed(400, f"{KEY} may not."), "returned error: [key] may not."),
        (Response([{"error": {"code": 400, "message": "Bad image."}}], 400), "failed: Bad image. (HTTP 400)"),
        (Response({"error": "No such model."}, 404), "No such model."),
        (Response({"error": {"message": "Down for good."}}, 503, {"x-should-retry": "false"}), "for good"),
        (Response({"error": {"code": 402, "message": "Add credit"}}), "Add credit"),
        (error(404, "The model \x1b[2J does not exist"), "The model [2J does not exist"),
    ],
)
async def test_a_lasting_fault_is_shown_at_once_without_the_key(serve, ask, fault, reason):
    server = serve(fault)
    with pytest.raises(ServiceError) as caught:
        await ask()
    assert reason in str(caught.value)
    assert len(server.requests) == 1
    link = caught.value
    while link is not None:
        assert KEY not in "".join(traceback.format_exception(link))
        link = link.__cause__ or link.__context__


async def test_a_key_of_any_shape_is_hidden(serve, ask, monkeypatch):
    serve(error(401, "hunter2 is not a key"))
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    with pytest.raises(ServiceError, match=r": \[key\] is not a key"):
        await ask()


@pytest.mark.parametrize(
    "fault",
    [
        error(400, "Too long.", code="context_length_exceeded"),
        error(400, "This model's maximum context length is 4096 tokens."),
        error(400, "request (9000 tokens) exceeds the available context size (8192 tokens)"),
        error(500, "Context size has been exceeded."),
        error(429, "Request too large for gpt-4o on tokens per min"),
        error(413),
        relayed(400, json.dumps({"error": {"message": "prompt is too long"}})),
        failed_choice(400, "The maximum context length is 4096 tokens."),
    ],
)
async def test_an_overflow_has_its_own_error(serve, ask, fault):
    server = serve(fault)
    with pytest.raises(ContextOverflowError):
        await ask()
    assert len(server.requests) == 1


async def test_a_wait_in_milliseconds_wins_over_one_in_seconds(serve, ask):
    serve("warm", Response({}, 429, {"retry-after-ms": "300", "retry-after": "50"}), "4")
    await ask()
    start = time.monotonic()
    await ask()
    assert 0.3 <= time.monotonic() - start < 40


@pytest.mark.parametrize(
    ("outage", "reason", "attempts"),
    [
        (failed_choice(502, "Upstream is down."), r"Upstream is down\. \(HTTP 502\)", gate.ATTEMPTS),
        (completion("4", finish_reason="error"), "finish reason error", tries.GLITCHES),
        (completion("4", finish_reason="abort"), "finish reason abort", tries.GLITCHES),
        (completion("", finish_reason=None, tokens=(10, 0)), "held nothing", tries.GLITCHES),
    ],
)
async def test_an_outage_with_status_200_is_a_failure(serve, ask, outage, reason, attempts):
    server = serve(outage)
    with pytest.raises(ServiceError, match=reason):
        await ask()
    assert len(server.requests) == attempts


async def test_an_outage_is_a_failure_even_where_the_budget_affords_no_retry(serve, ask):
    server = serve(completion("4", finish_reason="error"))
    with pytest.raises(ServiceError, match="broke off"):
        await ask(allowance=20)
    assert len(server.requests) == 1


async def test_an_outage_is_not_kept_in_the_users_cache(serve, ask):
    server = serve(completion("5", finish_reason="error"))
    model = ChatOpenAI(model="mock", base_url=server.url, cache=InMemoryCache())
    with pytest.raises(ServiceError):
        await ask(model)
    server.reply = "4"
    assert [(await ask(model)).text for _ in range(2)] == ["4", "4"]
    assert len(server.requests) == tries.GLITCHES + 1


@pytest.mark.parametrize(
    "fault",
    [
        error(400, "It spoke of credit cards.", code="content_filter"),
        error(403, "Flagged.", code=403, metadata={"reasons": ["hate"], "flagged_input": "context window"}),
        relayed(400, json.dumps({"error": {"code": "content_filter", "message": "Filtered."}})),
        completion(None, finish_reason="content_filter"),
    ],
)
async def test_a_content_filter_has_its_own_error(serve, ask, fault):
    server = serve(fault)
    model = AzureChatOpenAI(model="gpt-4o", azure_endpoint=server.url, api_version="2024-10-21")
    with pytest.raises(FilteredPromptError):
        await ask(model)
    assert len(server.requests) == 1
