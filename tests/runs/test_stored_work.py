"""What 0.1.0 stored opens whole. It wrote these fixtures, against a loopback model."""

import csv
import json
import shutil
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from langgraph.checkpoint.memory import InMemorySaver

from ripieno import InputError
from ripieno.cli.main import ripieno
from ripieno.graphs import meta
from support.openai_mock import error
from support.scripted import final, program, role_of

STORED = Path(__file__).parents[1] / "stored" / "version-1"
RUNS = json.loads((STORED / "runs.json").read_text())
DOUBLE = "def double(n):\n    return n + n"


def cli(*arguments):
    return CliRunner().invoke(ripieno, arguments, catch_exceptions=False)


def reply(body):
    texts = [message["content"] for message in body["messages"]]
    if role_of(texts) == "plan":
        return "problem"
    if "Write double" in texts[-1]:
        return program(DOUBLE)
    code = (
        "ans = sum(map(int, list(open('numbers.csv'))[1:]))" if "numbers.csv" in texts[-1] else "ans = 6 * 7"
    )
    return program(code) if role_of(texts) == "program" else final(42)


@pytest.fixture(autouse=True)
def stored(openai, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    openai.reply = reply


def run_about(words):
    return next(id for id, run in RUNS.items() if words in run["listed"]["question"])


def test_saved_runs_are_listed_and_shown_as_they_were(openai):
    assert json.loads(cli("runs", "--json").stdout) == [run["listed"] for run in RUNS.values()]
    for id, run in RUNS.items():
        assert json.loads(cli("show", id, "--json").stdout).items() >= run["shown"].items()
        assert run["listed"]["question"] in cli("show", id).stdout
    assert (cli("resume", run_about("What are"), "--explain").stdout, openai.requests) == ("42\n", [])


@pytest.mark.parametrize(
    ("words", "answer", "status"),
    [("sum of n", "9000", "agreed"), ("Count", "42", "answered"), ("double", DOUBLE, "verified")],
)
def test_an_interrupted_run_starts_again_and_keeps_its_transcript(openai, words, answer, status):
    id = run_about(words)
    before = RUNS[id]["shown"]
    result = json.loads(cli("resume", id, "--json").stdout)
    assert (result["answer"], result["status"], result["stop"]) == (answer, status, "done")
    assert result["steps"][: len(before["steps"])] == before["steps"]
    assert result["usage"]["calls"] == before["usage"]["calls"] + len(openai.requests)
    assert json.loads(cli("show", id, "--json").stdout) == result


def test_a_run_that_started_again_can_be_interrupted_again(openai):
    calls = count(1)
    openai.reply = lambda body: error(401) if next(calls) == 2 else reply(body)
    assert cli("resume", run_about("sum of n")).exit_code == 3
    assert (cli("resume", run_about("sum of n")).stdout, len(openai.requests)) == ("9000\n", 4)


def test_an_evaluation_continues_with_no_call_repeated_and_its_versions_apart(openai):
    assert "version" not in cli("report", "evaluation").stdout
    command = ("eval", "questions.csv", "-s", "auto", "-s", "cot", "--out", "evaluation")
    assert "form was null" in cli(*command, "--form", "text").stderr
    rows = [line.split() for line in cli(*command).stdout.splitlines()]
    assert ["auto", "1/1"] in [row[:2] for row in rows]
    assert ["auto", "(version", "1)", "2/2"] in [row[:4] for row in rows]
    assert "auto (version 1)" in Path("evaluation/report.html").read_text()
    assert len(openai.requests) == 3 and all("50 less" in str(request) for request in openai.requests)


def test_an_evaluations_corrected_target_is_rescored(openai):
    Path("questions.csv").write_text(Path("questions.csv").read_text().replace("sevens?,42", "sevens?,43"))
    rescored = cli("eval", "questions.csv", "-s", "cot", "--limit", "2", "--out", "evaluation")
    assert (rescored.stdout.count("1/2"), openai.requests) == (2, [])


@pytest.mark.parametrize(
    ("arguments", "statuses", "calls"),
    [
        (["questions.csv", "--out", "answers.csv"], ["agreed"] * 3, 3),
        (["requests.csv", "--tests", "double_tests.txt", "--out", "code.csv"], ["verified"] * 2, 1),
    ],
)
def test_a_batch_continues_with_no_call_repeated(openai, arguments, statuses, calls):
    assert "An older version" in cli("batch", *arguments).stderr
    with Path(arguments[-1]).open(encoding="utf-8-sig", newline="") as file:
        assert [row["status"] for row in csv.DictReader(file)] == statuses
    assert len(openai.requests) == calls


@pytest.mark.parametrize(
    "command",
    [
        ("batch", "questions.csv", "--out", "answers.csv"),
        ("eval", "questions.csv", "-s", "cot", "--out", "evaluation"),
    ],
)
@pytest.mark.parametrize(
    ("flags", "name"),
    [
        (("--system", "Be brief."), "system"),
        (("--schema", "s.json"), "schema"),
        (("--template", "{question}"), "template"),
    ],
)
def test_stored_work_is_not_continued_with_a_further_input(openai, command, flags, name):
    Path("s.json").write_text('{"type": "integer"}')
    assert f"{name} was null" in cli(*command, *flags).stderr
    assert openai.requests == []


def test_a_thread_that_another_version_left_unfinished_is_refused_and_can_be_asked_again():
    graph, thread = meta.build(InMemorySaver()), {"configurable": {"thread_id": "t"}}
    graph.invoke({"question": "q"}, thread, interrupt_before=["conductor"])
    graph.update_state(thread, {"version": 1}, as_node="interpreter")
    with pytest.raises(InputError, match="Ask its question again"):
        graph.invoke(None, thread)
    assert graph.invoke({"question": "q"}, thread)["answer"] == "42"
