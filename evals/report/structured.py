"""The report's figures for answers that have fields, or are one of some choices."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ...answers.evidence.wording import listed
from .outcomes import Accuracy, Entrant, FieldMark, Section

MOST_PAIRS = 20
MOST_PAIRS_NAMED = 3
MOST_IN_A_MATRIX = 12


@dataclass(frozen=True)
class FieldResult:
    accuracy: Accuracy
    disputed: int
    caught: int
    """The wrong values that were disputed."""

    @classmethod
    def of(cls, marks: list[FieldMark]) -> "FieldResult":
        disputed = [mark for mark in marks if mark.disputed]
        caught = sum(not mark.correct for mark in disputed)
        return cls(Accuracy.of([mark.correct for mark in marks]), len(disputed), caught)


def by_field(section: Section) -> dict[str, list[tuple[str, FieldResult]]]:
    """For each strategy whose answers have fields: each field, and then all together."""
    return {entrant.label: fields for entrant in section.ranking if (fields := _fields(entrant))}


def _fields(entrant: Entrant) -> list[tuple[str, FieldResult]]:
    marks: dict[str, list[FieldMark]] = {}
    for outcome in entrant.outcomes.values():
        for mark in outcome.fields:
            marks.setdefault(mark.name, []).append(mark)
    together = [("All fields", [mark for each in marks.values() for mark in each])] if marks else []
    return [(name, FieldResult.of(each)) for name, each in (*marks.items(), *together)]


@dataclass(frozen=True)
class Confusion:
    counts: Counter[tuple[str, str | None]]
    """By the right choice and the given one, which is None where there was no answer."""

    @property
    def expected(self) -> list[str]:
        return sorted({expected for expected, _ in self.counts})

    @cached_property
    def given(self) -> list[str | None]:
        """The expected ones first, so that the right answers lie on a diagonal."""
        others = {given for _, given in self.counts}.difference(self.expected)
        return [*self.expected, *sorted(others, key=lambda given: (given is None, given))]

    @property
    def fits_a_matrix(self) -> bool:
        return len(self.given) <= MOST_IN_A_MATRIX

    @property
    def mistakes(self) -> list[tuple[str, str | None, int]]:
        """The commonest first."""
        wrong = [(*pair, count) for pair, count in self.counts.items() if pair[0] != pair[1]]
        return sorted(wrong, key=lambda one: (-one[2], one[0], one[1] or ""))[:MOST_PAIRS]

    @property
    def wrong(self) -> int:
        return sum(count for (expected, given), count in self.counts.items() if expected != given)

    @property
    def unlisted(self) -> int:
        """The wrong answers that `mistakes` has no room for."""
        return self.wrong - sum(count for _, _, count in self.mistakes)

    def accuracy(self, label: str) -> Accuracy:
        total = sum(count for (expected, _), count in self.counts.items() if expected == label)
        return Accuracy(self.counts[label, label], total)

    @property
    def summary(self) -> str:
        """Names the two labels that were most often taken for each other, in either direction."""
        pairs: Counter[tuple[str, ...]] = Counter()
        for (expected, given), count in self.counts.items():
            if given is not None and given != expected:
                pairs[tuple(sorted((expected, given)))] += count
        if not pairs:
            return "No label was taken for another."
        most = max(pairs.values())
        names = [listed(pair) for pair in sorted(pairs) if pairs[pair] == most]
        share = f"{most:,} of {self.wrong:,} mistake{'s' * (self.wrong != 1)}"
        if len(names) == 1:
            return f"The most confused pair is {names[0]}, with {share}."
        if len(names) <= MOST_PAIRS_NAMED:
            return f"The most confused pairs are {'; '.join(names)}. Each has {share}."
        return f"No pair stands out: {len(names):,} pairs each have {share}."


def confusions(section: Section) -> dict[str, Confusion]:
    """For each strategy that answered with choices."""
    return {
        entrant.label: Confusion(counts)
        for entrant in section.ranking
        if (counts := Counter(outcome.choice for outcome in entrant.outcomes.values() if outcome.choice))
    }
