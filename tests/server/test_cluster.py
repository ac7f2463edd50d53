"""Aegra with Postgres and Redis. `.ci/cluster` installs them and runs this file."""

import asyncio
import json
import os
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from langgraph_sdk.errors import InternalServerError
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from ripieno.cli.main import ripieno
from support import shared_server
from support.cluster import AEGRA, CONFIG, cluster, missing
from support.openai_mock import OpenAIMock, error
from support.servers import adder, clean_environment, free_port, number_in, question, role, wait_until
from support.shared_server import ALICE, OPERATOR, client_of

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(600),
    pytest.mark.skipif(
        bool(missing()) and not os.environ.get("REQUIRE_CLUSTER"),
        reason=f"needs {', '.join(missing())}: run .ci/cluster",
    ),
]


@pytest.fixture(scope="module")
def provider():
    with OpenAIMock() as server:
        yield server


@pytest.fixture
def model(provider):
    provider.reply = adder
    provider.requests.clear()
    return provider


@pytest.fixture(scope="module")
def servers(provider, tmp_path_factory):
    variables = provider.env | OPERATOR | {"RIPIENO_CONCURRENCY": "200"}
    with cluster(tmp_path_factory.mktemp("cluster"), **variables) as running:
        yield running


class HeldDebates:
    """Debates that wait in their second round, with one agent finished and the other's call in flight."""

    def __init__(self, servers, model, count):
        self.client, self.model = client_of(servers.first.url, ALICE), model
        self.seen, self.held, self.released = set(), [], False
        model.reply = self._reply
        self.threads = [self.client.threads.create()["thread_id"] for _ in range(count)]
        self.runs = [self._start(thread, {"question": question(n)}) for n, thread in enumerate(self.threads)]
        wait_until(lambda: len(self.held) == count, 240)
        for thread in self.threads:
            wait_until(lambda thread=thread: self._state(thread)["next"] == ["cot"])

    def _start(self, thread, given):
        return self.client.runs.create(thread, "debate", input=given, context={"sandbox": "off"})["run_id"]

    # After Postgres restarts, a worker's pool can time out while it drops its dead connections.
    @retry(retry=retry_if_exception_type(InternalServerError), stop=stop_after_attempt(5), reraise=True)
    def _state(self, thread):
        return self.client.threads.get_state(thread)

    async def _reply(self, body):
        if role(body) == "cot":
            if number_in(body) in self.seen and not self.released:
                self.held.append(json.dumps(body))
                while not self.released:
                    await asyncio.sleep(0.2)
            self.seen.add(number_in(body))
        return adder(body)

    def statuses(self):
        def ending(thread, run):
            status = self.client.runs.get(thread, run)["status"]
            return time.sleep(0.5) if status in ("pending", "running") else status

        pairs = zip(self.threads, self.runs, strict=True)
        return [wait_until(lambda pair=pair: ending(*pair), 240) for pair in pairs]

    def resume_failed(self):
        for _ in range(3):
            for n, status in enumerate(self.statuses()):
                if status != "success":
                    self.runs[n] = self._start(self.threads[n], None)

    def assert_right(self):
        """Every debate has its answer, and no call was repeated but those held. Gives their number."""
        assert set(self.statuses()) == {"success"}
        answers = [self._state(thread)["values"]["answer"] for thread in self.threads]
        assert answers == [str(n + 1000) for n in range(len(self.threads))]
        calls = Counter(map(json.dumps, self.model.requests))
        repeated = {call: times for call, times in calls.items() if times > 1}
        assert set(repeated) <= set(self.held)
        assert set(repeated.values()) <= {2}
        return len(repeated)


def test_with_no_key_a_worker_refuses_to_serve():
    command = [*AEGRA, str(free_port())]
    ended = subprocess.run(
        command, env=clean_environment(**CONFIG), capture_output=True, text=True, timeout=120
    )
    assert ended.returncode != 0
    assert "Set RIPIENO_API_KEY" in ended.stderr


def test_every_route_needs_a_key(servers, model):
    shared_server.assert_keys_are_needed(servers.first.url)


def test_callers_see_only_their_own_threads(servers, model):
    shared_server.assert_threads_are_private(servers.second.url)
    assert ALICE not in servers.first.log.read_text() + servers.second.log.read_text()


def test_callers_are_held_to_the_policy(servers, model):
    shared_server.assert_policy_holds(servers.first.url)


