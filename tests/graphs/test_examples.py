"""The input `examples`: right answers to earlier cases, of which the nearest are shown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

from ripieno import InputError, ask
from ripieno.methods.examples import ROOM, SHOWN, CaseIndex
from support.scripted import final, scripted

CHOICES = ["billing", "delivery"]
OTHERS = [{"question": f"Parcel {n} went astray", "answer": "delivery"} for n in range(20)]
CHARGED = {"question": "You charged my card twice", "answer": "billing"}


def prompts(question, **inputs):
    model = scripted(final("billing"))
    ask(question, model=model, choices=CHOICES, **inputs)
    return model.prompts


def test_every_attempt_sees_the_nearest_few_after_all_that_rows_share():
    heard = prompts("Sort this: Charged twice?", examples=[*OTHERS, CHARGED], system="Be fair.")
    assert len(heard) == 2
    for system, asked in heard:
        assert "Be fair." in system.text and "- delivery" in system.text and "Parcel" not in system.text
        assert asked.text.startswith("Sort this: Charged twice?")
        assert "<examples>\nYou charged my card twice\nRight answer: billing" in asked.text
        assert asked.text.count("Right answer:") == SHOWN


def test_a_case_may_be_any_columns_and_its_answer_any_value():
    class Total(BaseModel):
        total: int

    model = scripted('{"total": 3}')
    examples = [{"a": 1, "b": "two", "c": None, "answer": {"total": 3}}, {"a": 5, "answer": Total(total=5)}]
    ask("Add.", model=model, schema=Total, examples=examples)
    assert 'a: 1\nb: two\nRight answer: {"total": 3}\n\n5\nRight answer: {"total":5}' in model.prompts[0].text


@pytest.mark.parametrize(
    ("examples", "reason"),
    [
        ([{"question": "No answer"}], "Example 1 must be like"),
        ([CHARGED, {"answer": "billing"}], "Example 2 must be like"),
        ([{"question": "Hm", "answer": "sales"}], "'sales', is none of the choices"),
        ([{"question": object(), "answer": "billing"}], "neither text nor JSON"),
        ([{"question": "\ud800", "answer": "billing"}], "neither text nor JSON"),
        ("examples.csv", "The input examples is wrong"),
    ],
)
def test_a_bad_example_is_refused(examples, reason):
    with pytest.raises(InputError, match=reason):
        prompts("Charged twice?", examples=examples)


def test_long_cases_are_cut_and_long_answers_left_out():
    model = scripted(final(1))
    examples = [{"question": "long " * 5000, "answer": "1"}, {"question": "huge", "answer": "9" * ROOM}]
    ask("How many?", strategy="cot", model=model, examples=examples)
    assert "[…]\nRight answer: 1" in model.prompts[0].text and len(model.prompts[0].text) < 3000


def test_a_value_copied_from_an_example_is_doubted():
    schema = {"type": "object", "properties": {"number": {"type": "integer"}}}
    result = ask(
        "Read this invoice.",
        model=scripted('{"number": 40017}'),
        schema=schema,
        files={"invoice.txt": "Invoice number 55210"},
        examples=[{"question": "Invoice number 40017", "answer": {"number": 40017}}],
    )
    assert (result["status"], result["disputed_fields"]) == ("disputed", ["number"])


def test_a_follow_up_does_not_inherit_them():
    model, thread = scripted(final(1)), {"checkpointer": InMemorySaver(), "thread_id": "1"}
    ask("One?", strategy="cot", model=model, examples=[CHARGED], **thread)
    ask("Two?", strategy="cot", model=model, **thread)
    assert ["charged" in prompt.text for prompt in model.prompts] == [True, False]


def test_nearness_needs_no_spaces_or_letter_case():
    index = CaseIndex(["我的包裹还没有送到", "我的信用卡被扣了两次钱", "REFUNDS PLEASE"])
    assert [next(index.nearest(text)) for text in ("信用卡被扣款", "包裹还没到", "a refund")] == [1, 0, 2]


@given(st.lists(st.text(max_size=30), min_size=1, max_size=8), st.text(max_size=30))
def test_any_texts_can_be_ranked(cases, text):
    assert sorted(CaseIndex(cases).nearest(text)) == list(range(len(cases)))
