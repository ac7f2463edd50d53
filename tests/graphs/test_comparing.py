"""What code can't compare goes to one short call, whose failure costs no answer."""

import json

import pytest

from ripieno import ask
from ripieno.methods.comparing import read_comparison
from support.openai_mock import error
from support.scripted import cut_off, final, program, role_of, scripted


def outcome(result):
    return result["answer"], result["status"], result["usage"]["calls"]


def two(first, second, comparer, question="Which?", **options):
    model = scripted(final(second), cot=final(first), plan="fact", comparer=comparer, conductor="Hm.")
    return model, ask(question, model=model, **options)


@pytest.mark.parametrize("pair", [("MIT", "MIT License"), ("5432", "port 5432")])
def test_two_wordings_agree_after_one_short_call(pair):
    model, result = two(*pair, "1: same", "Under what does it run?")
    assert outcome(result) == (pair[0], "agreed", 4)
    assert all(words in model.heard("comparer")[0].text for words in ("Under what does it run?", *pair))
    (step,) = (step for step in result["steps"] if step["kind"] == "comparison")
    assert step["pairs"] == [{"about": "", "first": pair[0], "second": pair[1], "same": True}]


@pytest.mark.parametrize(
    "pair", [("5432", "port 5432"), ("2024/03/05", "2024-03-05"), ("MÜLLER GMBH", "Müller GmbH")]
)
def test_what_code_can_settle_costs_no_call(pair):
    assert outcome(two(*pair, "unused", "Which port?")[1]) == (pair[0], "agreed", 3)


@pytest.mark.parametrize("pair", [("5", "5 quadrillion"), ("5", "5 Millionen"), ("3.1", "3.10")])
@pytest.mark.parametrize("comparer", ["1: different", "Hm.", "", cut_off("1: same"), "1: same\n1: different"])
def test_unless_the_call_says_same_a_pair_is_different_and_is_not_asked_again(pair, comparer):
    model, result = two(*pair, comparer, max_calls=6)
    assert (result["answer"] in pair, result["status"]) == (True, "disputed")
    assert sum(step["kind"] == "comparison" for step in result["steps"]) == 1 and model.heard("comparer")


def test_a_call_that_fails_or_cannot_be_paid_for_loses_no_answer(openai):
    def reply(body):
        role = role_of([message["content"] for message in body["messages"]])
        return {"plan": "fact", "comparer": error(401), "cot": final("MIT")}.get(role, final("MIT License"))

    openai.reply = reply
    assert outcome(ask("q", max_calls=4))[:2] == outcome(ask("q", max_calls=3))[:2] == ("MIT", "disputed")


@pytest.mark.parametrize(
    ("reply", "same"),
    [
        ("1: same\n2: different", [True, False]),
        ("**Pair 2:** Same (one is fuller)\n- 1. different", [False, True]),
        ("same", [False, False]),
        ("1: same? No, different.\n3: same", [False, False]),
        ("1: Same number, different units.\n2: same? No.", [False, False]),
        ("1: not the same", [False, False]),
    ],
)
def test_a_reply_is_read_pair_by_pair(reply, same):
    assert [pair["same"] for pair in read_comparison(reply, [{}, {}])] == same


def test_a_dispute_over_a_fact_brings_in_a_program_and_wordings_of_no_vote_together():
    model = scripted(
        cot=[final("Yes"), final("No, it is 43 times 47")],
        standard=final("No, it has other factors"),
        plan="fact",
        program=program("ans = all(2021 % n for n in range(2, 2021))"),
        comparer="1: same",
    )
    result = ask("Is 2021 a prime number?", model=model)
    assert [(one["votes"], one["methods"]) for one in result["candidates"]] == [
        (3, ["standard", "cot", "program"]),
        (1, ["cot"]),
    ]
    assert result["doubts"] == [{"kind": "rival", "about": "", "text": "Another attempt gave Yes."}]


def test_a_dispute_among_programs_brings_in_reasoning():
    model = scripted(
        plan="arithmetic", program=[program("ans = 1 + 1"), program("ans = 1 + 2")], cot=final(3)
    )
    assert ask("q", model=model)["candidates"][0]["methods"] == ["program", "cot"]


TICKET = {
    "properties": {
        "team": {"enum": ["billing", "Billing"]},
        "reason": {"type": "string"},
        "tags": {"type": "array", "uniqueItems": True, "items": {"enum": ["a", "b", "c", "d"]}},
        "steps": {"type": "array"},
    }
}


def tickets(*values, comparer="1: same"):
    return ask("q", schema=TICKET, model=scripted([*map(json.dumps, values)], comparer=comparer))


@pytest.mark.parametrize(("comparer", "fields"), [("1: same", []), ("1: different", ["reason"])])
def test_free_text_is_disputed_only_where_the_attempts_conflict(comparer, fields):
    reasons = "the customer was charged twice this month", "they paid for the order two times"
    result = tickets(*({"team": "billing", "reason": reason} for reason in reasons), comparer=comparer)
    assert (result["disputed_fields"], result["usage"]["calls"]) == (fields, 3)
    assert result["status"] == ("disputed" if fields else "agreed")


def test_labels_are_never_put_to_a_model():
    assert tickets({"team": "Billing"}, {"team": "billing"})["disputed_fields"] == ["team"]


def test_a_sets_order_is_nothing_and_a_lists_is_asked_about():
    assert outcome(tickets({"tags": ["a", "b"]}, {"tags": ["b", "a"]}))[1:] == ("agreed", 2)
    assert outcome(tickets({"steps": ["a", "b"]}, {"steps": ["b", "a"]}))[1:] == ("agreed", 3)


def test_tags_are_voted_on_one_by_one():
    result = tickets(*({"tags": [*tags]} for tags in ("abc", "ad", "b", "ab", "ba")))
    assert (result["data"], result["disputed_fields"]) == ({"tags": ["a", "b"]}, ["tags"])
