from pathlib import Path

from ripieno.runs.history import History
from ripieno.state.result import total_tokens
from support.command_line import cli
from support.openai_mock import completion, error, in_turn
from support.scripted import final


def test_a_graders_failed_calls_are_counted_and_none_is_reused(openai):
    Path("mine.csv").write_text("question,answer\nWhy?,Because of the rain\n")
    billed = completion("", tokens=(100, 8))
    openai.reply = in_turn(final("It was wet."), "No idea.", billed, error(401), "1")
    for status, tokens in ((3, 138), (0, 153)):
        ran = cli("eval", "mine.csv", "-s", "cot", "--grader", "openai:mock", "--out", "out")
        assert (ran.exit_code, total_tokens(History(Path("out")).spent)) == (status, tokens)
