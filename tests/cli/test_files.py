import json
from pathlib import Path

import pytest

from support.command_line import cli
from support.openai_mock import error
from support.scripted import final, program, role_of

CHART = "import matplotlib.pyplot as plt\nplt.bar(['a'], [1])\nplt.savefig('chart.png')"


def role(body):
    return role_of([message["content"] for message in body["messages"]])


def test_a_folder_is_asked_about_and_its_quotes_and_omissions_are_shown(openai):
    Path("flat/terms").mkdir(parents=True)
    Path("flat/terms/lease.txt").write_text("Rent.\nOne dog \x1b[2J is allowed.")
    Path("flat/.env").write_text("KEY=secret")
    openai.reply = lambda body: f"<sources>\nOne dog \x1b[2J is allowed\n</sources>\n{final('yes')}"
    shown = cli("ask", "-s", "cot", "--file", "flat", "A dog?")
    assert shown.stdout == "yes\n"
    assert 'flat/terms/lease.txt, line 2: "One dog \\x1b[2J is allowed"' in shown.stderr
    assert ".env" in shown.stderr and "secret" not in json.dumps(openai.requests)
    assert "line 2" in cli("show").stdout


@pytest.mark.slow
def test_a_chart_is_saved_after_a_resume_and_never_over_another(openai):
    replies = {"plan": "report", "calculation": program(CHART), "other": error(401, "Wrong key.")}
    openai.reply = lambda body: replies[role(body)]
    assert cli("ask", "Chart it.").exit_code == 3
    replies.update(other="Here it is.", examiner="?")
    assert "chart.png. Keep that with: ripieno resume" in cli("resume").stderr
    assert [cli("resume", "--save", "out").exit_code for _ in range(2)] == [0, 0]
    assert {path.name: path.read_bytes()[1:4] for path in Path("out").iterdir()} == {
        "chart.png": b"PNG",
        "chart (2).png": b"PNG",
    }
    assert [role(body) for body in openai.requests].count("calculation") == 1


def test_a_folder_that_cannot_be_saved_in_is_refused_before_any_call(openai):
    Path("taken").write_text("")
    refused = cli("ask", "q", "--save", "taken/out")
    assert (refused.exit_code, openai.requests) == (2, []) and "Can't save files in" in refused.stderr
