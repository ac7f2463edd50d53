"""A review of 100,000 rows, in Python and through its page: opening it, and the row after a correction."""

import asyncio
import random
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx

import ripieno
from ripieno.runs.log import SAMPLES, read_log
from ripieno.runs.output.output import folder_of
from ripieno.runs.review_log import REVIEWS
from support.batch_folders import make_batch

from . import Figure
from .timing import RIPIENO, command, side_by_side

SMALL, LARGE = 1000, 100_000
CORRECTIONS = 60
LABELS = [f"topic {number}" for number in range(12)]
WORDS = [f"{start}{end}" for start in map(chr, range(97, 123)) for end in range(100, 300)]
READ_LOG = "import sys, pathlib, ripieno.runs.log as log; all(log.read_log(pathlib.Path(sys.argv[1])))"

Step = Callable[[], object]
"""Gives the row on show a verdict, and gets the next one."""


def measure() -> list[Figure]:
    with TemporaryDirectory() as folder:
        small, large = (
            make_batch(Path(folder, f"{count}.csv"), _rows(count), choices=LABELS) for count in (SMALL, LARGE)
        )
        log = folder_of(large) / SAMPLES
        read, opened, read_anew, served = asyncio.run(
            side_by_side(
                partial(asyncio.to_thread, lambda: all(read_log(log))),
                partial(asyncio.to_thread, lambda: ripieno.review(large).next()),
                partial(command, sys.executable, "-c", READ_LOG, log),
                partial(asyncio.to_thread, _first_row_of_page, large),
                repeats=3,
            )
        )
        opening = f"{LARGE:,} rows, up to the first row, against reading the batch's log"
        stepping = f"the row after a correction with {LARGE:,} rows, against {SMALL:,}"
        return [
            (f"`ripieno.review` of {opening}", opened / read, "at most 2"),
            ("the same for `ripieno review`, each as a new process", served / read_anew, "at most 2"),
            ("a review's peak memory, against the size of that log", _memory(large) / log.stat().st_size, ""),
            (f"`ripieno.review`: {stepping}", _step_ratio(_in_python, small, large), "at most 2"),
            ("the same through the page's server", _step_ratio(_in_page, small, large), "at most 2"),
        ]


def _rows(count: int) -> Iterator[dict[str, Any]]:
    """Tickets of 50 words, each with two attempts' transcripts, and two more if they differ."""
    chance = random.Random(0)
    for _ in range(count):
        answer, *rivals = chance.sample(LABELS, 2 if chance.random() < 0.1 else 1)
        attempts = [
            {"kind": "agent", "speaker": "cot", "round": 1, "seat": seat, "method": "cot", "answer": one}
            | {"model": "openai:mock", "whole": True, "text": " ".join(chance.choices(WORDS, k=150))}
            for seat, one in enumerate([answer, *rivals] * 2)
        ]
        plan = {"kind": "plan", "speaker": "Plan", "round": 0, "text": "The form exact was asked for."}
        verdict = {"kind": "verdict", "speaker": "Judge", "round": 1, "text": "It leads.", "answer": answer}
        yield {
            "text": " ".join(chance.choices(WORDS, k=50)),
            "answer": answer,
            "rivals": rivals,
            "confidence": round(chance.uniform(0.3, 0.6) if rivals else chance.uniform(0.7, 1), 2),
            "doubts": [
                {"kind": "rival", "about": "", "text": f"Another attempt gave {one}."} for one in rivals
            ],
            "remarks": [],
            "steps": [plan, *attempts, verdict],
        }


def _memory(output: Path) -> int:
    tracemalloc.start()
    ripieno.review(output).next()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _step_ratio(reader: Callable[[Path], Any], small: Path, large: Path) -> float:
    seconds: list[list[float]] = [[], []]
    with reader(small) as in_small, reader(large) as in_large:
        for _ in range(CORRECTIONS):
            for times, step in zip(seconds, (in_small, in_large), strict=True):
                started = time.perf_counter()
                step()
                times.append(time.perf_counter() - started)
    for output in (small, large):
        (folder_of(output) / REVIEWS).unlink()
    return median(seconds[1]) / median(seconds[0])


def _right_answer(row: dict[str, Any]) -> str:
    return LABELS[int(row["id"]) % len(LABELS)] if int(row["id"]) % 2 else row["answer"]


@contextmanager
def _in_python(output: Path) -> Iterator[Step]:
    with ripieno.review(output) as review:
        shown = review.next()

        def step() -> None:
            review.record(shown[0], _right_answer(dict(shown[0])))
            shown[:] = review.next()

        yield step


@contextmanager
def _in_page(output: Path) -> Iterator[Step]:
    with _page(output) as ask:
        shown = [ask("next", how="doubtful", put_off={})["row"]]

        def step() -> None:
            ask("verdict", id=shown[0]["id"], revision=shown[0]["revision"], answer=_right_answer(shown[0]))
            shown[0] = ask("next", how="doubtful", put_off={})["row"]

        yield step


def _first_row_of_page(output: Path) -> float:
    started = time.perf_counter()
    with _page(output) as ask:
        assert ask("next", how="doubtful", put_off={})["row"]
        return time.perf_counter() - started


@contextmanager
def _page(output: Path) -> Iterator[Callable[..., Any]]:
    words = [RIPIENO, "review", output, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            with httpx.Client(timeout=300, trust_env=False) as client:
                assert server.stdout
                address = server.stdout.readline().strip()
                yield lambda name, **body: client.post(address + name, json=body).raise_for_status().json()
        finally:
            server.kill()
