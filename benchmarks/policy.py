"""Replays recorded answers of capable models through `auto`.

    python -m benchmarks.policy fit      # the pure policy under other constants, on one half of the problems
    python -m benchmarks.policy          # the real graph and sandbox, on the other half

The conductor has no recording, so it gives no answer and the leading candidate stands. Nor has the
comparer, so answers that code is unsure of count as different.
"""

import asyncio
import gzip
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any, NamedTuple

from ripieno import aask
from ripieno.answers.evidence.record import Evidence, gather
from ripieno.answers.evidence.trust import status
from ripieno.answers.forms.table import FORMS
from ripieno.methods import policy
from support.scripted import final, program, scripted

SAMPLES = Path(__file__).parents[2] / "shared" / "data" / "recordings" / "samples.jsonl.gz"
RUNS_PER_SET = 3000
"""Small sets are shuffled and replayed several times, to come near this."""
CASCADES = {
    "finance": ("gpt-4o-2024-11-20", "o1-2024-12-17"),
    "mot": ("gpt-3.5-turbo", "gpt-4"),
}

Row = dict[str, Any]


class Outcome(NamedTuple):
    right: bool
    status: str
    attempts: int
    escalated: bool


def recordings(fitting: bool | None) -> dict[str, list[Row]]:
    """The problems of each set, in the half for fitting, the other half, or with None both."""
    sets, places = defaultdict(list), defaultdict(dict)
    with gzip.open(SAMPLES, "rt") as lines:
        for row in map(json.loads, lines):
            # Every other problem of each task, so that the halves hold the tasks alike.
            of_task = places[row["set"], row["task"]]
            if fitting in (None, of_task.setdefault(row["id"], len(of_task)) % 2 == 0):
                sets[f"{row['set']} {_part(row)}".strip()].append(row)
    return dict(sorted(sets.items()))


def _part(row: Row) -> str:
    if row["set"] in ("boinf", "zeroeval"):
        return re.sub(r"20\d\d", "", row["task"])
    return "" if row["set"] == "finance" else row["model"]


