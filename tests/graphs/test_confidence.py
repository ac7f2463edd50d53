import json

import pytest

from ripieno import ask
from ripieno.graphs import auto
from support.scripted import final, scripted

TEAMS = ["billing", "sales"]
OBJECT = {"type": "object", "properties": {"name": {}, "total": {}, "items": {}}}
ITEMS = [{"what": "Hinge", "price": 14.5}, {"what": "Bolt", "price": 31}, {"what": "Washer", "price": 77}]


def wrapped(value, **beside):
    return json.dumps({"final_value": value, **beside})


def labelled(certainty, **options):
    model = scripted(
        cot=f"It is about money.\n{final('billing')}\n<certainty>{certainty}</certainty>",
        standard=f'{{"final_value": "billing", "certainty": {certainty}}}',
    )
    return ask("q", model=model, choices=TEAMS, **options), model


def test_agreed_answers_are_ranked_by_what_their_attempts_say():
    (sure, _), (unsure, _) = labelled(0.99), labelled(0.6)
    assert (sure["status"], unsure["status"], sure["usage"]["calls"]) == ("agreed", "agreed", 2)
    assert sure["confidence"] > unsure["confidence"] and sure["field_confidence"] == {}
    assert [step["certainty"] for step in sure["steps"] if step["kind"] == "agent"] == [0.99, 0.99]


@pytest.mark.parametrize(
    ("odd", "like"), [("85", "0.85"), ("85%", "0.85"), ('"high"', "null"), ("1.5", "null"), ("NaN", "null")]
)
def test_an_odd_certainty_does_no_harm(odd, like):
    result, _ = labelled(odd)
    assert (result["answer"], result["remarks"], result["explanation"]) == (
        "billing",
        [],
        "It is about money.",
    )
    assert (result["usage"]["calls"], result["confidence"]) == (2, labelled(like)[0]["confidence"])


def test_the_papers_strategies_ask_for_none():
    model = scripted(final("billing"))
    assert ask("q", model=model, choices=TEAMS, strategy="cot")["confidence"] is None
    assert "certainty" not in model.prompts[0].text
    assert all("certainty" in prompt.text for prompt in labelled(1)[1].prompts)


def test_a_guess_and_a_rival_lower_it():
    def of(cot, standard):
        return ask("q", model=scripted(cot=cot, standard=standard), choices=TEAMS)["confidence"]

    agreed = of(final("sales"), "sales")
    assert of(final("GUESS: sales"), "sales") < agreed and of(final("sales"), ["billing", "sales"]) < agreed


def test_a_text_with_no_evidence_has_none():
    assert ask("Hello!", model=scripted("Hi."), form="text")["confidence"] is None


def test_a_message_carries_it():
    given = {"messages": [("user", "q")], "choices": TEAMS}
    output = auto.graph.invoke(given, context={"model": scripted("sales")})
    assert output["messages"][-1].response_metadata["confidence"] == output["confidence"] > 0.5


def test_each_field_has_its_own_and_the_answer_the_weakest():
    right = {"name": "Ann", "total": 75}
    model = scripted(cot=wrapped(right), standard=[wrapped(right | {"total": 57}), wrapped(right)])
    result = ask("q", model=model, schema=OBJECT)
    assert result["confidence"] == result["field_confidence"]["total"] < result["field_confidence"]["name"]


def test_only_the_fields_that_an_attempt_names_bear_its_doubt():
    reply = wrapped({"name": "Ann", "items": ITEMS}, certainty=0.5, unsure=["items[].price", "nonesuch"])
    result = ask("q", model=scripted(f"I read it.\n```json\n{reply}\n```"), schema=OBJECT)
    weakest = [path for path, one in result["field_confidence"].items() if one == result["confidence"]]
    assert weakest == ["items[0].price", "items[1].price", "items[2].price"]
    assert (result["explanation"], result["remarks"]) == ("I read it.", [])


def test_a_row_that_an_attempt_skipped_lowers_no_other():
    whole = wrapped({"items": ITEMS})
    model = scripted(cot=whole, standard=[wrapped({"items": ITEMS[1:]}), whole])
    result = ask("q", model=model, schema=OBJECT)
    weakest = {path for path, one in result["field_confidence"].items() if one == result["confidence"]}
    assert weakest == {"items", "items[0].what", "items[0].price"}


def test_a_value_that_the_files_lack_is_the_weakest():
    files = {"bill.txt": "Ann owes 750 in all."}
    result = ask("q", model=scripted(wrapped({"name": "Ann", "total": 705})), schema=OBJECT, files=files)
    assert result["field_confidence"]["total"] < 0.5 < result["field_confidence"]["name"]
    assert [one["about"] for one in result["sources"]] == ["name"]
