import json
import os
import signal
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from ripieno.api import Keywords
from ripieno.cli.main import ripieno
from ripieno.cli.options import SETTINGS
from ripieno.cli.terminal import describe_usage
from ripieno.state.settings import Settings
from support.command_line import COMMAND, cli, run_ids, stored_files
from support.openai_mock import HANG, KEY, error
from support.pictures import encoded, noise
from support.scripted import consult, final, program, role_of


def role(body):
    return role_of([message["content"] for message in body["messages"]])


def debate_reply(body):
    return program("ans = 6 * 7") if role(body) == "program" else final(42)


def test_only_the_answer_goes_to_standard_output_and_the_run_is_kept(openai):
    openai.reply = debate_reply
    asked = cli("ask", "-s", "debate", "-", input="Six sevens?")
    assert (asked.exit_code, asked.stdout) == (0, "42\n")
    assert "step-back …" in asked.stderr and "agreed: 8 calls, 80 tokens in, 40 out" in asked.stderr
    assert f"; confidence {json.loads(cli('show', '--json').stdout)['confidence']:g}" in asked.stderr
    assert "debate  agreed      Six sevens?" in cli("runs").stdout
    assert "ans = 6 * 7" in cli("show").stdout and "Round 2: Python → 42" in cli("show").stdout
    assert json.loads(cli("resume", "--json").stdout) == json.loads(cli("show", "--json").stdout)
    assert len(openai.requests) == 8


def test_a_dispute_shows_its_sides_and_explain_the_work(openai):
    openai.reply = lambda body: program("ans = 6 * 7") if role(body) == "program" else f"By eye.\n{final(41)}"
    asked = cli("ask", "q", "--form", "exact", "--max-calls", "2", "--explain")
    assert asked.exit_code == 0 and asked.stdout.startswith("42\n\nThis program was run:")
    assert asked.stderr.splitlines()[-3].startswith("disputed (stopped by --max-calls)")
    assert asked.stderr.endswith("  1 for 42 (program)\n  1 for 41 (cot)\n")
    assert "1 for 41 (cot)" in cli("show").stdout


def test_runs_are_private_and_hold_no_key(openai):
    openai.reply = error(401, f"Wrong key: {KEY}")
    failed = cli("ask", "x" * 20_000)
    assert (failed.exit_code, failed.stdout) == (3, "")
    assert "Wrong key" in failed.stderr and "ripieno resume" in failed.stderr and KEY not in failed.stderr
    assert {stat.S_IMODE(path.stat().st_mode) for path in stored_files()} == {0o600}
    assert not any(KEY.encode() in path.read_bytes() for path in stored_files())


def test_an_image_and_a_file_are_stored_once_and_survive_a_resume(openai, tmp_path):
    (tmp_path / "a.png").write_bytes(encoded(noise(400)))
    (tmp_path / "a.txt").write_text("text " * 100_000)
    openai.reply = lambda _: error(401) if len(openai.requests) == 9 else consult("A", "go")
    assert (
        cli("ask", "q", "-s", "meta", "--image", "a.png", "--file", "a.txt", "--rounds", "6").exit_code == 3
    )
    assert "unfinished" in cli("runs").stdout and "has not finished" in cli("show").stderr
    assert cli("resume").exit_code == 1
    assert openai.requests[8] == openai.requests[9]
    assert sum(path.stat().st_size for path in stored_files()) < 1.4 * (640_000 + 500_000)


