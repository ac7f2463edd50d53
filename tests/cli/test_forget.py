import os
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest

from ripieno.runs.saved import database, forgetting
from ripieno.runs.saved.attachments import Attachments
from ripieno.runs.saved.claims import Claims
from ripieno.runs.saved.store import SavedRun, open_store
from support.command_line import COMMAND, cli, files_holding, run_ids
from support.openai_mock import HANG, error
from support.scripted import final


def ask(question, *flags):
    cli("ask", question, "-s", "cot", *flags)
    return run_ids()[-1]


def hold_open():
    """While another process has the file open, closing it doesn't empty SQLite's log."""
    other = sqlite3.connect("home/runs.sqlite", isolation_level=None)
    other.execute("SELECT count(*) FROM runs").fetchall()
    return closing(other)


@pytest.mark.slow
def test_no_byte_of_a_forgotten_run_is_left_and_what_others_use_stays(openai):
    for name in ("own", "shared"):
        Path(name).write_text(f"{name}-words " * 2000)
    openai.reply = error(401)
    kept = ask("kept-question", "--file", "shared")
    with hold_open() as other:
        openai.reply = final("own-answer")
        gone = ask("own-question", "--file", "own", "--file", "shared", "--system", "own-rules")
        # Many builds of SQLite leave what they delete in free pages.
        other.executescript("PRAGMA secure_delete = OFF; CREATE TABLE t AS SELECT * FROM runs; DROP TABLE t")
        traces = (gone, "own-question", "own-answer", "own-words", "own-rules")
        assert all(map(files_holding, traces))
        assert subprocess.run([COMMAND, "forget", gone[:6], gone]).returncode == 0
        assert not any(map(files_holding, traces))
    assert run_ids() == [kept] and cli("resume").exit_code == 0
    assert "shared-words" in str(openai.requests[-1])


@pytest.mark.parametrize("wrong", ["zzz", "", "%", "\udcff"])
def test_nothing_is_deleted_if_one_id_is_wrong(openai, wrong):
    openai.reply = final(1)
    run = ask("q")
    refused = cli("forget", run, wrong)
    assert (refused.exit_code, run_ids()) == (2, [run]) and "There is no run" in refused.stderr


def test_a_beginning_that_fits_two_runs_is_refused_and_a_run_without_a_step_can_go():
    with open_store() as store:
        for name in ("ab00000001", "ab00000002"):
            store.add(SavedRun("cot", "q", {}, version=1, id=name))
    assert "Several runs" in cli("forget", "ab").stderr
    assert (cli("forget", "ab00000001").exit_code, run_ids()) == (0, ["ab00000002"])


@pytest.mark.slow
def test_a_run_in_progress_is_refused_and_survives_the_forgetting_of_another(openai):
    Path("shared").write_text("shared-words " * 2000)
    openai.reply = final(1)
    finished, calling = ask("q", "--file", "shared"), threading.Event()
    openai.reply = lambda _: calling.set() or HANG
    with subprocess.Popen([COMMAND, "ask", "q", "-s", "cot", "--file", "shared"]) as process:
        try:
            assert calling.wait(120)
            going = run_ids()[-1]
            assert "still going" in cli("forget", finished, going).stderr
            assert run_ids() == [finished, going] and cli("forget", finished).exit_code == 0
        finally:
            process.kill()
    openai.reply = final(2)
    assert cli("resume").stdout == "2\n"
    cli("forget", going)
    assert files_holding(going) + files_holding("shared-words") == []


def test_an_attachment_whose_checkpoint_is_not_yet_saved_is_kept(openai):
    openai.reply = final(1)
    text, home = "shared-words " * 2000, Path(os.environ["RIPIENO_HOME"])
    Path("shared").write_text(text)
    first, second = ask("q", "--file", "shared"), ask("q")
    with Claims(home).on_run("saving"):
        name = Attachments(home).put(text, "saving")
        cli("forget", first)
        assert Attachments(home).get(name) == text
    (home / "attachments" / ".left-by-a-crash.part").write_text(text)
    cli("forget", second)
    assert files_holding("shared-words") == []


def test_a_reader_that_keeps_the_bytes_alive_is_reported(openai, monkeypatch):
    for module in (database, forgetting):
        monkeypatch.setattr(module, "PATIENCE", 0.05)
    openai.reply = final(1)
    run = ask("own-question")
    with hold_open() as other:
        other.execute("BEGIN")
        other.execute("SELECT * FROM runs").fetchall()
        failed = cli("forget", run)
    assert failed.exit_code == 3 and "bytes are still in it" in failed.stderr
    assert (run_ids(), files_holding("own-question")) == ([], [])
