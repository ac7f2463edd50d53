import json
from pathlib import Path

from click.testing import CliRunner

from ripieno.cli.score import score
from ripieno.state.errors import InputError


def run(task, *rows):
    Path("replies.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return CliRunner().invoke(score, [task, "replies.jsonl"])


def verdicts(result):
    assert result.exit_code == 0, result.exception
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_row_gets_a_line():
    outputs = ['>> FINAL ANSWER:\n"""\n-24.0\n"""', r"So \boxed{24}", "I can't tell.", None]
    rows = [{"input": "(1 - 9) * 3 =", "target": -24, "output": output} for output in outputs]
    assert verdicts(run("multistep-arithmetic", *rows)) == [
        {"answer": "-24.0", "correct": True},
        {"answer": "24", "correct": False},
        {"answer": None, "correct": False},
        {"answer": None, "correct": False},
    ]


def test_a_row_names_its_language():
    row = {"input": "?", "target": "1250", "output": r"\boxed{1.250}"}
    result = run("mgsm", {**row, "task": "mgsm-de"}, {**row, "task": "mgsm-zh"})
    assert [verdict["correct"] for verdict in verdicts(result)] == [True, False]


def test_a_bad_row_is_refused_before_any_verdict():
    row = {"input": "4 5 6 10", "output": r"\boxed{4*5+10-6}"}
    result = run("game-of-24", row, {**row, "input": ""})
    assert isinstance(result.exception, InputError)
    assert "replies.jsonl, line 2" in str(result.exception)
    assert result.stdout == ""


def test_replies_must_have_an_output_column():
    assert "column named output" in str(run("game-of-24", {"input": "4 5 6 10", "reply": "?"}).exception)


def test_an_unknown_language_or_task_is_refused():
    row = {"input": "?", "target": "1", "output": "1", "task": "MGSM_DE"}
    assert "not one of mgsm-bn" in str(run("mgsm", row).exception)
    assert "no task or file" in str(run("x" * 300, row).exception)
