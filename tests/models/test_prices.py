import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI

from ripieno.models.prices import price
from ripieno.models.sight import window_tokens
from ripieno.models.tokens import estimate_tokens, text_tokens
from support.pictures import blank


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        ("openai:gpt-4o", 0.0125),
        ("openai:GPT-4o-2024-08-06", 0.0125),
        ("openai:gpt-5-nano-2025-08-07", 0.00045),
        ("google_genai:models/gemini-2.0-flash-001", 0.0005),
        ("anthropic:claude-sonnet-4-5-20250929", 0.018),
        ("anthropic:claude-sonnet-4-20250514", 0.018),
        ("anthropic:claude-sonnet-4.5", 0.018),
        ("anthropic:claude-opus-4-1@20250805", 0.09),
        ("local", 0),
        ("local:model.gguf", 0),
    ],
)
def test_known_prices(model, dollars):
    assert price(model, 1000, 1000) == pytest.approx(dollars)


@pytest.mark.parametrize(
    "model",
    [
        "openai:mock",
        "openai:gpt-4o-ultra",
        "openai:gpt-5-nano-pro",
        "google_genai:gemini-3.8-flash-ultra",
        "google_genai:distilled-gemini-1.5-pro",
        "anthropic:claude-sonnet-4-5-turbo-20250929",
        "ollama:gpt-4o",
        "openai:",
    ],
)
def test_a_similar_name_gets_no_price(model):
    assert price(model, 1000, 1000) is None


def test_a_budget_reckons_with_the_tier_that_an_object_asks_for():
    model = ChatOpenAI(model="gpt-5", api_key="none", service_tier="priority")
    assert price(model, 1000, 1000) == pytest.approx(2 * price("openai:gpt-5", 1000, 1000))


def test_a_known_host_sells_at_its_own_prices(monkeypatch):
    assert price("openai:deepseek-chat", 1000, 1000) is None
    monkeypatch.setenv("OPENAI_BASE_URL", "https://api.deepseek.com/v1")
    assert price("openai:deepseek-chat", 1000, 1000) > 0
    assert price("openai:gpt-4o", 1000, 1000) is None


@pytest.mark.parametrize(("text", "least"), [("1234567890", 10), ("1 2 3", 5), ("{[(;)]}", 7), ("日本語", 9)])
def test_digits_punctuation_and_other_scripts_count_heavily(text, least):
    assert text_tokens(text) >= least


@given(st.text())
def test_the_estimate_lies_between_a_token_for_four_bytes_and_one_for_each(text):
    assert len(text.encode()) / 4 <= text_tokens(text) <= len(text.encode())


@pytest.mark.parametrize(
    ("model", "billed"),
    [
        ("openai:gpt-4o-mini", 36_835),
        ("openai:gpt-4o-2024-08-06", 1105),
        ("openai:gpt-5", 910),
        ("openai:gpt-6-luna", 2736),
        ("openai:gpt-5.4-mini", 2736),
        ("anthropic:claude-opus-4-7", 2990),
        ("google_genai:gemini-2.5-flash", 1548),
        ("google_genai:gemini-3.5-flash-lite", 1120),
    ],
)
def test_a_page_counts_by_its_providers_rule(model, billed):
    text, page = {"type": "text", "text": "What is this?"}, blank(1273, 1800)
    image = {"type": "image_url", "image_url": {"url": page}}
    without = estimate_tokens([HumanMessage([text])], model)
    assert estimate_tokens([HumanMessage([text, image])], model) == without + billed
    assert window_tokens(model, page) == (1105 if "4o" in model else billed)
