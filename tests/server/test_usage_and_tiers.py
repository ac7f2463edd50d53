import pytest
from openai import BadRequestError

from ripieno import InputError
from ripieno.server.policy import callers_settings, operator_settings
from support.openai_mock import thoughtful
from support.scripted import final

ASKED = [{"role": "user", "content": "What is 2 + 2?"}]
TOOLS = [{"type": "function", "function": {"name": "look"}}]


def test_both_apis_give_cached_and_reasoning_tokens(client, openai):
    openai.reply = thoughtful(final(4))
    chat = client.chat.completions.create(model="cot", messages=ASKED).usage
    assert (chat.prompt_tokens_details.cached_tokens, chat.completion_tokens_details.reasoning_tokens) == (
        600,
        80,
    )
    usage = client.responses.create(model="cot", input=ASKED).usage
    assert (usage.input_tokens_details.cached_tokens, usage.output_tokens_details.reasoning_tokens) == (
        600,
        80,
    )
    assert (chat.total_tokens, usage.total_tokens) == (1100, 1100)


@pytest.mark.parametrize(
    ("operators", "sent"),
    [(None, [None, "flex", None]), ("flex", ["flex"] * 3), ("priority", ["priority", "flex", "priority"])],
)
def test_a_caller_may_choose_only_a_cheaper_tier(connect, openai, operators, sent):
    client, openai.reply = connect(service_tier=operators), final(4)
    client.chat.completions.create(model="cot", messages=ASKED, service_tier="auto", tools=TOOLS)
    client.responses.create(model="cot", input=ASKED, service_tier="flex")
    client.chat.completions.create(model="cot", messages=ASKED, service_tier="priority")
    assert [body.get("service_tier") for body in openai.requests] == sent
    with pytest.raises(BadRequestError, match="service_tier"):
        client.chat.completions.create(model="cot", messages=ASKED, service_tier="felx")


def test_a_graphs_caller_is_refused_a_dearer_tier(openai, monkeypatch):
    monkeypatch.setenv("RIPIENO_SERVICE_TIER", "flex")
    schema = callers_settings(operator_settings(), trusted=False)
    assert schema().service_tier == "flex"
    with pytest.raises(InputError, match="no dearer service_tier than flex"):
        schema(service_tier="default")
