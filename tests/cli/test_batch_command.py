import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from ripieno.cli.main import ripieno
from support.openai_mock import OpenAIMock, error

PROGRAM = "from ripieno.cli.main import main; main()"
WORKERS = 8
BATCH = ["batch", "in.csv", "--out", "out.csv", "-s", "standard", "-m", "openai:gpt-4o-mini", f"-j{WORKERS}"]


def write_questions(count):
    Path("in.csv").write_text("id,question\n" + "".join(f"{n},Negate item {n}.\n" for n in range(count)))


def negate(body):
    number = re.search(r"item (\d+)", str(body["messages"]))[1]
    return f"\\boxed{{{-int(number)}}}"


def answered():
    with Path("out.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def stop_after(command, model, requests, signal_name):
    with subprocess.Popen(command, env=os.environ | model.env) as process:
        while len(model.requests) < requests and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, signal_name))
    assert process.returncode == {"SIGKILL": -9, "SIGINT": 130}[signal_name]


def test_a_batch_ends_with_counts_by_status_and_a_failed_row_stops_nothing():
    write_questions(4)
    with OpenAIMock(lambda body: error(400) if "item 1" in str(body) else negate(body)) as model:
        first = CliRunner(env=model.env).invoke(ripieno, BATCH, catch_exceptions=False)
        assert (first.exit_code, first.stdout.split()) == (3, ["answered", "3", "failed", "1"])
        assert "in.csv, line 3" in first.stderr
        model.reply = negate
        second = CliRunner(env=model.env).invoke(ripieno, BATCH, catch_exceptions=False)
    assert (second.exit_code, second.stdout.split(), len(model.requests)) == (0, ["answered", "4"], 5)
    assert "projected" in second.stderr
    row = answered()[1]
    assert float(row.pop("cost")) > 0
    del row["confidence"]
    assert list(row.values()) == ["1", "Negate item 1.", "-1", "answered", "1", "15", "", ""]


def test_rows_refused_for_their_content_never_stop_a_batch():
    write_questions(30)
    with OpenAIMock(
        lambda body: (
            negate(body) if "item 29" in str(body) else error(400, "Filtered.", code="content_filter")
        )
    ) as model:
        assert CliRunner(env=model.env).invoke(ripieno, BATCH).stdout.split() == [
            "answered",
            "1",
            "failed",
            "29",
        ]
    assert "Filtered." in answered()[0]["error"]


def test_a_row_brings_its_image():
    Image.new("RGB", (8, 8)).save("dot.png")
    Path("in.csv").write_text("question,image\nNegate item 1.,dot.png\n")
    with OpenAIMock(negate) as model:
        assert CliRunner(env=model.env).invoke(ripieno, BATCH).exit_code == 0
    assert "data:image/" in str(model.requests[0])


def test_a_wrong_timeout_is_wrong_input():
    write_questions(1)
    with OpenAIMock(negate) as model:
        result = CliRunner(env=model.env | {"RIPIENO_CALL_TIMEOUT": "10s"}).invoke(ripieno, BATCH)
    assert (result.exit_code, model.requests) == (2, [])


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize(
    ("count", "signals"),
    [
        (200, ["SIGKILL"]),
        pytest.param(200, ["SIGINT"], marks=pytest.mark.slow),
    ],
)
def test_a_batch_that_is_stopped_repeats_only_the_rows_in_flight(count, signals):
    write_questions(count)
    command = [sys.executable, "-c", PROGRAM, *BATCH]
    with OpenAIMock(negate) as model:
        for turn, name in enumerate(signals, 1):
            stop_after(command, model, count * turn // (len(signals) + 1), name)
        assert CliRunner(env=model.env).invoke(ripieno, BATCH, catch_exceptions=False).exit_code == 0
    assert [(row["id"], row["answer"]) for row in answered()] == [(str(n), str(-n)) for n in range(count)]
    assert len(Path("out.csv.ripieno/samples.jsonl").read_text().splitlines()) == count
    assert len(model.requests) <= count + WORKERS * len(signals)


@pytest.mark.slow
@pytest.mark.timeout(2400)
@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_ten_thousand_rows_with_a_schema_are_each_there_once_after_kills():
    count, kills = 10_000, 3
    Path("in.csv").write_text("Item No\n" + "".join(f"{n}\n" for n in range(count)))
    sign = {"type": "object", "properties": {"negated": {"type": "integer"}}}
    Path("schema.json").write_text(json.dumps({"properties": {"name": {"type": "string"}, "sign": sign}}))
    batch = [*BATCH, "--template", "Negate item {item no}.", "--schema", "schema.json"]

    def extract(body):
        number = int(re.search(r"item (\d+)", str(body["messages"]))[1])
        return json.dumps({"name": f"n{number}", "sign": {"negated": -number}})

    with OpenAIMock(extract) as model:
        for turn in range(1, kills + 1):
            stop_after([sys.executable, "-c", PROGRAM, *batch], model, count * turn // (kills + 1), "SIGKILL")
        assert CliRunner(env=model.env).invoke(ripieno, batch, catch_exceptions=False).exit_code == 0
    rows = [(row["Item No"], row["name"], row["sign.negated"]) for row in answered()]
    assert rows == [(str(n), f"n{n}", str(-n)) for n in range(count)]
    assert len(Path("out.csv.ripieno/samples.jsonl").read_text().splitlines()) == count
    assert len(model.requests) <= count + WORKERS * kills
