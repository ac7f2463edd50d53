"""What a section's comparisons show, in the words that the terminal and the page both use."""

from collections.abc import Iterator
from math import ceil, isclose
from typing import NamedTuple

from ...answers.evidence.wording import listed
from .comparison import FEWEST_SHARED, Difference, Differences
from .outcomes import Entrant, Section
from .wording import percent

SAME_PRICE = 0.005
"""Prices that differ by less than this share are equal: the tables show only three digits."""


class Finding(NamedTuple):
    topic: str
    text: str


def findings(section: Section, gaps: Differences) -> Iterator[Finding]:
    if sum(bool(entrant.outcomes) for entrant in section.ranking) < 2:
        return
    leader, *others = section.contenders
    if not others or len(leader.outcomes) < FEWEST_SHARED:
        yield Finding(
            "No ranking yet",
            f"The strategies share too few finished problems. A ranking takes at least {FEWEST_SHARED}, "
            "and half as many as the furthest strategy has finished.",
        )
        return
    behind = {other.label: gaps[leader.label, other.label] for other in others}
    yield _highest_score(section.contenders)
    yield from _leads(leader.label, behind)
    yield _price(section.contenders, {label for label, gap in behind.items() if gap.within_noise})
    if unranked := section.ranking[len(section.contenders) :]:
        names = listed([f"{entrant.label} ({len(entrant.outcomes):,} finished)" for entrant in unranked])
        yield Finding("Not ranked", f"Too few problems are shared with {names}.")


def _highest_score(contenders: list[Entrant]) -> Finding:
    best = contenders[0].accuracy
    names = [entrant.label for entrant in contenders if entrant.accuracy == best]
    return Finding(
        "Highest score",
        f"{listed(names)} {'each got' if names[1:] else 'got'} {percent(best.share)} of the "
        f"{best.count:,} shared problems right.",
    )


def _leads(leader: str, gaps: dict[str, Difference]) -> Iterator[Finding]:
    clear = {label: gap for label, gap in gaps.items() if not gap.within_noise}
    if led := [f"{label} by {gap.points:.1f} points" for label, gap in clear.items() if gap.points > 0]:
        yield Finding("Beyond noise", f"{leader} leads {listed(led)}.")
    for label, gap in clear.items():
        # Two strategies can share more problems than the ranking used, and those can tell another story.
        if gap.points < 0:
            yield Finding(
                "Beyond noise",
                f"On all {gap.shared:,} problems that both finished, {label} leads {leader} by "
                f"{-gap.points:.1f} points. Finish the evaluation before you trust the ranking.",
            )
    if tied := [label for label in gaps if label not in clear]:
        largest = ceil(max(gaps[label].largest_points for label in tied))
        yield Finding(
            "Tie",
            f"No difference is shown between {leader} and {'any of ' * (len(tied) > 1)}{listed(tied)}. "
            f"That does not prove them equal: noise could hide a gap of up to {largest} "
            f"point{'s' * (largest != 1)}.",
        )


def _price(contenders: list[Entrant], tied: set[str]) -> Finding:
    """By dollars where every cost is known, and otherwise by tokens."""
    costs = [entrant.cost for entrant in contenders]
    in_dollars = None not in costs and any(costs)
    topic, unit = ("Cost", "cost") if in_dollars else ("Cost in tokens", "tokens")
    prices = {each.label: (each.cost or 0) if in_dollars else each.tokens for each in contenders}
    leader = contenders[0].label

    def cheapest(labels: list[str]) -> list[str]:
        least = min(prices[label] for label in labels)
        return [label for label in labels if isclose(prices[label], least, rel_tol=SAME_PRICE)]

    def sentence(where: str, labels: list[str]) -> str:
        names, verb = listed(labels), "are" if labels[1:] else "is"
        if leader in labels:
            return f"{names} {verb} the cheapest {where}."
        share = percent(prices[labels[0]] / prices[leader])
        return f"The cheapest {where} {verb} {names}, at {share} of the {unit} of {leader}."

    of_all = cheapest([*prices])
    if of_all == [leader]:
        return Finding(topic, f"{leader} is also the cheapest.")
    if not tied or leader in of_all:
        return Finding(topic, sentence("of all", of_all))
    in_tie = cheapest([label for label in prices if label == leader or label in tied])
    said = [sentence("in the tie", in_tie)]
    if not set(in_tie) <= set(of_all):
        said.append(sentence("of all", of_all))
    elif equals := [label for label in of_all if label not in in_tie]:
        said.append(f"{listed(equals)} {'are' if equals[1:] else 'is'} just as cheap.")
    return Finding(topic, " ".join(said))
