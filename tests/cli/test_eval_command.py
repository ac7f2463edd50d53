import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ripieno.cli.main import ripieno
from support.openai_mock import KEY, OpenAIMock, error, in_turn
from support.samples import add_marks

FOUR = "\\boxed{4}"
QUIZ = ["eval", "quiz.csv", "--out", "results", "-m", "openai:gpt-4o-mini"]


@pytest.fixture
def model(monkeypatch):
    Path("quiz.csv").write_text("Question;Answer\nTwo and two?;4\nTwo and three?;5\nTwice two?;4\n")
    with OpenAIMock(FOUR) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def run(*arguments):
    return CliRunner().invoke(ripieno, arguments, catch_exceptions=False)


def rows(output):
    return {words[0]: words[1:] for line in output.splitlines() if (words := line.split())}


def samples():
    return [json.loads(line) for line in Path("results/samples.jsonl").read_text().splitlines()]


def test_an_evaluation_prints_its_table_and_is_not_repeated(model):
    command = [*QUIZ, "-s", "cot", "-s", "mad:agents=cot,rounds=3"]
    first = run(*command)
    assert first.exit_code == 0
    assert rows(first.stdout)["cot"][:5] == ["2/3", "66.7%", "20.8–93.9", "1.0", "15"]
    assert rows(first.stdout)["mad:agents=cot,rounds=3"][3:5] == ["9.0", "135"]
    assert sorted(sample.get("correct_by_round", []) for sample in samples())[3:] == [
        [False] * 3,
        [True] * 3,
        [True] * 3,
    ]
    assert "Accuracy by round" in Path("results/report.html").read_text(encoding="utf-8")
    assert run(*command).stdout == run("report", "results").stdout == first.stdout
    assert len(model.requests) == 30


@pytest.mark.parametrize("header", ["id,note", "ID,id"])
def test_a_sample_keeps_the_id_that_its_table_gives_it(model, header):
    Path("quiz.csv").write_text(f"{header},question,answer\n007,a,Two and two?,4\n,b,Two and two?,4\n")
    assert run(*QUIZ, "-s", "cot").exit_code == 0
    assert [(sample["id"], sample["own_id"]) for sample in samples()] == [("1", "007"), ("2", "")]


def test_the_page_names_only_the_models_that_were_called(model):
    run(*QUIZ, "-s", "cot:model=openai:first", "-s", "cot:model=openai:second")
    page = Path("results/report.html").read_text(encoding="utf-8")
    assert "<dt>Models</dt><dd>openai:first, openai:second</dd>" in page


def test_the_page_is_written_though_nobody_reads_the_tables(model, monkeypatch):
    def closed_pipe(section):
        raise SystemExit(1)  # As rich does.

    monkeypatch.setattr("ripieno.cli.report_tables.print_section", closed_pipe)
    assert run(*QUIZ, "-s", "cot").exit_code == 1
    assert "Two and three?" in Path("results/report.html").read_text(encoding="utf-8")


def test_the_summary_says_in_words_which_leads_are_real(tmp_path):
    add_marks(tmp_path, "auto", "1" * 20)
    add_marks(tmp_path, "meta", "0" + "1" * 19, calls=4)
    add_marks(tmp_path, "[red]cot\x1b", "10" * 10, calls=2)
    shown = run("report", ".").stdout
    assert "Beyond noise: auto leads [red]cot\\x1b by 50.0 points." in shown
    assert "Tie: No difference is shown between auto and meta. That does not prove them equal" in shown
    assert "Cost: auto is also the cheapest." in shown
    assert rows(shown)["meta"][-1] == "-5.0~"


def test_a_failure_exits_3_keeps_no_key_and_its_spending_is_counted(model):
    model.reply = in_turn(FOUR, FOUR, FOUR, error(400, f"Bad request with {KEY}"), FOUR)
    command = [*QUIZ, "-s", "mad", "-j", "1"]
    failed = run(*command)
    assert (failed.exit_code, rows(failed.stdout)["mad"][0], rows(failed.stdout)["mad"][-1]) == (
        3,
        "1/2",
        "1",
    )
    assert "In all: 17 calls" in failed.stderr
    assert not any(KEY.encode() in path.read_bytes() for path in Path("results").rglob("*") if path.is_file())
    assert rows(run(*command).stdout)["mad"][0] == "2/3"


def test_a_total_stops_the_evaluation_and_a_higher_one_continues_it(model):
    stopped = run(*QUIZ, "-s", "mad", "--total-calls", "10")
    assert (stopped.exit_code, len(model.requests), len(samples())) == (1, 10, 1)
    assert "--total-calls" in stopped.stderr
    assert run(*QUIZ, "-s", "mad", "--total-calls", "30").exit_code == 0
    assert [sample["stop"] for sample in samples()] == ["done"] * 3


def test_runs_with_checks_have_a_table_of_their_own(model):
    command = ["eval", "game-of-24", "--generate", "2", "-s", "cot", "--out", "results", "-m", "openai:x"]
    run(*command)
    assert "game-of-24, with checks" in run(*command, "--with-check").stdout
    assert {(sample["checked"], sample["status"]) for sample in samples()} == {
        (False, "answered"),
        (True, "unanswered"),
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-s", "cto"], "no strategy 'cto'"),
        (["-s", "ccot"], "needs an image"),
        (["-s", "mad:agents=nothing"], "no method 'nothing'"),
        (["--images-only"], "no problems with an image"),
        (["--with-check"], "no check for quiz.csv"),
        (["--total-cost", "1", "-m", "openai:unpriced"], "price"),
        (["--total-cost", "nan"], "cost"),
        (["quiz.csv"], "Two of the tasks"),
        (["gaps.csv"], "gaps.csv, line 3"),
    ],
)
def test_wrong_input_is_refused_before_any_call(model, arguments, message):
    Path("gaps.csv").write_text("question,answer\nWhy?,1\n,2\n")
    refused = run(*QUIZ, "-s", "cot", *arguments)
    assert (refused.exit_code, refused.stdout, model.requests) == (2, "", [])
    assert message in refused.stderr