def shuffled(rows: list[Row], runs: int = RUNS_PER_SET) -> Iterator[Row]:
    random = Random(0)
    varied = len(rows[0]["prose"]) > 1
    for row in rows * (max(runs // len(rows), 1) if varied else 1):
        yield row | {kind: random.sample(row[kind], len(row[kind])) for kind in ("prose", "programs")}


def counted(answers: list[tuple[str, str | None]]) -> Evidence:
    """The evidence in pairs of a method and its answer."""
    steps: list[Any] = []
    for seat, (method, answer) in enumerate(answers):
        attempt = {"kind": "agent", "round": 1, "seat": seat, "method": method, "whole": False}
        if method == "program":
            result = {"kind": "program", "answer": answer, "computed": True, "opinion": f"program {seat}"}
            steps += [attempt, attempt | result]
        else:
            steps.append(attempt | {"answer": answer, "opinion": method})
    return replace(gather(steps, FORMS["exact"]), unsure=[])


def vote(row: Row, size: int) -> bool:
    candidates = counted([("cot", answer) for answer in row["prose"][:size]]).candidates
    return bool(candidates) and candidates[0].answer in row["right"]


def through_policy(row: Row, stronger: Row | None = None) -> Outcome:
    in_turn = [("cot", iter(row["prose"])), ("program", iter(row["programs"]))]
    answers: list[tuple[str, str | None]] = []
    escalated = False
    while True:
        evidence = counted(answers)
        match policy.decide(evidence, policy.Progress(100, escalated, stronger is not None)):
            case policy.Sample(count):
                for _ in range(count):
                    method, recorded = in_turn[len(answers) % 2]
                    answers.append((method, next(recorded, None)))
            case policy.Consult() if stronger and stronger["programs"][0]:
                return Outcome(stronger["programs"][0] in stronger["right"], "disputed", len(answers), True)
            case policy.Consult():
                escalated = True
            case policy.Conclude(answer):
                return Outcome(answer in row["right"], status(answer, evidence), len(answers), escalated)
            case _:
                return Outcome(False, "unanswered", len(answers), escalated)


async def through_graph(row: Row, stronger: Row | None = None) -> Outcome:
    prose, programs = list(row["prose"]), list(row["programs"])

    def reason(_: object) -> str:
        return final(answer) if prose and (answer := prose.pop(0)) is not None else ""

    def compute(_: object) -> str:
        answer = programs.pop(0) if programs else None
        return program("1 / 0" if answer is None else f"ans = {answer[::-1]!r}[::-1]")

    ruling = stronger and stronger["programs"][0]
    result = await aask(
        "A recorded problem.",
        form="exact",
        model=scripted(cot=reason, program=compute, conductor="No recording.", comparer="No recording."),
        judge_model=stronger and scripted(final(ruling) if ruling else "No recording."),
        agents=None if programs else ["cot"],
    )
    right = result["answer"] in row["right"] + (stronger["right"] if stronger else [])
    attempts = len(row["prose"]) + len(row["programs"]) - len(prose) - len(programs)
    return Outcome(right, result["status"], attempts, any(s["kind"] == "conductor" for s in result["steps"]))


def cascade(name: str, fitting: bool | None, runs: int) -> list[tuple[Row, Row]]:
    rows = [row for rows in recordings(fitting).values() for row in rows if row["set"] == name]
    weak, strong = (
        {(r["task"], r["id"]): r for r in rows if r["model"] == model} for model in CASCADES[name]
    )
    shared = [key for key in weak if key in strong]
    return list(zip(*(shuffled([side[key] for key in shared], runs) for side in (weak, strong)), strict=True))


def percent(marks: list[bool]) -> str:
    return f"{100 * mean(marks):.1f}" if marks else "-"


def describe(outcomes: list[Outcome]) -> str:
    by_status = (
        f"{status} {percent([one.status == status for one in outcomes])}% of runs, {percent(marks)} right"
        for status in ("agreed", "answered", "disputed")
        if (marks := [one.right for one in outcomes if one.status == status])
    )
    return (
        f"{percent([one.right for one in outcomes])} "
        f"at {mean(one.attempts for one in outcomes):.2f} attempts, "
        f"{percent([one.escalated for one in outcomes])}% escalated; {'; '.join(by_status)}"
    )


def fit() -> None:
    for name, rows in recordings(fitting=True).items():
        if name.startswith("mot"):
            runs = list(shuffled(rows))
            print(f"{name}: a vote of five {percent([vote(row, 5) for row in runs])}")
            for policy.LEAD, policy.MOST_ATTEMPTS in product((1, 2, 3), (4, 6, 8, 10, 12)):
                outcomes = [through_policy(row) for row in runs]
                print(f"  lead {policy.LEAD}, at most {policy.MOST_ATTEMPTS}: {describe(outcomes)}")
    policy.LEAD, pairs = 2, cascade("mot", True, RUNS_PER_SET)
    for policy.ATTEMPTS_BEFORE_THE_JUDGE_MODEL in (2, 4, 6, 10):
        outcomes = [through_policy(*pair) for pair in pairs]
        print(f"cascade after {policy.ATTEMPTS_BEFORE_THE_JUDGE_MODEL}: {describe(outcomes)}")


async def report(only: list[str]) -> None:
    slots = asyncio.Semaphore(8)

    async def replay(row: Row, stronger: Row | None = None) -> Outcome:
        async with slots:
            return await through_graph(row, stronger)

    for name, rows in recordings(fitting=False).items():
        if not only or name.split()[0] in only:
            runs = list(shuffled(rows, RUNS_PER_SET if name.startswith("mot") else 0))
            one, five = (percent([vote(row, size) for row in runs]) for size in (1, 5))
            outcomes = await asyncio.gather(*map(replay, runs))
            print(f"{name}, {len(rows)} problems: one call {one}, a vote {five}, auto {describe(outcomes)}")
    for name in CASCADES:
        if not only or name in only:
            # Nothing was fitted on finance, so all of it is used.
            pairs = cascade(name, False if name == "mot" else None, 1000)
            alone = [
                percent([pair[side]["programs"][0] in pair[side]["right"] for pair in pairs])
                for side in (0, 1)
            ]
            outcomes = await asyncio.gather(*(replay(*pair) for pair in pairs))
            print(f"{name} cascade: one program of each model {alone}, auto {describe(outcomes)}")


if __name__ == "__main__":
    fit() if sys.argv[1:] == ["fit"] else asyncio.run(report(sys.argv[1:]))
