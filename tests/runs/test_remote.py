"""What an evaluation or a batch sends to a server, and what it makes of the server's runs."""

import asyncio
import json
from contextlib import nullcontext
from contextvars import Context
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from ripieno.cli.main import ripieno
from ripieno.graphs.strategies import compiled
from ripieno.runs import remote
from ripieno.server.policy import callers_settings, operator_settings
from ripieno.state.settings import Settings
from ripieno.state.state import GRAPH_VERSION
from support.command_line import cli
from support.documents import pdf, text
from support.scripted import final


class Client:
    """Runs the graph here, on what JSON carries."""

    def __init__(self, **_):
        self.states = []
        self.threads = SimpleNamespace(create=self.new_thread, delete=self.state, get_state=self.state)
        self.runs = SimpleNamespace(create=self.run)

    async def new_thread(self):
        self.states.append({})
        return {"thread_id": len(self.states) - 1}

    async def state(self, thread):
        return {"values": self.states[thread]}

    async def run(self, thread, strategy, input, context):
        given, settings = json.loads(json.dumps([input, context]))
        work = compiled(strategy).ainvoke(given, context=Settings(**settings))
        self.states[thread] = await asyncio.create_task(work, context=Context())  # Apart from the journal.
        return {"status": "success", "thread_id": thread, "run_id": "run"}


def test_the_system_text_the_schema_and_a_rows_file_reach_the_server(openai, monkeypatch):
    monkeypatch.setattr(remote, "get_client", Client)
    monkeypatch.setattr(remote.RemoteServer, "settings", lambda _: {})
    Path("a.pdf").write_bytes(pdf(text(72, 700, "The total is seventeen pounds.")))
    Path("mine.csv").write_text("file,total\na.pdf,17\n")
    Path("schema.json").write_text('{"type": "object", "properties": {"total": {"type": "number"}}}')
    openai.reply = '{"total": 17}'
    flags = ["--template", "Read it.", "--schema", "schema.json", "--system", "Be exact.", "-s", "standard"]
    command = ["eval", "mine.csv", *flags, "--out", "out", "--server", openai.url]
    assert CliRunner().invoke(ripieno, command, catch_exceptions=False).exit_code == 0
    sample = json.loads(Path("out/samples.jsonl").read_text())
    assert (sample["data"], sample["correct_by_field"]) == ({"total": 17}, {"total": True})
    assert "Be exact." in str(openai.requests) and "seventeen pounds" in str(openai.requests)


def serve(monkeypatch, client, **operator):
    schema = callers_settings(operator_settings(**operator), trusted=False).model_json_schema()
    assistants = SimpleNamespace(
        search=lambda **_: [{"assistant_id": "auto"}], get_schemas=lambda _: {"context_schema": schema}
    )
    monkeypatch.setattr(remote, "get_client", lambda **_: client)
    monkeypatch.setattr(
        remote, "get_sync_client", lambda **_: nullcontext(SimpleNamespace(assistants=assistants))
    )


def batch_on(server, *flags):
    return cli("batch", "in.csv", "-s", "standard", "--out", "out.jsonl", "--server", server.url, *flags)


@pytest.mark.parametrize(("allowed", "calls", "under_a_total"), [([], 1, 0), (["order"], 3, 2)])
def test_where_the_servers_tools_may_act_every_row_is_asked(
    openai, monkeypatch, allowed, calls, under_a_total
):
    serve(monkeypatch, Client(), mcp={"shop": {"command": "shop"}}, allow_tools=allowed)
    Path("in.csv").write_text("question\n" + "Order one.\n" * 3)
    openai.reply = final("Done")
    assert f"about {calls} call" in batch_on(openai, "--dry-run").stdout
    assert (batch_on(openai).stdout.split(), len(openai.requests)) == (["answered", "3"], calls)
    assert batch_on(openai, "--total-calls", "9").exit_code == under_a_total


class Abandoning(Client):
    """Its first run does its work, but waits in a queue and is then `running` until it is cancelled."""

    def __init__(self):
        super().__init__()
        self.runs = SimpleNamespace(create=self.start, get=self.get, cancel=self.cancel)
        self.statuses, self.is_cancelled = ["pending"] * 5, False

    async def start(self, thread, strategy, input, context):
        if input is None:
            return {"status": "success", "thread_id": thread, "run_id": "again"}
        await self.run(thread, strategy, input, context)
        self.states[thread]["version"] = GRAPH_VERSION
        return await self.get(thread, "run")

    async def get(self, thread, run):
        status = "interrupted" if self.is_cancelled else self.statuses.pop() if self.statuses else "running"
        return {"status": status, "thread_id": thread, "run_id": run}

    async def cancel(self, thread, run):
        self.is_cancelled = True


def test_a_run_that_no_worker_has_fails_its_row_and_the_next_command_goes_on_from_it(openai, monkeypatch):
    serve(monkeypatch, client := Abandoning())
    monkeypatch.setattr(remote, "POLL_SECONDS", 0)
    monkeypatch.setattr(remote, "monotonic", count(step=600).__next__)
    Path("in.csv").write_text("question\nHow many?\n")
    openai.reply = final(7)
    stalled = batch_on(openai)
    assert (stalled.exit_code, client.statuses, client.is_cancelled) == (3, [], True)
    assert "no step on the server for 30 minutes" in stalled.stderr
    ended = batch_on(openai)
    assert (ended.stdout.split(), len(openai.requests)) == (["answered", "1"], 1)
    assert "In all: 1 call," in ended.stderr
