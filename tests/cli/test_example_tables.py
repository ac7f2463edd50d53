"""`--examples`, from any table with answers or from a review, and a review as an evaluation's questions."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image

import ripieno
from support.command_line import cli

SORTING = ["--template", "Sort: {text}", "--choice", "billing", "--choice", "delivery", "-s", "standard"]
TICKETS = "id,text\n1,Charged twice\n2,Parcel is late\n3,Charged too much\n4,Parcel was wet\n"
SCHEMA = {"type": "object", "properties": {"number": {"type": "string"}, "total": {"type": "number"}}}


@pytest.fixture(autouse=True)
def tickets(openai):
    openai.reply = lambda request: "delivery"
    Path("tickets.csv").write_text(TICKETS)


def shown(openai):
    """By question, the examples that came with it. It forgets them."""
    texts = [request["messages"][-1]["content"] for request in openai.requests]
    openai.requests.clear()
    return {text.partition("\n")[0]: re.findall(r"(.*)\nRight answer: (.*)", text) for text in texts}


def batch(*flags, out="out.csv"):
    return cli("batch", "tickets.csv", "--out", out, *SORTING, *flags)


def reviewed(openai, verdicts, *flags):
    batch(*flags)
    with ripieno.review("out.csv") as review:
        for row, answer in verdicts.items():
            review.record(row, answer)
    openai.requests.clear()


@pytest.mark.parametrize(
    "table",
    [
        "text,answer\nLost parcel,delivery\nCharged again,billing\nNot yet sorted,\n",
        "Sorted in May\n\nLABEL;Text\nDelivery;Lost parcel\n\nBILLING;Charged again\n",
        "id,text,team\n7,Lost parcel,delivery\n8,Charged again,billing\n",
        "text,team\nCharged again,delivery\nLost parcel,delivery\ncharged  again,billing\n",
    ],
)
def test_any_table_with_answers_teaches(openai, table):
    Path("known.csv").write_text(table)
    assert "The examples are 2 answers" in batch("--examples", "known.csv").stderr
    told = shown(openai)
    assert [answer for _, answer in told["Sort: Charged twice"]] == ["billing", "delivery"]
    assert told["Sort: Parcel is late"][0] == ("Lost parcel", "delivery")


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ("text,answer\nHello,sales\n", "line 2: the answer 'sales' is none of the choices"),
        ("text,answer\nHello,\n", "has no row with an answer"),
        ("body,answer\nHello,billing\n", "needs a column named text"),
        ("text,ann,bo\nHello,billing,delivery\n", "Can't tell which column"),
    ],
)
def test_a_bad_table_is_refused_before_any_call(openai, table, reason):
    Path("known.csv").write_text(table)
    result = batch("--examples", "known.csv")
    assert (result.exit_code, openai.requests) == (2, []) and reason in " ".join(result.stderr.split())


def test_a_review_teaches_only_its_reviewed_rows(openai):
    batch()
    assert "no review of it was found" in " ".join(batch("--examples", "out.csv", out="b.csv").stderr.split())
    reviewed(openai, {0: "billing", 1: "delivery"})
    batch("--examples", "out.csv", out="next.csv")
    told = shown(openai)["Sort: Charged too much"]
    assert told == [("Charged twice", "billing"), ("Parcel is late", "delivery")]
    reviewed(openai, {2: "billing"})
    assert "other settings: examples" in batch("--examples", "out.csv", out="next.csv").stderr


def test_the_rest_of_a_batch_learns_from_its_own_review(openai):
    reviewed(openai, {0: "billing"}, "--limit", "2")
    assert batch("--examples", "out.csv").exit_code == 0
    taught = [("Charged twice", "billing")]
    assert shown(openai) == {"Sort: Charged too much": taught, "Sort: Parcel was wet": taught}


def test_an_evaluation_never_shows_a_row_its_own_answer(openai):
    Path("known.csv").write_text(
        "text,gold\nCharged twice,billing\nLost parcel,delivery\nCHARGED twice,billing\n"
    )
    cli(
        "eval",
        "known.csv",
        "--target-column",
        "gold",
        "--examples",
        "known.csv",
        *SORTING,
        "--out",
        "results",
    )
    told = shown(openai)
    assert told["Sort: Charged twice"] == told["Sort: CHARGED twice"] == [("Lost parcel", "delivery")]
    assert told["Sort: Lost parcel"] == [("CHARGED twice", "billing")]


def test_a_review_is_an_evaluations_questions_and_may_grow(openai):
    command = ("eval", "out.csv", "-s", "standard", "--out", "results")
    reviewed(openai, {2: "billing", 1: "delivery"})
    assert "out.csv has 2 reviewed rows" in cli(*command).stderr
    assert shown(openai).keys() == {"Sort: Charged too much", "Sort: Parcel is late"}
    reviewed(openai, {0: "billing"})
    assert cli(*command).exit_code == 0 and shown(openai).keys() == {"Sort: Charged twice"}
    samples = map(json.loads, Path("results/samples.jsonl").read_text().splitlines())
    assert {one["id"]: one["correct"] for one in samples} == {"1": False, "2": True, "3": False}


def test_a_folders_review_teaches_by_its_files_text(openai):
    Path("schema.json").write_text(json.dumps(SCHEMA))
    for name, text in {"old/a": "Alder Ltd 12", "old/b": "Birch Inc 30", "new/c": "Birch Inc 45"}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(f"{name}.txt").write_text(text)
    openai.reply = lambda request: '{"number": "1", "total": 1}'
    reading = ["--template", "Read this.", "--schema", "schema.json", "-s", "standard"]
    cli("batch", "old", "--out", "old.csv", *reading)
    with ripieno.review("old.csv") as review:
        review.record(0, {"number": "A", "total": 12})
        review.record(1, {"number": "B", "total": 30})
    openai.requests.clear()
    cli("batch", "new", "--out", "new.csv", "--examples", "old.csv", *reading)
    assert shown(openai)["Read this."][0] == ("Birch Inc 30", '{"number": "B", "total": 30}')
    cli("eval", "old.csv", "--examples", "old.csv", "-s", "standard", "--out", "results", "--limit", "1")
    assert shown(openai)["Read this."] == [("Birch Inc 30", '{"number": "B", "total": 30}')]


def test_cells_are_shown_with_their_fields_types(openai):
    Path("schema.json").write_text(json.dumps(SCHEMA))
    Path("known.csv").write_text("question,number,total\nBill 007 for 9.5,007,9.5\n")
    openai.reply = lambda request: '{"number": "1", "total": 1}'
    cli("ask", "Bill 008", "--schema", "schema.json", "--examples", "known.csv", "-s", "standard")
    assert shown(openai) == {"Bill 008": [("Bill 007 for 9.5", '{"number": "007", "total": 9.5}')]}


@pytest.mark.parametrize(
    ("questions", "examples", "flags"), [("out.csv", "known.csv", ()), ("known.csv", "out.csv", SORTING)]
)
def test_a_row_is_known_again_in_a_table_that_lacks_its_file(openai, questions, examples, flags):
    Path("a.txt").write_text("A receipt")
    Path("tickets.csv").write_text("text,scan\nCharged twice,a.txt\n")
    Path("known.csv").write_text("text,answer\nCharged twice,billing\n")
    reviewed(openai, {0: "billing"}, "--file-column", "scan")
    cli("eval", questions, "--examples", examples, *(flags or ("-s", "standard")), "--out", "results")
    assert shown(openai) == {"Sort: Charged twice": []}


def test_examples_that_differ_in_their_pictures_alone_say_so(openai):
    for colour in ("red", "blue"):
        Image.new("RGB", (8, 8), colour).save(f"{colour}.png")
    Path("known.csv").write_text("question,image,answer\nColour?,red.png,red\nColour?,blue.png,blue\n")
    cli("eval", "known.csv", "--examples", "known.csv", "-s", "standard", "--out", "results", "-j", "1")
    told = [re.findall(r"\[with another picture]\\nRight answer: (\w+)", str(one)) for one in openai.requests]
    assert sorted(told) == [["blue"], ["red"]]


def test_a_skipped_row_that_was_given_an_answer_is_no_question(openai):
    Path("tickets.csv").write_text("id,text\n1,Charged twice\n2,\n")
    reviewed(openai, {0: "billing", 1: "billing"})
    assert cli("eval", "out.csv", "-s", "standard", "--out", "results").exit_code == 0
    assert shown(openai).keys() == {"Sort: Charged twice"}


@pytest.mark.parametrize("verdict", ['{"total": 12345678901234567890.5}', "{}"])
def test_a_field_that_a_person_removed_is_scored_but_is_in_no_example(openai, verdict):
    Path("schema.json").write_text(json.dumps(SCHEMA))
    openai.reply = lambda request: '{"number": "made up", "total": 12345678901234567890.5}'
    reading = [
        "tickets.csv",
        "--template",
        "{text}",
        "--schema",
        "schema.json",
        "-s",
        "standard",
        "--limit=1",
    ]
    cli("batch", *reading, "--out", "out.csv")
    with ripieno.review("out.csv") as review:
        review.record(0, verdict)
    cli("eval", "out.csv", "-s", "standard", "--out", "results")
    assert json.loads(Path("results/samples.jsonl").read_text())["correct"] is False
    cli("batch", *reading, "--out", "next.csv", "--examples", "out.csv")
    assert shown(openai)["Charged twice"] == [("Charged twice", verdict)]


def test_a_copy_of_a_reviewed_output_teaches_only_its_reviewed_rows(openai):
    reviewed(openai, {0: "billing"})
    Path("copy.csv").write_bytes(Path("out.csv").read_bytes())
    batch("--examples", "copy.csv", out="next.csv")
    assert shown(openai)["Sort: Parcel was wet"] == [("Charged twice", "billing")]


def test_an_evaluation_says_that_an_output_has_no_review(openai):
    batch()
    assert "has been reviewed yet" in cli("eval", "out.csv", "-s", "standard", "--out", "results").stderr
