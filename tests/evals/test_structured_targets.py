"""Evaluations with a template, a schema or choices."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner
from openpyxl import Workbook

from ripieno.cli.main import ripieno
from ripieno.evals.scoring.fields import score_fields
from support.scripted import final

TO = {"anyOf": [{"type": "object", "properties": {"city": {"type": "string"}}}, {"type": "null"}]}
SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}, "to": TO, "items": {"type": "array"}}}
BY_FIELD = ("--template", "Read: {text}", "--schema", "schema.json")
SORT = ("--template", "Sort: {text}", "--choice", "spam", "--choice", "ham")


@pytest.fixture(autouse=True)
def schema():
    Path("schema.json").write_text(json.dumps(SCHEMA))


def evaluate(content, *flags, name="mine.csv", strategy="standard"):
    if content:
        Path(name).write_text(content)
    arguments = ["eval", name, "-s", strategy, "--out", "out", *flags]
    return CliRunner().invoke(ripieno, arguments, catch_exceptions=False)


def samples():
    return [json.loads(line) for line in Path("out/samples.jsonl").read_text().splitlines()]


def lines(output):
    return [" ".join(line.split()) for line in output.splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        "text,Total,to.city\na,12.50,Oslo\n",
        'text,answer\na,"{""total"": 12.5, ""to"": {""city"": ""Oslo""}}"\n',
        '{"text": "a", "answer": {"total": 12.5, "to": {"city": "Oslo"}}}',
        '{"text": "a", "total": 12.5, "to": {"city": "Oslo"}}',
    ],
)
def test_a_target_is_one_json_column_or_a_column_for_each_field(openai, content):
    openai.reply = json.dumps({"total": 12.5, "to": {"city": "Rome"}, "items": []})
    evaluate(content, *BY_FIELD)
    (sample,) = samples()
    assert (sample["question"], sample["correct"]) == ("Read: a", False)
    assert sample["correct_by_field"] == {"total": True, "to.city": False}
    assert "Oslo" not in str(openai.requests)
    evaluate(content.replace("Oslo", "Rome"), *BY_FIELD)
    assert (samples()[0]["correct"], len(openai.requests)) == (True, 1)


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ("1,250.00", 1250, 1.25),
        ("$12.50", 12.5, 12),
        ("0", 0, None),
        (None, None, 0),
        (None, "", "n/a"),
        ("TRUE", True, False),
        ("no", False, None),
        ("1", True, False),
        ("00123", "00123", "123"),
        ("ACME  Ltd", "Acme Ltd", "Acme"),
        ("2024-01-05", "2024-01-05", "2024-05-01"),
        ("A+", "A+", "A-"),
        ("1.10", "1.10", "1.1"),
        ("1E5", "1e5", "100000"),
        ("100000", "100000", "1E5"),
        ("1.10", ["1.10"], ["1.1"]),
        ("1.10", [1.1], [1.2]),
        ("1.10, 2", ["1.10", "2"], ["1.1", "2"]),
        (1.1, "1.10", "1.2"),
        ("red, green", ["red", "green"], ["red"]),
        ("['red', 'green']", ["red", "green"], ["green", "blue"]),
        ('[{"n": 1.50}]', [{"n": 1.5, "m": None}], [{"n": 1.5, "m": 2}]),
    ],
)
def test_a_cell_is_read_as_the_answers_type(expected, right, wrong):
    target = json.dumps({"a": expected})
    answers = [json.dumps({"a": right}), json.dumps({"a": wrong}), None]
    assert [score_fields({("a",): set()}, target, answer)["a"] for answer in answers] == [True, False, False]


def test_the_summary_tells_how_many_mistakes_were_disputed(openai):
    turns = Counter()

    def reply(body):
        turns[row := re.search(r"Read: (\w)", str(body))[1]] += 1
        return json.dumps({"total": 1, "items": [{"n": 3 if (row, turns[row]) == ("a", 1) else 2}]})

    openai.reply = reply
    content = 'text,total,items\na,1,"[{""n"": 3}]"\nb,1,"[{""n"": 3}]"\nc,2,"[{""n"": 2}]"\n'
    shown = lines(evaluate(content, *BY_FIELD, strategy="self-consistency:samples=3").stdout)
    assert set(shown) >= {
        "total 2/3 66.7% 20.8–93.9 0 0 of 1",
        "items 1/3 33.3% 6.1–79.2 1 1 of 2",
        "All fields 3/6 50.0% 18.8–81.2 1 1 of 3",
    }
    assert "Accuracy by field" in Path("out/report.html").read_text(encoding="utf-8")


def test_the_summary_shows_which_labels_are_confused(openai):
    openai.reply = "It is **spam**."
    book = Workbook()
    for row in (["Text", "Label"], ["a", "Spam"], ["b", "ham"], ["c", "HAM "]):
        book.active.append(row)
    book.save("mine.xlsx")
    shown = lines(evaluate(None, *SORT, name="mine.xlsx").stdout)
    assert "ham spam 2 of 2" in shown and any(line.startswith("standard 1/3") for line in shown)
    assert "The most confused pair is ham and spam, with 2 of 2 mistakes." in shown
    assert "Give the answer alone" not in str(openai.requests)
    assert "Confused labels" in Path("out/report.html").read_text(encoding="utf-8")


def test_a_row_brings_its_file_and_a_changed_one_is_refused(openai):
    openai.reply = lambda body: final(re.search(r"Total (\d)", str(body))[1])
    Path("a.txt").write_text("Total 5")
    flags = (
        "--template",
        "How much?",
        "--file-column",
        "scan",
        "--target-column",
        "sum",
        "--system",
        "Be exact.",
    )
    evaluate("scan,sum\na.txt,5\n", *flags)
    assert [(sample["file"], sample["correct"]) for sample in samples()] == [("a.txt", True)]
    assert "Be exact." in str(openai.requests)
    Path("a.txt").write_text("Total 6")
    assert "The data has changed" in evaluate(None, *flags).stderr


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("text,answer\na,1\n", ("--template", "{text} {Answer}"), "would show them"),
        ("text,total\na,1\n", (*BY_FIELD, "--template", "{text} {total}"), "would show them"),
        ("text,label\na,spam\nb,eggs\n", SORT, "line 3: the answer 'eggs' is none of the choices"),
        ("text,label\n,spam\n", SORT, "line 2: the row has nothing for the template"),
        ("text,kind\na,spam\n", SORT, "--target-column"),
        ("text,kind\na,spam\n", BY_FIELD, "their own: total, to.city, items"),
        ("text,answer\na,12\n", BY_FIELD, "line 2: 'answer' holds '12', which is no JSON object"),
        ('{"text": "a", "answer": {"sum": 1}}', BY_FIELD, "none of the schema's fields"),
        ("text,target,output\na,spam,ham\n", SORT, "any of the columns 'target', 'output'"),
        ('{"text": "a", "total": 1, "label": {"total": 2}}', BY_FIELD, "as JSON in the column 'label'"),
        ("text;total\na;1.250\n", BY_FIELD, "thousands or decimals"),
        ("text,label\na,spam\n", (*SORT, "--grader", "openai:x"), "Leave out --grader"),
        ("text,label\na,spam\n", (*SORT, "--schema", "schema.json"), "not both"),
        ("text,label\na,spam\n", (*SORT, "game-of-24"), "own form of answer"),
    ],
)
def test_wrong_input_is_refused_before_any_call(openai, content, flags, message):
    refused = evaluate(content, *flags)
    assert (refused.exit_code, openai.requests) == (2, [])
    assert message in refused.stderr


def workbook(*rows, number_format=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    if number_format:
        book.active["B2"].number_format = number_format
    book.save("mine.xlsx")
    return "mine.xlsx"


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("is_whole", [False, True])
@pytest.mark.parametrize(
    ("field", "answer", "correct"),
    [
        ({"type": "string"}, "1.1", False),
        ({"type": "string"}, "1.10", True),
        ({"type": "number"}, 1.1, True),
        ({"anyOf": [{"type": "number"}, {"type": "string"}]}, "1.1", True),
    ],
)
def test_the_schema_says_whether_digits_are_text(openai, kind, is_whole, field, answer, correct):
    Path("schema.json").write_text(json.dumps(field if is_whole else {"properties": {"answer": field}}))
    openai.reply = final(json.dumps(answer if is_whole else {"answer": answer}))
    if kind == "csv":
        evaluate("text,answer\na,1.10\n", *BY_FIELD)
    else:
        evaluate(None, *BY_FIELD, name=workbook(["text", "answer"], ["a", 1.1], number_format="0.00"))
    assert [(sample["status"], sample["correct"]) for sample in samples()] == [("answered", correct)]


@pytest.mark.parametrize(("cents", "correct"), [("12", True), ("13", False)])
def test_a_number_is_scored_by_all_its_digits(openai, cents, correct):
    Path("schema.json").write_text(json.dumps({"properties": {"total": {"type": "number"}}}))
    openai.reply = '{"total": 1234567890123456789.12}'
    evaluate(f"text,total\na,1234567890123456789.{cents}\n", *BY_FIELD)
    assert samples()[0]["correct"] is correct


def test_a_string_field_is_never_an_ambiguous_number(openai):
    Path("schema.json").write_text(json.dumps({"properties": {"code": {"type": "string"}}}))
    openai.reply = json.dumps({"code": "1.250"})
    evaluate("text;code\na;1.250\n", *BY_FIELD)
    assert samples()[0]["correct"]


@pytest.mark.parametrize("target", ["1.202", "1,202", "€1.202"])
@pytest.mark.parametrize("other", ["1.200,5", "3,5 kg"])
@pytest.mark.parametrize("kind", ["xlsx", "csv", "jsonl"])
def test_text_that_may_have_thousands_is_refused_beside_a_decimal_comma(openai, kind, target, other):
    rows = [["a", target], ["b", other]]
    content = {
        "csv": "question,answer\n" + "".join(f'{question},"{answer}"\n' for question, answer in rows),
        "jsonl": "".join(json.dumps({"question": one, "answer": answer}) + "\n" for one, answer in rows),
    }
    workbook(["question", "answer"], *rows)
    refused = evaluate(content.get(kind), name=f"mine.{kind}")
    assert (refused.exit_code, openai.requests) == (2, [])
    assert f"{target!r} could have thousands or decimals, beside {other!r}" in refused.stderr


@pytest.mark.parametrize(("target", "other"), [(1.202, "1.200,5"), ("1.202", "1,200.5"), ("1.202", "1, 2")])
def test_a_stored_number_or_a_point_among_points_is_a_decimal(openai, target, other):
    openai.reply = final("1.202")
    evaluate(None, "-j", "1", name=workbook(["question", "answer"], ["a", target], ["b", other]))
    assert [sample["correct"] for sample in samples()] == [True, False]


def batch_output(content, *flags, added=()):
    """The output of a batch on this table, with a column that a person added."""
    Path("rows.csv").write_text(content)
    CliRunner().invoke(ripieno, ["batch", "rows.csv", "--out", "done.csv", "-s", "standard", *flags])
    rows = Path("done.csv").read_text().splitlines()
    return "\n".join(map(",".join, zip(rows, added, strict=True)) if added else rows)


@pytest.mark.parametrize(("name", "message"), [("label", "'answer', 'label'"), ("truth", "A batch wrote")])
def test_a_model_is_not_scored_against_its_own_answers(openai, name, message):
    openai.reply = "spam"
    content = batch_output("text\na\nb\n", *SORT, added=[name, "spam", "ham"])
    refused = evaluate(content, *SORT)
    assert (refused.exit_code, len(openai.requests)) == (2, 2)
    assert message in refused.stderr and "--target-column" in refused.stderr
    assert f"in the column {name!r}" in evaluate(content, *SORT, "--target-column", name).stderr
    assert sorted(sample["correct"] for sample in samples()) == [False, True]


def test_the_fields_that_a_batch_wrote_are_no_targets(openai):
    openai.reply = json.dumps({"total": 1, "to": None, "items": []})
    refused = evaluate(batch_output("text\na\n", *BY_FIELD), *BY_FIELD)
    assert "A batch wrote the columns 'total', 'to.city', 'items'" in refused.stderr


def test_a_users_field_is_still_the_target_in_a_batchs_output(openai):
    Path("schema.json").write_text(json.dumps({"properties": {"total": {"type": "number"}}}))
    openai.reply = json.dumps({"total": 1})
    assert "in the column 'total'" in evaluate(batch_output("text,total\na,2\n", *BY_FIELD), *BY_FIELD).stderr
    assert not samples()[0]["correct"]


@pytest.mark.parametrize(
    ("content", "flags", "used"),
    [
        ("text,Label\na,spam\n", SORT, "column 'Label'"),
        ("output,label\na,spam\n", (*SORT, "--template", "Sort: {output}"), "column 'label'"),
        ("text,total,items,label\na,1,,checked\n", BY_FIELD, "columns 'total', 'items'"),
        (
            "text,answer,ripieno_answer,status,calls,tokens,cost\na,ham,spam,agreed,1,9,\n",
            SORT,
            "column 'answer'",
        ),
    ],
)
def test_the_only_possible_target_is_used_and_named(openai, content, flags, used):
    openai.reply = "spam"
    done = evaluate(content, *flags)
    assert done.exit_code == 0
    assert f"The right answers of mine.csv are in the {used}." in done.stderr


@pytest.mark.parametrize(
    ("field", "cells", "wanted"),
    [
        ({"type": ["number", "null"]}, ["(3.125)", "3.125-", "n/a", "NaN", "#DIV/0!", "about 5"], "a number"),
        ({"type": "string", "format": "date"}, ["05/03/2024", "5 March 2024", "45356"], "a date"),
        ({"type": "boolean"}, ["x"], "true or false"),
    ],
)
def test_a_target_that_no_answer_could_equal_is_refused(openai, field, cells, wanted):
    Path("schema.json").write_text(json.dumps({"properties": {"due": field}}))
    for cell in cells:
        refused = evaluate(f"text,due\na,\nb,{cell}\n", *BY_FIELD)
        assert f"line 3: no answer could equal {cell!r}, since due is {wanted}" in refused.stderr
    assert openai.requests == []


@pytest.mark.parametrize(
    ("field", "cells", "answer"),
    [
        ({"type": "integer"}, ["5", "$5.00", "5 km", "x = 5", "5e0"], 5),
        ({"type": ["integer", "null"]}, ["", "null"], None),
        ({"type": "string", "format": "date"}, ["2024-03-05", "2024/03/05"], "2024-03-05"),
        ({"type": "boolean"}, ["TRUE", "yes", "1"], True),
    ],
)
def test_a_target_may_be_spelt_in_any_way_that_an_answer_can_equal(openai, field, cells, answer):
    Path("schema.json").write_text(json.dumps({"properties": {"due": field}}))
    openai.reply = json.dumps({"due": answer})
    evaluate("text,due\n" + "".join(f"a,{cell}\n" for cell in cells), *BY_FIELD)
    assert [sample["correct"] for sample in samples()] == [True] * len(cells)
