import asyncio
import json
import re
from pathlib import Path

import pytest

from ripieno.evals.evaluation import Evaluation
from ripieno.evals.report.results import read_results
from ripieno.evals.tasks.own_questions import OwnQuestions
from ripieno.runs import log
from ripieno.runs.batch import Batch
from ripieno.runs.runner import Runner
from ripieno.runs.unfinished import UNFINISHED
from ripieno.state.errors import InputError
from ripieno.tools.mcp.config import with_mcp
from support.mock_server import HANG
from support.openai_mock import error
from support.scripted import final
from support.servers import role
from support.shop import ORDER, TOKEN, call, open_shop

shop = pytest.fixture(open_shop)

ORDERED = "Ordered 42 parts for Ada."
FOLDER = Path("answers.jsonl.ripieno")


def ordering(then=final):
    """A conductor that places an order, and gives the tool's reply to `then`."""

    def reply(body):
        if role(body) == "plan":
            return "fact"
        if role(body) != "conductor":
            assert ORDERED in body["messages"][-1]["content"]
            return final(ORDERED)
        heard = re.search(r'output:\n"""\n(.*)', body["messages"][-1]["content"])
        return then(heard[1]) if heard else call("place_order", **ORDER)

    return reply


def refuse(_):
    return error(400)


def settings_for(shop, **more):
    return with_mcp({"model": "openai:mock", "mcp": shop.config, "allow_tools": ["place_order"], **more})


async def batch(settings, question="Order.", check=None):
    Path("questions.csv").write_text(f"question\n{question}\n")
    return await Batch(Path("questions.csv"), Path("answers.jsonl"), "auto", settings, check).run(Runner())


@pytest.mark.slow
async def test_a_row_that_failed_goes_on_after_its_tool_and_counts_each_call_once(openai, shop):
    check = "def check(answer):\n    return 'Ada' in answer"
    openai.reply = ordering(refuse)
    for _ in range(2):
        tally = await batch(settings_for(shop), check=check)
        assert (tally.failed, tally.spent["calls"], shop.calls) == (1, 2, ["place_order Ada"])
    kept = FOLDER / UNFINISHED
    assert kept.stat().st_mode & 0o777 == 0o600 and TOKEN.encode() not in kept.read_bytes()

    openai.reply = ordering()
    for _ in range(2):
        tally = await batch(settings_for(shop), check=check)
        assert tally.spent["calls"] == 3 and tally.spent == tally.usage
    row = json.loads(Path("answers.jsonl").read_text())
    assert (row["answer"], row["status"], row["calls"]) == (ORDERED, "verified", 3)
    assert shop.calls == ["place_order Ada"] and not list(FOLDER.glob(f"{UNFINISHED}*"))


@pytest.mark.slow
async def test_an_evaluation_goes_on_too_and_reports_no_calls_as_lost(openai, shop):
    Path("orders.csv").write_text(f"question,answer\nOrder.,{ORDERED}\n")
    evaluation = Evaluation([OwnQuestions(Path("orders.csv"))], ["meta"], settings_for(shop))
    openai.reply = ordering(refuse)
    assert (await evaluation.run(FOLDER, Runner())).failed == 1
    assert read_results(FOLDER).lost_usage["calls"] == 1
    openai.reply = ordering()
    assert (await evaluation.run(FOLDER, Runner())).correct == 1 and len(shop.calls) == 1
    assert read_results(FOLDER).lost_usage["calls"] == 0


@pytest.mark.slow
async def test_a_row_that_was_interrupted_goes_on(openai, shop):
    waiting = []
    openai.reply = ordering(lambda heard: waiting.append(heard) or HANG)
    running = asyncio.create_task(batch(settings_for(shop)))
    while not (waiting or running.done()):
        await asyncio.sleep(0.02)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    openai.reply = ordering()
    tally = await batch(settings_for(shop))
    assert (tally.finished, tally.usage["calls"], tally.spent["calls"], len(shop.calls)) == (1, 4, 5, 1)


@pytest.mark.slow
async def test_an_answer_that_could_not_be_logged_is_not_asked_again(openai, shop, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    openai.reply = ordering()
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
        patch.setattr(log, "open", full_disk, raising=False)
        await batch(settings_for(shop))
    await batch(settings_for(shop))
    assert json.loads(Path("answers.jsonl").read_text())["answer"] == ORDERED
    assert (len(openai.requests), len(shop.calls)) == (4, 1)


@pytest.mark.slow
async def test_a_changed_question_or_setting_starts_afresh(openai, shop):
    openai.reply = ordering(refuse)
    await batch(settings_for(shop))
    await batch(settings_for(shop), "Order again.")
    openai.reply = ordering()
    tally = await batch(settings_for(shop, rounds=3), "Order again.")
    # The setting changes neither of the first two prompts, so their replies are reused.
    assert (tally.usage["calls"], tally.spent["calls"], len(shop.calls)) == (4, 6, 3)
    assert not (FOLDER / UNFINISHED).exists()


@pytest.mark.slow
async def test_damaged_checkpoints_are_refused_before_any_call(openai, shop):
    FOLDER.mkdir()
    (FOLDER / UNFINISHED).write_text("This is no database. " * 20)
    with pytest.raises(InputError, match="If it is damaged, delete it"):
        await batch(settings_for(shop))
    assert not openai.requests


async def test_a_batch_without_tools_keeps_no_checkpoints(openai):
    openai.reply = refuse
    assert (await batch({"model": "openai:mock"})).failed == 1
    assert not (FOLDER / UNFINISHED).exists()
