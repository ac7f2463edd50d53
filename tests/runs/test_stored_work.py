"""What 0.1.0 stored opens whole. It wrote these fixtures, against a loopback model."""

import csv
import json
import shutil
from itertools import count
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from ripieno import InputError
from ripieno.graphs import meta
from support.command_line import cli, files_holding, run_ids
from support.openai_mock import error
from support.scripted import final, program, role_of

STORED = Path(__file__).parents[1] / "stored" / "version-1"
RUNS = json.loads((STORED / "runs.json").read_text())
DOUBLE = "def double(n):\n    return n + n"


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
    listed = [run["listed"] | {"follows": []} for run in RUNS.values()]
    assert json.loads(cli("runs", "--json").stdout) == listed
    for id, run in RUNS.items():
        assert (
            json.loads(cli("show", id, "--json").stdout).items()
            >= (run["shown"] | {"confidence": None}).items()
        )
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


def test_a_finished_run_can_be_followed(openai):
    assert cli("ask", "--run", run_about("What are"), "Sure?").stdout == "42\n"
    turns = [(message["role"], message["content"]) for message in openai.requests[-1]["messages"]]
    assert turns[-3:-1] == [("user", "What are six sevens?"), ("assistant", "42")]


def test_a_run_that_started_again_is_followed_with_its_file(openai):
    cli("resume", run_about("sum of n"))
    assert cli("ask", "--run", run_about("sum of n"), "Add them again.").stdout == "9000\n"


def test_a_run_is_forgotten_with_the_thread_of_every_version(openai):
    id = run_about("sum of n")
    cli("resume", id)
    assert files_holding(f"{id}-") and files_holding("sum of n") and any(Path("home/attachments").iterdir())
    assert cli("forget", id).exit_code == 0
    assert files_holding(id) + files_holding("sum of n") + list(Path("home/attachments").iterdir()) == []
    assert run_ids() == [other for other in reversed(RUNS) if other != id]
    assert cli("resume", run_about("Count")).stdout == "42\n"


def test_forgetting_keeps_the_attachments_of_other_stored_runs(openai):
    assert cli("forget", run_about("What are")).exit_code == 0
    assert cli("resume", run_about("sum of n")).stdout == "9000\n"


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
    assert (rescored.stdout.partition("By status")[0].count("1/2"), openai.requests) == (2, [])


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
