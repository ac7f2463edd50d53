"""A check that raises exceptions, in a batch and in an evaluation."""

import asyncio
import csv
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from ripieno.cli.main import ripieno
from ripieno.evals.tasks.game_of_24 import TASKS
from ripieno.runs.check_faults import CheckFaults
from ripieno.runs.history import History
from ripieno.runs.jobs import SampleJob, SampleTally
from ripieno.runs.variants import parse_variant
from support.scripted import final


@pytest.fixture
def model(openai):
    """It answers with the row's number."""
    openai.reply = lambda body: final(re.search(r"Row (\d+)", str(body["messages"]))[1])
    return openai


def batch(verdict, rows=14, *flags):
    Path("in.csv").write_text("question\n" + "".join(f"Row {row}\n" for row in range(rows)))
    Path("check.py").write_text(f"def check(answer):\n    n = int(answer)\n    {verdict}\n")
    arguments = ["batch", "in.csv", "--out", "out.csv", "-s", "cot", "-j", "1", "--check", "check.py", *flags]
    return CliRunner().invoke(ripieno, arguments, catch_exceptions=False)


def statuses():
    with Path("out.csv").open(newline="") as file:
        return [row["status"] for row in csv.DictReader(file)]


@pytest.mark.slow
def test_a_repeated_exception_stops_a_batch_which_goes_on_once_the_check_is_mended(model):
    stopped = batch("return n < 2 or {}[answer]")
    assert (stopped.exit_code, len(model.requests)) == (2, 12)
    assert "KeyError: '11', at `return n < 2 or {}[answer]`" in stopped.stderr
    assert "Finished 2 of 14" in stopped.stderr
    assert statuses() == ["verified"] * 2 + ["failed"] * 10 + ["pending"] * 2

    assert batch("return True").exit_code == 0
    assert (statuses(), len(model.requests)) == (["verified"] * 14, 24)
    assert History(Path("out.csv.ripieno")).spent["calls"] == 24
    assert "other settings: check" in batch("return n >= 0").stderr


def test_a_batch_too_short_to_stop_can_be_mended_too_and_keeps_only_what_passes(model):
    assert batch("return n < 2 or answer.is_digit()", 3).exit_code == 0
    assert statuses() == ["verified", "verified", "unanswered"]
    assert "other settings" in batch("return True", 3, "--max-calls", "7").stderr
    assert "not defined" in batch("return absent", 3).stderr
    batch("return n != 1", 3)
    assert (statuses(), len(model.requests)) == (["verified", "unanswered", "verified"], 5)


def test_a_defect_that_a_later_row_meets_costs_no_finished_row(model):
    assert "No module named 'absent'" in batch("if n: import absent\n    return True", 2).stderr
    batch("return True", 2)
    assert (statuses(), len(model.requests)) == (["verified"] * 2, 2)


@pytest.mark.slow
def test_a_test_file_can_be_mended_too(model):
    model.reply = lambda body: "```python\nN = " + re.search(r"Row (\d+)", str(body["messages"]))[1] + "\n```"
    Path("in.csv").write_text("question\nRow 0\nRow 1\n")
    arguments = ["batch", "in.csv", "--out", "out.csv", "-s", "cot", "-j", "1", "--tests", "tests.py"]
    for line, exit_code in (("from math import absent", 2), ("pass", 0)):
        Path("tests.py").write_text(
            f"from solution import N\ndef test_n():\n    if N == 1: {line}\n    assert N < 2"
        )
        assert CliRunner().invoke(ripieno, arguments).exit_code == exit_code
    assert (statuses(), len(model.requests)) == (["verified"] * 2, 2)


def test_a_check_that_only_rejected_may_not_change(model):
    batch("assert n\n    return True", 2)
    assert "other settings: check" in batch("return True", 2).stderr


def test_an_evaluation_stops_and_scores_none_of_those_rows(openai, monkeypatch):
    openai.reply = final("1")
    arguments = [
        "eval",
        "game-of-24",
        "--generate",
        "12",
        "-s",
        "cot",
        "-j",
        "1",
        "--with-check",
        "--out",
        "o",
    ]
    with monkeypatch.context() as patch:
        patch.setattr(type(TASKS[0]), "flaw", lambda *_: 1 / 0)
        stopped = CliRunner().invoke(ripieno, arguments)
    assert (stopped.exit_code, len(openai.requests), History(Path("o")).finished) == (2, 10, {})
    assert "ZeroDivisionError" in stopped.stderr
    assert "Finished 12 of 12" in CliRunner().invoke(ripieno, arguments).stderr


KEY, VALUE = (f"The check failed with {name}: 'x', at `f()`" for name in ("KeyError", "ValueError"))


@pytest.mark.parametrize(
    ("rows", "stops"),
    [
        ([[KEY]] * 10, True),
        ([[KEY, VALUE], [KEY]] * 5, True),
        ([[KEY]] * 9, False),
        ([[KEY], [VALUE]] * 10, False),
        ([[KEY], [None]] * 10, False),
        ([[KEY, None]] * 10, False),
        ([[KEY, "Too small."]] * 10, False),
    ],
)
def test_rows_are_in_a_row_by_their_places_whenever_they_end(rows, stops):
    jobs = (
        SampleJob("batch", str(id), "", parse_variant("cot", {}), "Q?", check="") for id in range(len(rows))
    )
    watched = CheckFaults(tally := SampleTally()).watching(jobs)
    ending = [*zip(rows, watched, strict=True)]
    for reasons, job in [*ending[::2], *ending[1::2]]:
        steps = [{"kind": "check", "passed": not reason, "text": reason or ""} for reason in reasons]
        asyncio.run(job.mark({"steps": steps}))
    assert tally.stopped == ("check" if stops else None)
