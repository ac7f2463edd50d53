"""No finished call is paid for twice, and no call that was paid for escapes the totals."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from ripieno.runs.accounts import JOURNALS
from ripieno.runs.batch import Batch
from ripieno.runs.history import History
from ripieno.runs.log import read_log
from ripieno.runs.runner import Runner
from ripieno.runs.tables.source import TableOptions
from ripieno.runtime.journal import Journal
from ripieno.state.result import total_tokens
from support.openai_mock import HANG, completion, error, in_turn
from support.scripted import final
from support.servers import role

FOLDER = Path("answers.jsonl.ripieno")
MODEL = "openai:gpt-4o-mini"
BROKEN_OFF = {"finish_reason": "error", "tokens": (200, 70)}


class Provider:
    """Bills a token for four characters of a prompt, and `writes` for a reply if its cap allows that."""

    def __init__(self, fails=lambda body: None, writes=40):
        self.fails, self.writes = fails, writes
        self.tokens, self.prompts = 0, Counter()

    def __call__(self, body):
        if failure := self.fails(body):
            return failure
        prompt = json.dumps(body["messages"])
        cap = body.get("max_completion_tokens") or body.get("max_tokens") or self.writes
        tokens = (len(prompt) // 4, min(cap, self.writes))
        self.tokens += sum(tokens)
        self.prompts[prompt] += 1
        text = "The rent is 950." if role(body) == "reader" else final(950)
        return completion(text, tokens=tokens, finish_reason="stop" if tokens[1] == self.writes else "length")

    @property
    def repeats(self):
        return self.prompts.total() - len(self.prompts)


def at_the_answer(failure):
    return lambda body: role(body) != "reader" and failure


def at_a_reader(failure):
    return lambda body: "This is part 2 of" in str(body) and failure


def write_leases(*clauses):
    Path("leases").mkdir(exist_ok=True)
    for number, count in enumerate(clauses):
        lines = (f"Clause {n} of lease {number} says that the rent is 950 a month." for n in range(count))
        Path(f"leases/{number}.txt").write_text("\n".join(lines))


async def read_leases(totals=None, workers=2, **settings):
    settings = {"model": MODEL, "context_tokens": 3000, **settings}
    options = TableOptions(template="What is the rent?")
    batch = Batch(Path("leases"), Path("answers.jsonl"), "cot", settings, options=options)
    return await batch.run(Runner(workers, totals or {}))


async def ask_rows(count, totals=None, strategy="standard", workers=1, **settings):
    Path("questions.csv").write_text("question\n" + "".join(f"Item {n}?\n" for n in range(count)))
    batch = Batch(Path("questions.csv"), Path("answers.jsonl"), strategy, {"model": MODEL, **settings})
    return await batch.run(Runner(workers, totals or {}))


@pytest.mark.parametrize("totals", [{}, {"tokens": 45_000}, {"cost": 0.008}, {"calls": 16}])
@pytest.mark.parametrize("where", [at_a_reader, at_the_answer])
async def test_an_outage_costs_a_long_row_none_of_its_finished_calls(openai, where, totals):
    write_leases(600, 600)
    openai.reply = provider = Provider(where(error(503)))
    for _ in range(2):
        tally = await read_leases(totals)
        assert (tally.failed, total_tokens(tally.spent)) == (2, provider.tokens)
    assert [path.stat().st_mode & 0o777 for path in (FOLDER / JOURNALS).iterdir()] == [0o600] * 2

    provider.fails = lambda body: None
    tally = await read_leases(totals)
    assert (tally.finished, provider.repeats) == (2, 0) and len(provider.prompts) > 10
    for usage in (tally.usage, tally.spent, History(FOLDER).spent):
        assert (usage["calls"], total_tokens(usage)) == (len(provider.prompts), provider.tokens)
    assert not (FOLDER / JOURNALS).exists()


@pytest.mark.parametrize("total", [24_000, 54_000, 114_000])
async def test_a_row_that_outgrows_its_part_of_a_total_pays_for_nothing_twice(openai, total):
    write_leases(5, 600, 5)
    openai.reply = provider = Provider(writes=700)
    await read_leases({"tokens": total}, workers=8, context_tokens=6000)
    assert provider.tokens <= total
    tally = await read_leases({"tokens": 200_000}, workers=8, context_tokens=6000)
    assert (tally.finished, provider.repeats, total_tokens(tally.spent)) == (3, 0, provider.tokens)


def over_the_window(body):
    return len(json.dumps(body["messages"])) > 14_000 and error(400, code="context_length_exceeded")


def over_the_rate_limit(body):
    return over_the_window(body) and error(429, "Request too large for the model on tokens per min.")


@pytest.mark.parametrize("too_long", [over_the_window, over_the_rate_limit])
async def test_files_that_were_read_in_smaller_parts_are_not_paid_for_again(openai, too_long):
    write_leases(600)
    openai.reply = provider = Provider(lambda body: too_long(body) or at_the_answer(error(503))(body))
    assert (await read_leases(context_tokens=None)).failed == 1
    provider.fails = too_long
    tally = await read_leases(context_tokens=None)
    assert (tally.finished, provider.repeats, total_tokens(tally.spent)) == (1, 0, provider.tokens)


@pytest.mark.parametrize("totals", [{"tokens": 320_000}, {"cost": 0.05}, {"calls": 30}])
async def test_a_part_of_a_total_that_cannot_cover_smaller_parts_is_raised(openai, totals):
    write_leases(5, 600)
    openai.reply = provider = Provider(over_the_rate_limit)
    tally = await read_leases(totals, workers=8, context_tokens=None)
    assert (tally.finished, tally.failed, provider.repeats) == (2, 0, 0)


async def test_a_total_that_cannot_cover_smaller_parts_is_reached(openai):
    write_leases(600)
    openai.reply = Provider(over_the_rate_limit)
    tally = await read_leases({"calls": 3}, context_tokens=None)
    assert (tally.stopped, tally.finished, tally.failed) == ("calls", 0, 0)


async def test_a_part_of_a_total_that_would_cut_a_reply_off_is_raised_before_the_call(openai):
    openai.reply = provider = Provider(writes=1500)
    # The second row's part is four times what the first used, and its prompt takes most of that.
    Path("questions.csv").write_text(f"question\nShort?\n{'word ' * 2700}\n")
    batch = Batch(Path("questions.csv"), Path("answers.jsonl"), "standard", {"model": MODEL})
    tally = await batch.run(Runner(8, {"tokens": 60_000}))
    assert (tally.finished, provider.repeats) == (2, 0)


async def test_a_row_that_a_total_stopped_goes_on_under_a_higher_one(openai):
    openai.reply = provider = Provider()
    for calls, finished in ((4, 0), (7, 0), (9, 1)):
        tally = await ask_rows(1, {"calls": calls}, "mad", rounds=3, agents=["cot"])
        assert (tally.finished, provider.prompts.total()) == (finished, calls)


async def test_replies_to_a_changed_file_are_neither_used_nor_spent_again(openai):
    write_leases(600)
    openai.reply = provider = Provider(at_the_answer(error(400)))
    await read_leases()
    first = provider.prompts.total()
    Path("leases/0.txt").write_text(Path("leases/0.txt").read_text().replace("950", "951"))
    provider.fails = lambda body: None
    for totals in ({"calls": first + 2}, {"tokens": 2 * provider.tokens}):
        tally = await read_leases(totals)
        assert tally.stopped in totals and tally.spent["calls"] == provider.prompts.total()
        assert {"calls": provider.prompts.total(), "tokens": provider.tokens}[tally.stopped] <= max(
            totals.values()
        )
    tally = await read_leases()
    assert (tally.usage["calls"], provider.prompts.total()) == (first + 1, 2 * first + 1)


async def test_samples_of_one_prompt_stay_separate_opinions(openai):
    replies = [final(1), final(2), error(400), final(2)]
    openai.reply = lambda _: replies.pop(0)
    assert (await ask_rows(1, strategy="self-consistency", samples=3)).failed == 1
    await ask_rows(1, strategy="self-consistency", samples=3)
    [sample] = map(json.loads, (FOLDER / "samples.jsonl").read_text().splitlines())
    assert [(one["answer"], one["votes"]) for one in sample["candidates"]] == [("2", 2), ("1", 1)]


async def test_billed_calls_that_fail_count_against_a_total(openai):
    openai.reply = completion("Half a", **BROKEN_OFF)
    tally = await ask_rows(4, {"tokens": 1000})
    assert tally.failed and tally.stopped == "tokens"
    assert total_tokens(tally.spent) == total_tokens(History(FOLDER).spent) == 270 * len(openai.requests)
    assert len(openai.requests) <= 4  # The mock ignores the cap, and bills more than the prompt holds.


async def test_a_call_abandoned_at_the_timeout_counts_against_a_total(openai):
    openai.reply = HANG
    tally = await ask_rows(3, {"tokens": 2500}, timeout=0.3)
    assert (tally.stopped, total_tokens(tally.spent)) == ("tokens", 2500)
    assert len(openai.requests) == 2


async def test_calls_in_flight_at_an_interruption_count_once(openai):
    write_leases(600)
    openai.reply = provider = Provider(at_the_answer(HANG))
    running = asyncio.create_task(read_leases())
    while "cot" not in map(role, openai.requests):
        await asyncio.sleep(0.01)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    sent = len(openai.requests)
    for _ in range(2):
        tally = await read_leases({"calls": sent})
        assert (tally.stopped, tally.spent["calls"], len(openai.requests)) == ("calls", sent, sent)
    provider.fails = lambda body: None
    tally = await read_leases({"calls": sent + 1})
    assert (tally.finished, tally.usage["calls"], tally.spent["calls"]) == (1, sent, sent + 1)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("before", "calls", "tokens"), [([], 0, 0), ([completion("Half", **BROKEN_OFF)], 1, 270)]
)
async def test_a_call_that_waits_to_try_again_counts_only_what_was_billed(
    openai, status, before, calls, tokens
):
    def journalled():
        lines = [line for path in (FOLDER / JOURNALS).iterdir() for _, line in read_log(path)]
        spent = Journal(lines, print, {}).spent
        return spent["calls"], total_tokens(spent)

    openai.reply = in_turn(*before, error(status, retry_after=50))
    running = asyncio.create_task(ask_rows(1))
    async with asyncio.timeout(30):  # Until the journal is as a kill should find it.
        while len(openai.requests) <= len(before) or journalled() != (calls, tokens):
            await asyncio.sleep(0.01)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert journalled() == (calls, tokens)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_a_total_holds_across_kills(openai):
    Path("in.csv").write_text("question\n" + "".join(f"Item {n}?\n" for n in range(200)))
    provider, hanging = Provider(), []

    def reply(body):
        billed = provider(body)
        is_late = int(re.search(r"Item (\d+)", str(body))[1]) >= 10
        return (hanging.append(body) or HANG) if is_late and kills else billed

    openai.reply = reply
    program = "from ripieno.cli.main import main; main()"
    flags = ["--out", "out.csv", "-s", "standard", "-j4", "--total-tokens", "6000"]
    command = [sys.executable, "-c", program, "batch", "in.csv", *flags]
    for kills in (2, 1, 0):
        hanging.clear()
        with subprocess.Popen(command) as process:
            while kills and len(hanging) < 4 - 3 * (kills == 1) and process.poll() is None:
                time.sleep(0.01)
            if kills:
                process.send_signal(signal.SIGKILL)
        assert process.returncode == (-9 if kills else 1)
    spent = History(Path("out.csv.ripieno")).spent
    assert spent["calls"] == len(openai.requests) and provider.tokens <= total_tokens(spent) <= 6000
