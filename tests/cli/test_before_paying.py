"""`batch --dry-run` and `--limit`."""

import json
import re
from pathlib import Path

import pytest

from ripieno.models.tokens import MESSAGE_TOKENS, likely_tokens
from ripieno.runs.history import History
from support.command_line import cli
from support.openai_mock import completion
from support.scripted import final, role_of

MODEL = ["-m", "openai:gpt-4o-mini"]
LABELS = ["--template", "Sort: {text}", "--choice", "spam", "--choice", "ham"]
BATCH = ["batch", "in.csv", "--out", "out.csv", *MODEL]


def write_texts(*lengths):
    Path("in.csv").write_text(
        "text\n" + "".join(f"{n} {'word ' * words}\n" for n, words in enumerate(lengths))
    )


def texts_of(body):
    contents = (message["content"] for message in body["messages"])
    return [one if isinstance(one, str) else "\n".join(part["text"] for part in one) for one in contents]


def billing(answer, written=40):
    def reply(body):
        texts = texts_of(body)
        read = sum(MESSAGE_TOKENS + likely_tokens(text) for text in texts)
        read += likely_tokens(json.dumps(body.get("response_format", "")))
        return completion("Notes." if role_of(texts) == "reader" else final(answer), tokens=(read, written))

    return reply


def figures(text):
    """The calls, the tokens in and out, and the dollars."""
    found = re.search(r"about (\S+) calls?, (\S+) tokens in, (\S+) out, \$([\d.,]*\d)", text)
    return [float(one.replace(",", "")) for one in found.groups()]


def spent():
    usage = History(Path("out.csv.ripieno")).spent
    return [usage[name] for name in ("calls", "input_tokens", "output_tokens", "cost")]


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("model", ["openai:gpt-4o-mini", "google_genai:gemini-2.5-flash"])
def test_a_dry_run_needs_no_key_and_no_output_and_writes_nothing(model):
    Path("a.txt").write_text("The rent is \x1b[31m900.")
    Path("in.csv").write_text("file\na.txt\n")
    before = files()
    shown = cli(
        "batch", "in.csv", "--template", "What is the rent?", "--form", "exact", "-m", model, "--dry-run"
    )
    assert (shown.exit_code, files()) == (0, before)
    assert "The rent is \\x1b[31m900." in shown.stdout
    assert (figures(shown.stdout)[0], "needs a key" in shown.stdout) == (2, True)


def test_a_dry_run_shows_the_real_prompt_and_counts_long_rows(openai):
    write_texts(*[5] * 6, 3000, 40, 300)
    openai.reply = billing("spam")
    shown = cli(*BATCH, *LABELS, "--system", "Be fair.", "--dry-run").stdout
    assert (openai.requests, "This assumes" in shown) == ([], True)
    cli(*BATCH, *LABELS, "--system", "Be fair.", "-j1")
    assert any(all(text in shown for text in texts_of(body)) for body in openai.requests[:2])
    calls, read, *_ = figures(shown)
    assert (calls, read) == (spent()[0], pytest.approx(spent()[1], rel=0.1))
    assert "No row is left" in cli(*BATCH, *LABELS, "--system", "Be fair.", "--dry-run").stdout


@pytest.mark.parametrize("strategy", ["auto", "debate", "self-consistency", "step-back"])
def test_a_dry_run_counts_each_strategys_calls_and_a_long_files_readers(openai, strategy):
    Path("docs").mkdir()
    Path("docs/short.txt").write_text("Sold by Alder.")
    Path("docs/long.txt").write_text("Sold by Alder, who has many trees.\n" * 900)
    Path("schema.json").write_text(
        json.dumps({"type": "object", "properties": {"seller": {"type": "string"}}})
    )
    openai.reply = billing('{"seller": "Alder"}')
    command = ["batch", "docs", "--out", "out.csv", *MODEL, "--template", "Who?", "--schema", "schema.json"]
    command += ["-s", strategy, "--context-tokens", "6000"]
    expected = figures(cli(*command, "--dry-run").stdout)
    assert cli(*command).exit_code == 0
    assert expected[0] == spent()[0] > 4


def test_a_dry_run_gives_a_range_where_a_plan_decides_and_says_when_no_price_is_known():
    Path("in.csv").write_text("question\nWhy?\nHow?\n")
    shown = cli("batch", "in.csv", "-m", "openai:unheard-of", "--sandbox", "off", "--dry-run").stdout
    assert "2 rows to answer: about 4 to 10 calls" in shown
    assert ("No price is known for openai:unheard-of" in shown, "$" in shown) == (True, False)


def test_a_dry_run_refuses_what_the_run_would(openai):
    write_texts(1, 2)
    openai.reply = billing("spam")
    cli(*BATCH, *LABELS, "--limit", "1")
    refused = cli(*BATCH, *LABELS, "--choice", "eggs", "--dry-run")
    assert (refused.exit_code, "other settings: choices" in refused.stderr) == (2, True)


def test_a_limit_projects_the_rest_by_their_lengths_and_later_runs_keep_its_rows(openai):
    write_texts(5, 5, 5, 800, 800, 800)
    openai.reply = billing("spam", written=700)
    first = cli(*BATCH, *LABELS, "--limit", "2")
    assert (first.exit_code, first.stdout.split()) == (0, ["agreed", "2", "pending", "4"])
    assert re.search(r"ripieno review out.csv.*other 4 will take .* in about \d+ seconds", first.stderr, re.S)
    paid = spent()
    again = cli(*BATCH, *LABELS, "--limit", "2")
    dry = cli(*BATCH, *LABELS, "--dry-run")
    assert (again.exit_code, len(openai.requests)) == (0, 4)
    assert figures(again.stderr) == figures(dry.stdout) == figures(first.stderr)
    assert (cli(*BATCH, *LABELS).exit_code, len(openai.requests)) == (0, 12)
    rest = [whole - part for whole, part in zip(spent(), paid, strict=True)]
    assert figures(first.stderr) == pytest.approx(rest, rel=0.1)


def test_a_batch_may_change_its_tier_and_its_estimate_follows(openai):
    write_texts(*[3000] * 6)
    openai.reply, batch = billing("spam"), [*BATCH, *LABELS, "-m", "openai:gpt-5"]

    def flex_share():
        usual, flex = (cli(*batch, "--dry-run", *tier).stdout for tier in ([], ["--service-tier", "flex"]))
        return figures(flex)[3] / figures(usual)[3]

    assert flex_share() == pytest.approx(0.5, abs=0.05)
    cli(*batch, "--limit", "2", "--service-tier", "flex")
    assert flex_share() == pytest.approx(0.5, abs=0.05)
    paid, expected = spent()[3], figures(cli(*batch, "--dry-run").stdout)[3]
    assert cli(*batch).exit_code == 0
    assert [body.get("service_tier") for body in openai.requests] == ["flex"] * 4 + [None] * 8
    assert spent()[3] - paid == pytest.approx(expected, rel=0.1)
