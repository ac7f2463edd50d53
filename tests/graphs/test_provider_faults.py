"""What a run makes of a provider that fails, refuses a prompt, or is harmed by a temperature."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from ripieno import ServiceError, ask
from ripieno.graphs import debate
from ripieno.models import embedded
from ripieno.models.faults import RefusedRequestError
from ripieno.state.environment import Access
from ripieno.state.errors import ContextOverflowError
from support.gemini_mock import GeminiMock
from support.openai_mock import completion, error
from support.scripted import consult, final, program, role_of

FILTERED = error(400, "The prompt triggered the policy.", code="content_filter", param="prompt")
OVERFLOW = error(400, "Too many tokens.", code="context_length_exceeded")
USUAL = {"plan": "exact reasoning", "program": program("ans = 3 + 4")}


def by_role(anyone=None, **replies):
    def reply(body):
        role = role_of([message["content"] for message in body["messages"]])
        return (USUAL | replies).get(role.replace("-", "_"), anyone or final(7))

    return reply


@pytest.mark.parametrize("strategy", ["auto", "meta", "debate", "cot"])
def test_an_outage_inside_a_reply_is_a_failure(openai, strategy):
    openai.reply = completion(final(7), finish_reason="error")
    with pytest.raises(ServiceError, match="broke off"):
        ask("q", strategy=strategy)


@pytest.mark.parametrize("refusal", [FILTERED, OVERFLOW], ids=["filtered", "overflow"])
@pytest.mark.parametrize(
    ("strategy", "role"),
    [
        ("debate", "cot"),
        ("debate", "preparation"),
        ("debate", "program"),
        ("auto", "cot"),
        ("auto", "program"),
    ],
)
def test_a_refused_prompt_costs_only_that_agent_its_turn(openai, refusal, strategy, role):
    openai.reply = by_role(**{role: refusal})
    result = ask("q", strategy=strategy, form="exact")
    assert (result["answer"], result["stop"]) == ("7", "done")
    assert any(refusal.body["error"]["message"] in step["text"] for step in result["steps"])


@pytest.mark.parametrize(
    ("refusal", "raised"), [(FILTERED, RefusedRequestError), (OVERFLOW, ContextOverflowError)]
)
@pytest.mark.parametrize("strategy", ["auto", "debate", "self-consistency", "cot", "step-back"])
def test_when_every_agent_is_refused_the_user_gets_the_reason(openai, refusal, raised, strategy):
    openai.reply = refusal
    with pytest.raises(raised, match=refusal.body["error"]["message"]):
        ask("q", strategy=strategy, form="exact")


def test_a_verdict_stands_when_a_later_round_is_refused(openai):
    openai.reply = lambda body: OVERFLOW if len(body["messages"]) > 1 else final(7)
    assert ask("q", strategy="mad")["answer"] == "7"


def test_a_later_round_that_is_refused_with_no_verdict_gives_the_reason(openai):
    openai.reply = lambda body: OVERFLOW if len(body["messages"]) > 1 else "Hm."
    with pytest.raises(ContextOverflowError):
        ask("q", strategy="mad")


def test_a_debater_whose_model_is_gone_stops_the_run_until_it_is_back(openai):
    graph, thread = debate.build(InMemorySaver()), {"configurable": {"thread_id": "t"}}
    context = {"agents": ["cot", "standard=openai:old"], "rounds": 1}
    openai.reply = lambda body: (
        error(400, "It has been decommissioned.") if body["model"] == "old" else final(7)
    )
    with pytest.raises(ServiceError, match="decommissioned"):
        graph.invoke({"question": "q"}, thread, context=context)
    openai.reply = final(7)
    assert graph.invoke(None, thread, context=context)["status"] == "agreed"


def test_thinking_with_no_opening_tag_gives_no_answer(openai):
    openai.reply = r"Try \boxed{5}, hmm</think>I cannot tell."
    assert ask("q", strategy="cot")["answer"] is None


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({}, {None}),
        ({"form": "exact", "agents": ["cot"]}, {None}),
        ({"temperature": 0}, {0}),
        ({"strategy": "meta"}, {0.1}),
        ({"strategy": "self-consistency"}, {0.7}),
        ({"strategy": "cot", "model": "openai:google/gemini-3.1-pro-preview"}, {None}),
        ({"strategy": "self-consistency", "model": "openai:gemini-flash-latest"}, {None}),
        ({"model": "local", "form": "exact", "agents": ["cot"]}, {0.7}),
        ({"model": "local", "form": "text"}, {0.1}),
    ],
)
def test_a_temperature_is_sent_only_for_a_reason(openai, monkeypatch, settings, sent):
    monkeypatch.setattr(embedded, "require_embedded", lambda *_, **__: None)
    monkeypatch.setattr(embedded, "start_embedded", lambda _: Access("local-key", openai.url))
    openai.reply = by_role()
    ask("q", **settings)
    assert {body.get("temperature") for body in openai.requests} == sent


@pytest.mark.parametrize(
    ("name", "settings", "sent"),
    [
        ("gemini-3.1-flash-lite", {"strategy": "cot"}, None),
        ("gemini-3.1-flash-lite", {"strategy": "cot", "temperature": 0.3}, 0.3),
        ("gemini-2.0-flash", {"strategy": "cot"}, 0.1),
        ("gemini-2.0-flash", {"form": "text"}, None),
    ],
)
def test_gemini_gets_one_only_where_it_suits(monkeypatch, name, settings, sent):
    with GeminiMock(final(7)) as server:
        for variable, value in server.env.items():
            monkeypatch.setenv(variable, value)
        ask("q", model=f"google_genai:{name}", **settings)
    assert [body["generationConfig"].get("temperature") for body in server.requests] == [sent]


def test_an_expert_whose_prompt_is_filtered_says_so_to_the_conductor(openai):
    replies = [consult("Poet", "Muse."), error(400, "Filtered.", code="content_filter"), final(1)]
    openai.reply = lambda _: replies.pop(0)
    assert ask("q", strategy="meta")["answer"] == "1"
    assert "Filtered." in openai.requests[-1]["messages"][-1]["content"]
