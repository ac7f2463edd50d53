"""The share of a table's errors that a reader finds in the first fifth of a review, on recorded answers.

    python -m benchmarks.review_order [SET ...] [--shuffles N]

The reader takes one row at a time from `Review.next`, and gives the recorded right answer. The order's
constants were chosen on the first three sets alone. The simple order is by confidence, and learns nothing.
"""

import argparse
import gzip
import json
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from ripieno.answers.evidence.confidence import Opinion, confidence
from ripieno.reviews.review import Review
from support.batch_folders import make_batch

from .lookups import SUMMARIES

Row = dict[str, Any]
# The model and the repeat that give the answer, and then those that give the second opinion.
ATTEMPTS = {
    "party": [("gpt-4", 0), ("gpt-4@reworded", 0)],
    "vaccine": [("gpt-4", 0), ("gpt-4", 1)],
    "misinfo": [("gpt-4o", 0)],
    "framing": [("gpt-4o", 0), ("gemini_pro", 0)],
    "boolq": [("o3-2025-04-16", 0)],
    "oa_mine": [("gpt-4", 0), ("gpt-4", 1)],
}


def recorded(name: str) -> Iterator[tuple[Row, str]]:
    """Each row as a batch would have logged it, with its right answer. An extracted field is a row."""
    with gzip.open(SUMMARIES.with_name("labels.jsonl.gz"), "rt") as lines:
        rows = [row for row in map(json.loads, lines) if row["set"] == name]
    for row in rows:
        answer, *others = (row["answers"][model][repeat] for model, repeat in ATTEMPTS[name])
        if answer is None:  # Finding these would take no skill.
            continue
        stated = row.get("stated", {}).get(ATTEMPTS[name][0][0])
        sure = confidence([Opinion(True, certainty=stated), *(Opinion(one == answer) for one in others)])
        rivals, right = [one for one in others if one != answer], row["gold"][0]
        logged = {"text": row.get("text", ""), "confidence": sure}
        if field := row.get("field"):
            logged |= {"field_confidence": {field: sure}, "disputed_fields": [field] * len(rivals)}
            answer, right, *rivals = (json.dumps({field: one}) for one in (answer, right, *rivals))
        yield logged | {"answer": answer, "rivals": rivals}, right


def shares_found(rows: list[tuple[Row, str]]) -> tuple[float, float]:
    """By the simple order, and by the review's."""
    wrong = [row["answer"] != right for row, right in rows]
    fifth = len(rows) // 5
    simple = sorted(range(len(rows)), key=lambda number: rows[number][0]["confidence"])[:fifth]
    has_fields = "field_confidence" in rows[0][0]
    form = {"schema": {"type": "object"}} if has_fields else {"choices": sorted({right for _, right in rows})}
    read = []
    with TemporaryDirectory() as folder:
        output = make_batch(Path(folder, "answers.csv"), (row for row, _ in rows), **form)
        with Review(output) as review:
            for _ in range(fifth):
                read.append(number := review.next()[0]["row"])
                right = rows[number][1]
                review.record(number, json.loads(right) if has_fields else right)
    by_simple, by_review = (sum(wrong[number] for number in order) / sum(wrong) for order in (simple, read))
    return by_simple, by_review


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(ATTEMPTS))
    parser.add_argument("--shuffles", type=int, default=3)
    arguments = parser.parse_args()
    means = []
    print("| Set | Rows | Errors | Simple order | Review's order | Its range |")
    for name in arguments.sets:
        rows = list(recorded(name))
        # Ties go by the rows' order, and a recording's own order may give its errors away.
        shuffles = (random.Random(seed).sample(rows, len(rows)) for seed in range(arguments.shuffles))
        simple, learned = zip(*map(shares_found, shuffles), strict=True)
        means.append((fmean(simple), fmean(learned)))
        errors = sum(row["answer"] != right for row, right in rows)
        shares = f"{fmean(simple):.1%} | {fmean(learned):.1%} | {min(learned):.0%} to {max(learned):.0%}"
        print(f"| {name} | {len(rows)} | {errors} | {shares} |", flush=True)
    print("| Mean | | | {:.1%} | {:.1%} | |".format(*map(fmean, zip(*means, strict=True))))


if __name__ == "__main__":
    main()
