"""Batches and `eval`, against a script that makes the same calls with the bare client."""

import asyncio
import csv
import sys
from functools import partial
from pathlib import Path

from . import Figure
from .model import ANSWER
from .timing import RIPIENO, command, loopback_model, side_by_side

ROWS = 5000
AT_ONCE = 64
SCRIPT = f"""
import asyncio, csv, sys
from openai import AsyncOpenAI

async def call(*texts):
    messages = [{{"role": "user", "content": text}} for text in texts]
    return (await client.chat.completions.create(model="mock", messages=messages)).choices[0].message.content

async def work():
    for row in rows:
        if sys.argv[1] == "auto":
            await call("You sort requests", row["question"])
            replies = await asyncio.gather(call(row["question"]), call(row["question"]))
        else:
            replies = [await call(row["question"])]
        answers.writerow([row["question"], replies[0]])

async def main():
    await asyncio.gather(*(work() for _ in range({AT_ONCE})))

client, rows = AsyncOpenAI(), csv.DictReader(open("questions.csv"))
with open("bare.csv", "w") as file:
    answers = csv.writer(file)
    asyncio.run(main())
"""
IN_PYTHON = f"""
import csv, ripieno

rows = ripieno.batch(list(csv.DictReader(open("questions.csv"))), jobs={AT_ONCE}, progress=False)
assert [row["answer"] for row in rows] == ["{ANSWER}"] * {ROWS}
"""


def measure() -> list[Figure]:
    with loopback_model(delay=0.5):
        rows = (f"What is {n} times six less {6 * n - 42}?,{ANSWER}\n" for n in range(ROWS))
        Path("questions.csv").write_text("".join(["question,target\n", *rows]))
        return asyncio.run(_measure())


async def _measure() -> list[Figure]:
    bare = partial(command, sys.executable, "-c", SCRIPT)
    one_bare, one, evaluated, auto_bare, auto, in_python = await side_by_side(
        partial(bare, "cot"),
        partial(_batch, "cot"),
        partial(command, RIPIENO, "eval", "questions.csv", "-s", "cot", "-j", AT_ONCE, "--out", "results"),
        partial(bare, "auto"),
        partial(_batch, "auto"),
        partial(command, sys.executable, "-c", IN_PYTHON),
        repeats=1,
        warm_up=False,
    )
    what = f"`batch` of {ROWS:,} rows, {AT_ONCE} at once, one call each, against a loop on the bare client"
    return [
        (what, one / one_bare, "at most 1.1"),
        ("the same as `eval`, with its scoring and report", evaluated / one_bare, ""),
        (
            "`batch` with `auto`: a plan, two attempts and a program for each row",
            auto / auto_bare,
            "at most 1.25",
        ),
        ("the same with `ripieno.batch`", in_python / auto_bare, ""),
    ]


async def _batch(strategy: str) -> None:
    await command(
        RIPIENO, "batch", "questions.csv", "-s", strategy, "-j", AT_ONCE, "--out", f"{strategy}.csv"
    )
    rows = csv.DictReader(
        (await asyncio.to_thread(Path(f"{strategy}.csv").read_text, "utf-8-sig")).splitlines()
    )
    assert [row["answer"] for row in rows] == [ANSWER] * ROWS
