"""How many recorded summaries the lookup of figures doubts, by what people found wrong with them.

    python -m benchmarks.lookups fit     # under other constants, on one half of the sources
    python -m benchmarks.lookups         # on the other half

The summaries were written with no way to mark a figure as worked out, and get no second draft.
"""

import gzip
import json
import sys
from pathlib import Path
from typing import Any

from ripieno.answers.evidence import grounds

SUMMARIES = Path(__file__).parents[2] / "shared" / "data" / "recordings" / "summaries.jsonl.gz"


def half(fitting: bool) -> list[dict[str, Any]]:
    """Every other source with all its summaries, so that no text is in both halves."""
    with gzip.open(SUMMARIES, "rt") as lines:
        rows, places = list(map(json.loads, lines)), {}
    return [row for row in rows if (places.setdefault(row["source"], len(places)) % 2 == 0) == fitting]


def is_doubted(row: dict[str, Any]) -> bool:
    source = grounds.Grounds({"source.txt": {"kind": "text", "text": row["source"]}})
    return any(source.unfounded_in(row["summary"]))


def describe(rows: list[dict[str, Any]]) -> str:
    kinds = {
        "unfaithful": [row for row in rows if any(span["label"] == "unwanted" for span in row["spans"])],
        "clean": [row for row in rows if not row["spans"]],
        "with no unwanted span": [
            row for row in rows if all(one["label"] != "unwanted" for one in row["spans"])
        ],
    }
    counts = ((name, sum(map(is_doubted, some)), len(some)) for name, some in kinds.items())
    return "; ".join(f"{name} {count} of {total} ({count / total:.1%})" for name, count, total in counts)


if __name__ == "__main__":
    if sys.argv[1:] == ["fit"]:
        for grounds.SHARED_WORDING in (0, 0.2, 0.3, 0.4, 0.5, 0.6):
            print(f"shared wording {grounds.SHARED_WORDING}: {describe(half(fitting=True))}")
    else:
        print(describe(half(fitting=False)))
