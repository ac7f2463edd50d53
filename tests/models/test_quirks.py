import asyncio

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI

from ripieno.models.call import Call
from ripieno.models.quirks import Quirk, fit_model
from ripieno.state.errors import ServiceError
from support.openai_mock import error

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


def strict(body):
    if "temperature" in body:
        return error(400, "Unsupported value: 'temperature' does not support 0.1 with this model.")
    if "max_tokens" in body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    return "4"


async def test_rejected_parameters_are_adapted_and_remembered_per_model(serve, ask):
    server = serve(strict)
    replies = await asyncio.gather(*(ask(reply_tokens=50) for _ in range(5)))
    assert [reply.text for reply in replies] == ["4"] * 5
    server.requests.clear()
    await ask(reply_tokens=50)
    await ask("openai:another", reply_tokens=50)
    assert server.requests[0]["max_completion_tokens"] == 50
    assert (server.requests[1]["model"], server.requests[1]["max_tokens"]) == ("another", 50)


async def test_an_adaptation_that_does_not_help_is_forgotten(serve, ask):
    refusal = error(400, "max_tokens is not supported on this plan.")
    server = serve(refusal, refusal, "4")
    with pytest.raises(ServiceError, match="this plan"):
        await ask(reply_tokens=9000)
    await ask(reply_tokens=50)
    assert server.requests[-1]["max_tokens"] == 50


def test_openai_itself_is_told_the_newer_name():
    chat = ChatOpenAI(model="gpt-4o", api_key="none")
    payload = fit_model(
        chat, Call(chat, [], temperature=0.1, reply_tokens=50), Quirk.NONE
    )._get_request_payload("Hello")
    assert payload["max_completion_tokens"] == 50
    assert "extra_body" not in payload


@pytest.mark.parametrize(
    "complaint",
    [
        error(400, "Conversation roles must alternate user/assistant/user/assistant/..."),
        error(500, "System role not supported"),
        error(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        error(400, "Developer instruction is not enabled for this model"),
    ],
)
async def test_turns_are_merged_for_a_server_that_demands_it(serve, ask, complaint):
    server = serve(complaint, "4")
    earlier = [SystemMessage("a"), HumanMessage("b"), AIMessage("c")]
    await ask(messages=[*earlier, HumanMessage("d"), HumanMessage([IMAGE])])
    assert server.requests[-1]["messages"] == [
        {"role": "user", "content": "a\n\nb"},
        {"role": "assistant", "content": "c"},
        {"role": "user", "content": [{"type": "text", "text": "d"}, IMAGE]},
    ]


async def test_a_refused_temperature_leaves_other_values_alone(serve, ask):
    refusal = error(400, "Unsupported value: 'temperature' must be between 0 and 1")
    server = serve(lambda body: refusal if body.get("temperature", 0) > 1 else "4")
    for temperature in (1.5, 0, 1.5):
        await ask(temperature=temperature)
    assert [body.get("temperature") for body in server.requests] == [1.5, None, 0, None]
