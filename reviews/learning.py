"""A logistic regression that learns from verdicts how the chance of an error differs from the first guess.

Each value of a row is an example. The first guess is a fixed offset, so a few verdicts only nudge the order.
benchmarks/review_order.py measures it.
"""

import math
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from .likeness import RUNS_KEPT, SLOTS, Label, Likeness, Neighbours, Vector
from .order import Profile, Value

# What one unit of oddness adds to the first guess, in log-odds.
ODDNESS = 0.5
# A feature's size is how far its weight is expected to move the log-odds.
BASE, DOUBT, ODD, FIELD, VALUE, DETAIL, TEXT, TWIN = 1.0, 0.4, 0.1, 0.7, 1.0, 0.5, 1.2, 2.0
# A value that this many studied rows share is a label, and has weights of its own for the text.
COMMON = 5
MOST_VALUES, MOST_CHARACTERS = 40, 20_000
# Only the latest verdicts are learned from, up to so many of them and of their features.
MOST_VERDICTS, MOST_FEATURES = 1500, 300_000

# Slot 0 is the first guess. The others are hashed.
WIDTH = SLOTS + 1
_INDEX = re.compile(r"\[\d+\]")


class Example(NamedTuple):
    """A row's values, with their features end to end."""

    paths: list[str]
    lengths: list[int]
    features: Vector


