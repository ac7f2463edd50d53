import pytest
from langchain_openai import ChatOpenAI

from ripieno import InputError, ServiceError, aask
from ripieno.models import capacity, gate, providers, tiers
from ripieno.models.clients import shared_client
from ripieno.models.prices import price
from support import gemini_mock
from support.anthropic_mock import AnthropicMock
from support.gemini_mock import GeminiMock, candidate
from support.openai_mock import Response, completion, error
from support.responses_mock import response
from support.scripted import final

GPT, GEMINI = "openai:gpt-5", "google_genai:gemini-3.5-flash"
UNAVAILABLE = error(429, "Resource Unavailable", code="resource_unavailable")


@pytest.fixture(autouse=True)
def afresh(monkeypatch):
    monkeypatch.setattr(capacity, "FIRST_WAIT_SECONDS", 0.0001)
    tiers._warn_once.cache_clear()


def served_on(tier, text="4"):
    return Response({**completion(text).body, "service_tier": tier})


@pytest.mark.parametrize(("served", "factor"), [("flex", 0.5), (None, 0.5), ("default", 1)])
async def test_openai_is_asked_for_flex_and_paid_by_the_tier_that_served(serve, ask, caplog, served, factor):
    server = serve(served_on(served))
    replies = [await ask(GPT, service_tier="flex") for _ in range(2)]
    assert server.requests[0]["service_tier"] == "flex"
    assert replies[1].usage["cost"] == pytest.approx(factor * price(GPT, 10, 5))
    assert caplog.text.count("full price") == (served == "default")
    await ask(GPT)
    assert "service_tier" not in server.requests[-1]


async def test_azure_and_the_responses_api_are_asked_too(serve, ask, monkeypatch):
    server = serve(lambda body: response(body, "4") if "input" in body else "4")
    monkeypatch.setenv("AZURE_OPENAI_BASE_URL", server.url.removesuffix("/v1"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "key")
    reply = await ask("azure_openai:gpt-5", service_tier="flex")
    assert reply.usage["cost"] == pytest.approx(price("azure_openai:gpt-5", 10, 5) / 2)
    await ask(ChatOpenAI(model="gpt-5", use_responses_api=True), service_tier="flex")
    assert [body["service_tier"] for body in server.requests] == ["flex", "flex"]


@pytest.mark.parametrize(
    ("asked", "sent", "served", "factor"),
    [
        ("flex", "flex", "flex", 0.5),
        ("priority", "priority", "standard", 1),
        ("default", "standard", "standard", 1),
    ],
)
async def test_gemini_names_the_tier_that_served_in_a_header(serve, ask, asked, sent, served, factor):
    server = serve(Response(candidate("4").body, 200, {"x-gemini-service-tier": served}), mock=GeminiMock)
    reply = await ask(GEMINI, service_tier=asked)
    assert server.requests[0]["serviceTier"] == sent
    assert server.headers[0].get("x-server-timeout") == ("900" if asked == "flex" else None)
    assert reply.usage["cost"] == pytest.approx(factor * price(GEMINI, 10, 5))


@pytest.mark.parametrize("model", [GEMINI, "google_genai:gemini-4-argon"])
def test_flex_is_half_the_price_whether_or_not_the_list_has_it(model):
    assert price(model, 1000, 1000, wanted="flex") == pytest.approx(price(model, 1000, 1000) / 2)


async def test_claude_has_no_flex_and_the_user_is_told(serve, ask, caplog):
    server, model = serve("4", mock=AnthropicMock), "anthropic:claude-sonnet-4-20250514"
    reply = await ask(model, service_tier="flex")
    assert "service_tier" not in server.requests[0]
    assert reply.usage["cost"] == price(model, 10, 5) == price(model, 10, 5, wanted="flex")
    assert f"{model} is not served on the flex tier" in caplog.text


async def test_a_users_model_keeps_its_own_tier_and_gets_its_patience(serve, ask):
    server = serve(*[UNAVAILABLE] * 7, "4")
    await ask(ChatOpenAI(model="gpt-5", service_tier="flex", max_retries=0), service_tier="priority")
    assert [body["service_tier"] for body in server.requests] == ["flex"] * 8


async def test_no_capacity_is_a_wait_that_holds_no_other_call_back(serve, ask):
    refusals = [UNAVAILABLE, error(429, "Too many requests."), error(503), error(408), error(498)]
    server = serve(*refusals * 2, "4")
    reply = await ask(GPT, service_tier="flex", concurrency=None)
    assert (reply.text, reply.usage["calls"], reply.usage["input_tokens"]) == ("4", 1, 10)
    assert {body["service_tier"] for body in server.requests} == {"flex"}
    shared = await shared_client(GPT)
    assert (shared.pace._held_until, len(shared.places(None).needed())) == (float("-inf"), 1)


async def test_gemini_is_waited_for_too(serve, ask):
    exhausted = gemini_mock.error(
        429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."
    )
    serve(*[gemini_mock.error(503, "UNAVAILABLE")] * 6, exhausted, "4", mock=GeminiMock)
    assert (await ask(GEMINI, service_tier="flex")).text == "4"


async def test_a_rate_limit_on_flex_still_slows_every_call(serve, ask):
    serve(error(429, "Rate limit reached for requests."), "4")
    await ask(GPT, service_tier="flex")
    assert (await shared_client(GPT)).pace._held_until > 0


@pytest.mark.parametrize(
    ("refusal", "said"),
    [
        (error(400, "Unsupported service_tier: flex"), "Leave service_tier out"),
        (error(429, "No credit.", code="insufficient_quota"), "No credit"),
        (error(503, retry_after=4000), "flex tier has no capacity"),
    ],
)
async def test_a_call_that_cannot_have_flex_fails_rather_than_pay_double(serve, ask, refusal, said):
    server = serve(refusal, "4")
    with pytest.raises(ServiceError, match=said):
        await ask(GPT, service_tier="flex")
    assert len(server.requests) == 1


async def test_the_wait_ends_at_the_timeout_as_an_outage(serve, ask, monkeypatch):
    monkeypatch.setattr(capacity, "FIRST_WAIT_SECONDS", 100)
    serve("4", UNAVAILABLE)
    await ask(GPT)
    with pytest.raises(gate.OutOfTime) as late:
        await ask(GPT, service_tier="flex", seconds=0.5)
    assert "Resource Unavailable" in str(late.value.outage)


def test_flex_has_longer_to_reply_unless_the_user_sets_a_limit(monkeypatch):
    assert (tiers.seconds_for("flex"), tiers.seconds_for(None)) == (900, providers.CALL_SECONDS)
    monkeypatch.setenv("RIPIENO_CALL_TIMEOUT", "30")
    assert tiers.seconds_for("flex") == 30


async def test_max_cost_buys_twice_as_much_on_flex(serve):
    server = serve(final(4))
    for tier in (None, "flex"):
        await aask("What is 2 + 2?", strategy="cot", model=GPT, max_cost=0.1, service_tier=tier)
    usual, flex = (body["max_tokens"] for body in server.requests)
    assert flex == pytest.approx(2 * usual, rel=0.01)


async def test_a_misspelt_tier_is_refused():
    with pytest.raises(InputError, match="'flex', 'default' or 'priority'"):
        await aask("What is 2 + 2?", model=GPT, service_tier="felx")
