"""A saved run counts the calls that were billed and then failed."""

import json

from support.command_line import cli
from support.openai_mock import completion, error, in_turn
from support.scripted import final

BILLED = completion("", tokens=(400, 8))


def used(*command):
    usage = json.loads(cli(*command, "--json").stdout)["usage"]
    return usage["calls"], usage["input_tokens"], usage["output_tokens"]


def test_each_failure_is_counted_once_beside_the_calls_that_finished(openai):
    openai.reply = in_turn(final(1), BILLED, error(401), BILLED, error(401), error(401), final(1))
    assert cli("ask", "q", "-s", "self-consistency", "--samples", "2", "--concurrency", "1").exit_code == 3
    assert used("show") == (2, 410, 13)
    assert [cli("resume").exit_code for _ in range(2)] == [3, 3]
    assert (used("resume"), len(openai.requests)) == ((4, 820, 26), 7)


def test_they_count_against_the_runs_limit(openai):
    openai.reply = in_turn(BILLED, error(401), BILLED, final(1))
    assert cli("ask", "q", "-s", "standard", "--max-tokens", "830").exit_code == 3
    assert (json.loads(cli("resume", "--json").stdout)["stop"], len(openai.requests)) == ("tokens", 3)