class Learner:
    def __init__(
        self, studied: Sequence[str], describe: Callable[[str], Profile], confidence: Mapping[str, float]
    ) -> None:
        self.studied = len(studied)
        self._describe, self._confidence = describe, confidence
        profiles = {id: self._profile(id) for id in studied}
        self._neighbours = Neighbours(
            {id: profile.text for id, profile in profiles.items()},
            {id: list(map(_label, profile.values)) for id, profile in profiles.items()},
        )
        self._usual_doubt = float(
            np.mean([_doubt(one) for profile in profiles.values() for one in profile.values])
        )
        self._examples = {
            id: self._featured(profile, self._neighbours.own[id]) for id, profile in profiles.items()
        }

    def drop(self, id: str) -> None:
        self._examples.pop(id, None)

    def rank(self, rows: Sequence[str], verdicts: Mapping[str, Mapping[str, str]]) -> list[str]:
        """The rows by their chance of having any wrong value, the greatest first."""
        examples = list(map(self._example, rows))
        log_odds = _matrix(examples) @ self._fitted(verdicts)
        starts = np.cumsum([0, *(len(one.paths) for one in examples[:-1])])
        risks = np.add.reduceat(np.logaddexp(0, log_odds), starts)
        return [rows[int(place)] for place in np.argsort(-risks, kind="stable")]

    def _fitted(self, verdicts: Mapping[str, Mapping[str, str]]) -> np.ndarray:
        # scikit-learn has no offset. Two heavy made-up examples, which agree with a first guess of 1, hold
        # that weight at 1. They also give it both classes.
        guess = Example([""], [1], Vector(np.zeros(1, np.int32), np.ones(1, np.float32)))
        examples, wrong, features = [guess, guess], [True, False], 0
        for id in islice(reversed(list(verdicts)), MOST_VERDICTS):
            examples.append(example := self._example(id))
            wrong += _blamed(example.paths, verdicts[id])
            if (features := features + len(example.features.slots)) > MOST_FEATURES:
                break
        importance = np.ones(len(wrong))
        importance[:2] = 200 * math.e, 200

        # The fit's time goes with its width, so it gets only the slots that are in use.
        matrix = _matrix(examples)
        used = np.flatnonzero(np.bincount(matrix.indices, minlength=WIDTH))
        columns = np.zeros(WIDTH, np.int32)
        columns[used] = np.arange(len(used))
        narrow = csr_array((matrix.data, columns[matrix.indices], matrix.indptr), (len(wrong), len(used)))
        model = LogisticRegression(solver="liblinear", fit_intercept=False, random_state=0)
        weights = np.zeros(WIDTH, np.float32)
        weights[used] = model.fit(narrow, wrong, importance).coef_[0]
        return weights

    def _example(self, id: str) -> Example:
        if id not in self._examples:
            profile = self._profile(id)
            likeness = self._neighbours.likeness(id, profile.text, list(map(_label, profile.values)))
            self._examples[id] = self._featured(profile, likeness)
        return self._examples[id]

    def _profile(self, id: str) -> Profile:
        """The row's least confident values, the lowest first, which also bears any doubt of the whole row."""
        profile, of_row = self._describe(id), self._confidence[id]
        values = [
            one._replace(confidence=of_row) if one.confidence is None else one for one in profile.values
        ]
        lowest, *others = sorted(values, key=_doubt, reverse=True) or [Value("", "", (), of_row)]
        lowest = max(lowest, lowest._replace(confidence=of_row), key=_doubt)
        return Profile(profile.text[:MOST_CHARACTERS], (lowest, *others[: MOST_VALUES - 1]))

    def _featured(self, profile: Profile, likeness: Likeness) -> Example:
        (text, oddness), labels = likeness, list(map(_label, profile.values))
        # The values share the room for the text, so that a row of many fields costs little more than a label.
        kept = max(RUNS_KEPT // len(labels), 16)
        text_weights = TEXT * text.weights[:kept] / np.linalg.norm(text.weights[:kept])
        folded, text_slot = profile.text.casefold(), _slot(profile.text)

        parts: list[Vector] = []
        for one, label, odd in zip(profile.values, labels, oddness, strict=True):
            field, doubt = label[0], _doubt(one)
            shape = _shape(one, folded)
            named = {
                ("base",): BASE,
                ("doubt",): DOUBT * (doubt - self._usual_doubt),
                ("odd",): ODD * odd,
                ("field", field): FIELD,
                ("shape", *shape): DETAIL,
                ("field's shape", field, *shape): DETAIL,
                ("value", *label): VALUE,
                ("rivals", *label, *one.rivals): DETAIL,
                ("value's doubt", *label, round(2 * doubt)): DETAIL,
                ("twin", *label, text_slot): TWIN * bool(profile.text.strip()),
            }
            salt = _slot(label if self._neighbours.count(label) >= COMMON else field)
            slots = np.concatenate([[0, *map(_slot, named)], 1 + (text.slots[:kept] + salt) % SLOTS])
            weights = np.concatenate([[doubt + ODDNESS * odd, *named.values()], text_weights])
            parts.append(Vector(slots.astype(np.int32), weights.astype(np.float32)))
        features = Vector(*map(np.concatenate, zip(*parts, strict=True)))
        return Example([one.path for one in profile.values], [len(one.slots) for one in parts], features)


def _label(value: Value) -> Label:
    """The same field of every item in a list is one field."""
    return _INDEX.sub("[]", value.path), value.value


def _doubt(value: Value) -> float:
    confidence = min(max(value.confidence or 0, 0.01), 0.999)
    return math.log((1 - confidence) / confidence)


def _shape(value: Value, folded_text: str) -> tuple[bool, ...]:
    """What values that are all different can still have in common."""
    return not value.value, value.value.casefold() in folded_text, bool(value.rivals), "" in value.rivals


def _slot(name: object) -> int:
    return 1 + zlib.crc32(ascii(name).encode()) % SLOTS


def _blamed(paths: Sequence[str], corrections: Mapping[str, str]) -> list[bool]:
    """A correction of none of the values, such as an added field, falls on the least confident one."""
    wrong = [path in corrections for path in paths]
    return wrong if any(wrong) else [bool(corrections), *wrong[1:]]


def _matrix(examples: Sequence[Example]) -> csr_array:
    """A line for each value."""
    starts = np.cumsum([0, *(length for one in examples for length in one.lengths)], dtype=np.int32)
    slots, weights = map(np.concatenate, zip(*(one.features for one in examples), strict=True))
    return csr_array((weights, slots, starts), shape=(len(starts) - 1, WIDTH))
