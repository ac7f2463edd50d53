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
        ("red, green", ["red", "green"], ["red"]),
        ("['red', 'green']", ["red", "green"], ["green", "blue"]),
        ('[{"n": 1.50}]', [{"n": 1.5, "m": None}], [{"n": 1.5, "m": 2}]),
    ],
)
def test_a_cell_is_read_as_the_answers_type(expected, right, wrong):
    target = json.dumps({"a": expected})
    answers = [json.dumps({"a": right}), json.dumps({"a": wrong}), None]
    assert [score_fields([("a",)], target, answer)["a"] for answer in answers] == [True, False, False]


def test_the_summary_tells_how_many_mistakes_were_disputed(openai):
    turns = Counter()

    def reply(body):
        turns[row := re.search(r"Read: (\w)", str(body))[1]] += 1
        return json.dumps({"total": 1, "items": [{"n": 3 if (row, turns[row]) == ("a", 1) else 2}]})

    openai.reply = reply
    content = 'text,total,items\na,1,"[{""n"": 3}]"\nb,1,"[{""n"": 3}]"\nc,2,"[{""n"": 2}]"\n'
    shown = lines(evaluate(content, *BY_FIELD, strategy="self-consistency:samples=3").stdout)
    assert {"total 2/3 66.7% 0 0 of 1", "items 1/3 33.3% 1 1 of 2", "All fields 3/6 50.0% 1 1 of 3"} <= set(
        shown
    )
    assert "Accuracy by field" in Path("out/report.html").read_text(encoding="utf-8")


def test_the_summary_shows_which_labels_are_confused(openai):
    openai.reply = "It is **spam**."
    book = Workbook()
    for row in (["Text", "Label"], ["a", "Spam"], ["b", "ham"], ["c", "HAM "]):
        book.active.append(row)
    book.save("mine.xlsx")
    shown = lines(evaluate(None, *SORT, name="mine.xlsx").stdout)
    assert "ham spam 2 of 2" in shown and any(line.startswith("standard 1/3") for line in shown)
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
