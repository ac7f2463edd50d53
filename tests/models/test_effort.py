import pytest
from langchain_openai import ChatOpenAI

from ripieno import aask
from support.anthropic_mock import AnthropicMock
from support.gemini_mock import GeminiMock
from support.openai_mock import error
from support.responses_mock import response
from support.servers import adder, question, role


async def test_only_the_plan_thinks_less(serve):
    server = serve(adder)
    await aask(question(1), model="openai:mock", reasoning_effort="high", sandbox="off")
    efforts = {(role(body) == "plan", body["reasoning_effort"]) for body in server.requests}
    assert efforts == {(True, "low"), (False, "high")}


@pytest.mark.parametrize(
    ("name", "effort", "sent"),
    [
        ("mock", "xhigh", "low"),
        ("mock", "none", "none"),
        ("mock", "minimal", "minimal"),
        ("mock", None, None),
        ("gpt-4o", None, None),
        ("gpt-5.1", None, None),
        ("gpt-6-luna", None, "low"),
    ],
)
async def test_a_brief_call_never_gets_more_thought_or_an_unknown_field(serve, ask, name, effort, sent):
    server = serve("4")
    await ask(f"openai:{name}", reasoning_effort=effort, is_brief=True)
    assert server.requests[0].get("reasoning_effort") == sent


async def test_a_users_own_effort_is_lowered_for_that_call_alone(serve, ask):
    server = serve(lambda body: response(body, "4") if "input" in body else "4")
    for own in ({"reasoning_effort": "high"}, {"reasoning": {"effort": "high", "summary": "auto"}}):
        model = ChatOpenAI(model="mock", **own)
        for is_brief in (True, False):
            await ask(model, is_brief=is_brief)
    sent = [body.get("reasoning_effort") or body["reasoning"]["effort"] for body in server.requests]
    assert (sent, server.requests[2]["reasoning"]["summary"]) == (["low", "high"] * 2, "auto")


async def test_a_model_that_refuses_low_keeps_its_effort(serve, ask):
    server = serve(error(400, "Unsupported value: 'low' is not supported with this model."), "4")
    for _ in range(2):
        await ask(reasoning_effort="high", is_brief=True)
    assert [body["reasoning_effort"] for body in server.requests] == ["low", "high", "high"]


@pytest.mark.parametrize(("name", "level"), [("gemini-3.5-flash", "LOW"), ("gemini-3.5-flash-lite", None)])
async def test_gemini_thinks_no_more_than_by_default(serve, ask, name, level):
    server = serve("4", mock=GeminiMock)
    await ask(f"google_genai:{name}", temperature=None, is_brief=True)
    config = server.requests[0]["generationConfig"].get("thinkingConfig", {})
    assert next(iter(config.values()), None) == level


@pytest.mark.parametrize(("effort", "sent"), [("max", {"effort": "low"}), (None, None)])
async def test_claude_is_not_made_to_think(serve, ask, effort, sent):
    server = serve("4", mock=AnthropicMock)
    await ask("anthropic:claude-opus-4-7", reasoning_effort=effort, is_brief=True, reply_tokens=100)
    assert server.requests[0].get("output_config") == sent