def test_an_evaluation_runs_on_the_cluster_and_retries_what_failed(servers, model):
    Path("sums.csv").write_text(
        "question,answer\n" + "".join(f"{question(n)},{n + 1000}\n" for n in range(1, 5))
    )
    command = ["eval", "-s", "cot", "-s", "meta", "--out", "out", "--server", servers.first.url]

    def evaluate(*options, key=ALICE):
        return CliRunner().invoke(ripieno, [*command, *options], env={"RIPIENO_API_KEY": key})

    refused = evaluate("sums.csv", key="wrong")
    assert (refused.exit_code, "RIPIENO_API_KEY" in refused.stderr, model.requests) == (2, True, [])
    checked = evaluate("game-of-24", "--generate", "1", "--with-check")
    assert (checked.exit_code, "Drop --with-check" in checked.stderr, model.requests) == (2, True, [])
    model.reply = lambda body: error(400, "Out of order.") if number_in(body) == 3 else adder(body)
    failed = evaluate("sums.csv")
    assert (failed.exit_code, "Out of order." in failed.stderr) == (3, True)
    model.reply = adder
    assert evaluate("sums.csv").exit_code == 0

    samples = [json.loads(line) for line in Path("out/samples.jsonl").read_text().splitlines()]
    assert [sample["correct"] for sample in samples] == [True] * 8
    assert sum(sample["usage"]["calls"] for sample in samples) == len(model.requests) - 2
    assert sum(step["kind"] == "program" for sample in samples for step in sample["steps"]) == 4


@pytest.mark.parametrize("name", ["redis", "postgres"])
def test_no_run_is_lost_when_a_store_restarts(servers, model, name):
    debates, store = HeldDebates(servers, model, 10), getattr(servers, name)
    store.stop()
    debates.released = True
    time.sleep(5)
    store.start()
    back = time.monotonic()
    print(f"{name}: {Counter(debates.statuses())} {time.monotonic() - back:.0f} s after it was back")
    debates.resume_failed()
    print(f"{debates.assert_right()} calls repeated")


def test_a_batch_of_files_under_a_schema_outlasts_a_worker(servers, model):
    count, released = 40, []
    Path("sums").mkdir()
    for n in range(count):
        Path(f"sums/{n:02}.txt").write_text(f"{question(n)} It is {n + 1000}.")
    Path("sums/damaged.pdf").write_bytes(b"%PDF-1.7 and no more")
    Path("sum.json").write_text(json.dumps({"type": "object", "properties": {"sum": {"type": "integer"}}}))

    async def reply(body):
        while role(body) == "cot" and not released:
            await asyncio.sleep(0.2)
        return json.dumps({"sum": number_in(body) + 1000})

    model.reply = reply
    command = ["batch", "sums", "--template", "Read it.", "--schema", "sum.json", "--out", "sums.jsonl"]
    command += ["-j", str(count), "--server", servers.first.url]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(CliRunner().invoke, ripieno, command, env={"RIPIENO_API_KEY": ALICE})
        try:
            wait_until(lambda: running.done() or len(model.requests) >= 2 * count, 240)
            servers.second.stop()
        finally:
            released.append(True)
        ended = running.result()
    servers.second.start()
    assert ended.stdout.split() == ["agreed", str(count), "failed", "1"], ended.stderr
    rows = [json.loads(line) for line in Path("sums.jsonl").read_text().splitlines()]
    assert [row["sum"] for row in rows] == [*range(1000, 1000 + count), None]
    # Each worker takes at most 30 runs, and only the calls in flight on the killed one are made again.
    assert count - 30 <= len(model.requests) - 2 * count <= 2 * 30


def test_a_batch_plans_once_on_the_cluster(servers, model):
    Path("sums.csv").write_text("n\n1\n2\n3\n2\n")
    model.reply = lambda body: "problem" if role(body) == "plan" else adder(body)
    command = ["batch", "sums.csv", "--template", question("{n}"), "--out", "out.jsonl"]
    ended = CliRunner().invoke(
        ripieno, [*command, "--server", servers.first.url], env={"RIPIENO_API_KEY": ALICE}
    )
    assert ended.stdout.split() == ["agreed", "4"], ended.stderr
    assert Counter(map(role, model.requests)) == {"plan": 1, "cot": 3, "program": 3}
    assert "7 calls" in ended.stderr


def test_when_a_worker_is_killed_the_other_finishes_its_runs(servers, model):
    debates = HeldDebates(servers, model, 50)
    servers.second.stop()
    killed, debates.released = time.monotonic(), True
    repeated = debates.assert_right()
    print(
        f"{repeated} of {len(model.requests)} calls were repeats; done in {time.monotonic() - killed:.0f} s"
    )
    assert 20 <= repeated <= 30
