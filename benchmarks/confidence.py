"""How well `confidence` puts recorded wrong answers below right ones.

    python -m benchmarks.confidence fit    # fits its constants on three sets of labels, and tries `samples`
    python -m benchmarks.confidence        # on the three other sets, and on `samples-second-half`

As in `auto`, recorded answers are drawn until one leads by two. No recording has doubts or a check, and only
a held-out set has token probabilities, so the constants for those are not fitted.
"""

import gzip
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from math import log, log1p
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from ripieno.answers.evidence.confidence import STATED, Opinion, confidence
from ripieno.answers.evidence.rating import rate

from .policy import SAMPLES, counted, shuffled

FITTED = {"party": ["gpt-4"], "vaccine": ["gpt-4"], "misinfo": ["gpt-4o"]}
HELD_OUT = [
    ("framing", ["gpt-4o", "gemini_pro", "gemini_flash", "llama-31"]),
    ("oa_mine", ["gpt-4"]),
    ("boolq", ["gpt-4o"]),
    ("boolq", ["o3-2025-04-16"]),
    ("boolq", ["gpt-4o", "claude-sonnet-4-20250514", "gemini-2.5-pro", "deepseek-v3"]),
]
MOST_ATTEMPTS = 10

Row = dict[str, Any]


class Replayed(NamedTuple):
    is_right: bool
    is_disputed: bool
    confidence: float | None


def recordings(name: str) -> dict[str, list[Row]]:
    sets = defaultdict(list)
    with gzip.open(SAMPLES.with_name(f"{name}.jsonl.gz"), "rt") as lines:
        for row in map(json.loads, lines):
            sets[row["set"]].append(row)
    return sets


def draws(row: Row, models: list[str]) -> Iterator[tuple[bool, list[Opinion]]]:
    """After each recorded answer, whether the leading one is right, and the opinions of it."""
    given = [(model, answer) for model in models for answer in row["answers"][model]]
    for count in range(1, len(given) + 1):
        ((leading, _),) = Counter(answer for _, answer in given[:count]).most_common(1)
        figures = [row.get(kind, {}) for kind in ("stated", "token_prob")]
        opinions = [
            Opinion(one == leading, 1, *(of.get(model) for of in figures)) for model, one in given[:count]
        ]
        yield leading in row["gold"] or (leading is None and not row["gold"]), opinions


def replay_label(row: Row, models: list[str]) -> Replayed:
    drawn = list(draws(row, models))
    settled = (one for one in drawn if sum(1 if opinion.agrees else -1 for opinion in one[1]) >= 2)
    is_right, opinions = next(settled, drawn[-1])
    return Replayed(is_right, not all(one.agrees for one in opinions), confidence(opinions))


def replay_sample(row: Row) -> Replayed:
    pairs = zip_longest(row["prose"], row["programs"])
    given = [
        (method, one) for pair in pairs for method, one in zip(("cot", "program"), pair, strict=True) if one
    ]
    count = 2
    while True:
        evidence = counted(given[:count])
        votes = [*(one.votes for one in evidence.candidates), 0, 0]
        if votes[0] - votes[1] >= 2 or count >= min(len(given), MOST_ATTEMPTS):
            break
        count += 1
    answer = evidence.candidates[0].answer if evidence.candidates else None
    return Replayed(answer in row["right"], votes[1] > 0, rate(answer, evidence, []).whole)


def report(name: str, replayed: list[Replayed]) -> None:
    """Ties count as if they were read in a random order."""
    rated = [one for one in replayed if one.confidence is not None]
    wrong, cells = np.array([not one.is_right for one in rated]), []
    for doubt in ([float(one.is_disputed) for one in rated], [-(one.confidence or 0) for one in rated]):
        levels = np.unique(doubt)[::-1]
        read, found = (
            np.cumsum([0, *(of[doubt == level].sum() for level in levels)]) for of in (wrong | True, wrong)
        )
        in_a_fifth = np.interp(len(rated) / 5, read, found) / wrong.sum()
        cells += [f"{roc_auc_score(wrong, doubt):.2f}", f"{in_a_fifth:.0%}"]
    print(f"| {name} | {len(rated):,} | {wrong.mean():.0%} | {' | '.join(cells)} |", flush=True)


def fit(labels: dict[str, list[Row]]) -> None:
    """Each set counts the same. It has an intercept of its own, since some tasks are harder than others."""
    facts, rights, weights = [], [], []
    for name, models in FITTED.items():
        cases = [case for row in labels[name] for case in draws(row, models)]
        for is_right, opinions in cases:
            backers = [one for one in opinions if one.agrees]
            stated = STATED._replace(weight=1).worth([one.certainty for one in backers])
            in_set = [name == other for other in FITTED]
            facts.append([log(len(backers)), -log1p(len(opinions) - len(backers)), stated, *in_set])
            rights.append(is_right)
            weights.append(1000 / len(cases))
    model = LogisticRegression(C=100, fit_intercept=False).fit(facts, rights, sample_weight=weights)
    agreement, dissent, stated, *intercepts = model.coef_[0]
    print(
        f"ONE_VOTE {np.mean(intercepts):.2f}, AGREEMENT {agreement:.2f}, "
        f"DISSENT {dissent:.2f}, STATED {stated:.2f}"
    )


if __name__ == "__main__":
    labels, is_fitting = recordings("labels"), sys.argv[1:] == ["fit"]
    if is_fitting:
        fit(labels)
    print(
        "| Set | Rows | Wrong | Status: AUROC | errors in a fifth | Confidence: AUROC | errors in a fifth |"
    )
    for name, models in FITTED.items() if is_fitting else HELD_OUT:
        report(f"{name}, {' + '.join(models)}", [replay_label(row, models) for row in labels[name]])
    for name, rows in recordings("samples" if is_fitting else "samples-second-half").items():
        report(name, [replay_sample(row) for row in shuffled(rows, runs=1)])