@pytest.mark.slow
@pytest.mark.parametrize(("how", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_resume_repeats_only_the_call_in_flight(openai, how, status):
    hanging = threading.Event()

    def reply(body):
        if role(body) == "step-back" and len(openai.requests) > 4 and not hanging.is_set():
            hanging.set()
            return HANG
        return debate_reply(body)

    openai.reply = reply
    with subprocess.Popen(
        [COMMAND, "ask", "q", "-s", "debate"], stderr=subprocess.PIPE, text=True
    ) as process:
        assert hanging.wait(120)
        while len(json.loads(cli("show", "--json").stdout)["steps"]) < 9:
            assert process.poll() is None
        assert "still going" in cli("resume").stderr
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    result = json.loads(cli("resume", "--json").stdout)
    assert (result["answer"], result["usage"]["calls"], len(openai.requests)) == ("42", 8, 9)


def test_a_resume_with_a_wrong_flag_is_refused_and_harms_nothing(openai):
    openai.reply = lambda _: error(401) if len(openai.requests) == 1 else final(1)
    assert cli("ask", "q", "-s", "cot").exit_code == 3
    assert [cli("resume", *flag).exit_code for flag in (["--max-cost", "5"], ["-m", "typo"])] == [2, 2]
    assert cli("resume").stdout == "1\n"


def test_a_models_text_cannot_steer_the_terminal(openai):
    hostile = "a\x1b]0;title\x07\x9b2J\r[bold]\u202eb"
    openai.reply = lambda body: consult(hostile, hostile) if len(openai.requests) == 1 else final(hostile)
    outputs = [
        cli(*command, color=True).output for command in (["ask", hostile, "-s", "meta"], ["show"], ["runs"])
    ]
    as_json = cli("show", "--json").stdout
    assert not set("\x1b\x07\x9b\r\u202e") & set("".join(outputs) + as_json)
    assert all("[bold]" in output for output in outputs)
    assert json.loads(as_json)["answer"] == hostile


def test_code_that_passes_its_tests_is_printed_bare(openai, tmp_path):
    (tmp_path / "test_it.py").write_text(
        "from solution import double\ndef test_two():\n    assert double(2) == 4"
    )
    right = 'def double(n):\n    """Twice n."""\n    return 2 * n'
    openai.reply = lambda body: final(
        program(right if "test_two" in str(body) else "def double(n): return n")
    )
    assert cli("ask", "Write double.", "-s", "meta", "--tests", "test_it.py").stdout == right + "\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", ""], "question is empty"),
        (["ask", "q", "-s", "best"], "no strategy"),
        (["ask", "q", "-m", "nobody:x"], "nobody"),
        (["ask", "q", "--rounds", "0"], "rounds"),
        (["ask", "q", "--image", "binary"], "binary is not a whole PNG"),
        (["ask", "q", "--file", "binary"], "binary is binary"),
        (["ask", "q", "--check", "empty"], "check nothing"),
        (["ask", "q", "--expert", "Lawyer"], "NAME=MODEL"),
        (["show", "zzz"], "no run 'zzz'"),
        (["resume"], "no runs yet"),
        (["ask", "-c", "q"], "no runs yet"),
        (["ask", "--run", "", "q"], "no run ''"),
        (["ask", "q", "--file", "-"], "nothing to attach"),
        (["ask", "--file", "-"], "both the question and a file"),
    ],
)
def test_wrong_input_exits_2_with_no_call_and_no_run(openai, tmp_path, arguments, message):
    (tmp_path / "binary").write_bytes(b"\xff\xfe\x00\x80")
    (tmp_path / "empty").touch()
    refused = cli(*arguments)
    assert (refused.exit_code, refused.stdout, openai.requests) == (2, "", [])
    assert message in refused.stderr and cli("runs", "--json").stdout == "[]\n"


def test_runs_from_a_newer_format_are_left_alone():
    cli("runs")
    with closing(sqlite3.connect(Path(os.environ["RIPIENO_HOME"]) / "runs.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (4,)
        database.execute("PRAGMA user_version = 5")
    assert "newer Ripieno" in cli("runs").stderr


def test_every_setting_has_a_flag_of_its_name():
    only_in_python = {"check", "data_class", "on_words"}
    assert {flag.name for flag in SETTINGS} == set(Settings.model_fields) - only_in_python


def test_every_setting_is_a_typed_keyword_of_ask():
    assert set(Keywords.__annotations__) >= set(Settings.model_fields) - {"data_class"}


def test_help_has_examples_and_imports_nothing_heavy():
    assert all("Example" in f"{command.help}{command.epilog}" for command in ripieno.commands.values())
    code = "import sys, ripieno.cli.main; print({'langchain_core', 'pydantic', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_finished_runs_are_listed_shown_and_forgotten_without_langgraph(openai):
    openai.reply = final(1)
    cli("ask", "q", "-s", "cot")
    code = f"""
import sys
from ripieno.cli.main import ripieno
for command in (["runs"], ["show"], ["forget", {run_ids()[0]!r}]):
    ripieno(command, standalone_mode=False)
print({{"langgraph", "langchain_core", "pydantic"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("  1\n\nset()\n")
    assert run_ids() == []


def test_the_shell_completes_strategies():
    assert "_RIPIENO_COMPLETE" in cli("completion", "zsh").stdout
    typed = {"_RIPIENO_COMPLETE": "bash_complete", "COMP_WORDS": "ripieno ask -s self-r", "COMP_CWORD": "3"}
    assert cli(env=typed).stdout.strip() == "plain,self-refine"


@pytest.mark.parametrize(
    ("cost", "ending"), [(0.0000149, "$0.0000149"), (12.3456, "$12.35"), (None, "5 out")]
)
def test_a_cost_is_shown_as_the_report_shows_it(cost, ending):
    assert describe_usage({"calls": 1, "input_tokens": 9, "output_tokens": 5, "cost": cost}).endswith(ending)
