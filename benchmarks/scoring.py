"""How fast the recorded answers are scored, and how the verdicts compare with the published ones.

python -m benchmarks.scoring
"""

import asyncio
import gzip
import json
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from ripieno.answers.replies.marks import read_answer
from ripieno.evals.tasks import find_tasks
from ripieno.state.settings import Settings

RECORDINGS = Path(__file__).resolve().parents[2] / "shared" / "data" / "recordings"
ANSWERS = RECORDINGS / "answers.jsonl.gz"

Row = dict[str, Any]


def measure() -> list[tuple[str, float, str]]:
    """Scoring includes each task's start: its imports, the dictionary and the replay of each chess game."""
    if not ANSWERS.is_file():
        return []
    start = time.process_time()
    rows = parse(ANSWERS)
    parsed = time.process_time()
    asyncio.run(verdicts(rows))
    ratio = (time.process_time() - parsed) / (parsed - start)
    return [(f"scoring {len(rows):,} recorded answers, against parsing their file", ratio, "at most 50")]


def parse(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


async def verdicts(rows: list[Row]) -> list[bool]:
    settings, correct = Settings(), []
    for row in rows:
        [task] = find_tasks(row["task"])
        problem = task.pose("", row["input"], row["target"])
        correct.append((await task.score(problem, read_answer(row["output"]), settings)).correct)
    return correct


def print_comparison() -> None:
    """Accuracy by task and method as published / ours, then the rows on which the two differ."""
    rows = parse(ANSWERS) + [
        {**row, "task": "math", "method": "cot", "paper_correct": row["source_correct"]}
        for row in parse(RECORDINGS / "math-cot.jsonl.gz")
    ]
    pairs: dict[str, dict[str, list[tuple[bool, bool]]]] = defaultdict(lambda: defaultdict(list))
    for row, ours in zip(rows, asyncio.run(verdicts(rows)), strict=True):
        task = "mgsm" if row["task"].startswith("mgsm") else row["task"]
        pairs[task][row["method"]].append((row["paper_correct"], ours))
    methods = list(dict.fromkeys(row["method"] for row in rows))
    print("| Task |", " | ".join(methods), "| Only ours right | Only theirs right |")
    print("|---" * (len(methods) + 3) + "|")
    for task, by_method in pairs.items():
        every = [pair for found in by_method.values() for pair in found]
        cells = [_accuracies(by_method.get(method, [])) for method in methods]
        print(
            "|",
            task,
            "|",
            " | ".join(cells),
            "|",
            every.count((False, True)),
            "|",
            every.count((True, False)),
            "|",
        )


def _accuracies(pairs: list[tuple[bool, bool]]) -> str:
    return " / ".join(f"{100 * sum(side) / len(side):.1f}" for side in zip(*pairs, strict=True))


if __name__ == "__main__":
    if not ANSWERS.is_file():
        raise SystemExit(f"There are no recordings in {RECORDINGS}.")
    for what, ratio, target in measure():
        print(f"{what}: {ratio:.1f} times ({target})\n")
    print_comparison()
