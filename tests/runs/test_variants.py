import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.runs.variants import Variant, parse_variant, parse_variants
from ripieno.state.errors import InputError


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("debate", {"rounds": 2}),
        ("debate:agents=cot+program, rounds=3", {"agents": ["cot", "program"], "rounds": 3}),
        (
            "debate:agents=cot=local:a,b.gguf+program",
            {"agents": ["cot=local:a,b.gguf", "program"], "rounds": 2},
        ),
        (
            "debate:judge-model=openai:x,sandbox=off",
            {"judge_model": "openai:x", "sandbox": "off", "rounds": 2},
        ),
    ],
)
def test_a_variant_lays_its_settings_over_the_shared_ones(text, settings):
    assert parse_variant(text, {"rounds": 2}) == Variant(text, "debate", settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mad:program", "with a value"),
        ("mad:rounds=1,rounds=2", "once"),
        ("mad:round=2", "rounds"),
        ("mad:rounds=0", "rounds is wrong"),
        ("mad:api_key=sk-secret", "not a setting"),
    ],
)
def test_a_wrong_variant_is_refused_without_repeating_its_values(text, message):
    with pytest.raises(InputError, match=message) as refusal:
        parse_variant(text, {})
    assert "sk-secret" not in str(refusal.value)


def test_a_strategy_given_twice_runs_once():
    assert [variant.label for variant in parse_variants(["cot", "meta", " cot"], {})] == ["cot", "meta"]


@given(st.lists(st.sampled_from(["mad", "rounds", "agents", "check", "2", *":=,+ "]), max_size=10))
def test_any_text_gives_a_variant_or_a_message(parts):
    try:
        variant = parse_variant("".join(parts), {})
    except InputError:
        return
    assert variant.label.startswith(variant.strategy)
