"""Where the marks of each chart go. The page draws them as SVG."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, cos, dist, floor, log10, pi, sin
from typing import NamedTuple

from .analysis import by_method_count, by_round, debates
from .outcomes import Accuracy, Section

WIDTH, HEIGHT = 420, 290
LEFT, RIGHT, TOP, BOTTOM = 46, 408, 14, 244
DOT_RADIUS, BADGE_RADIUS = 3.5, 9
MOST_TICKS = 6
PERCENT_STEPS = (1, 2, 5, 10, 20)

Series = dict[str, list[tuple[float, Accuracy]]]
"""Each strategy's accuracies, with how far across the chart they stand."""


class Spot(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True)
class Point:
    accuracy: Accuracy
    spot: Spot
    interval: tuple[float, ...]
    """The heights of the interval's two ends."""


@dataclass(frozen=True)
class Chart:
    axis: str
    ticks: dict[str, float]
    levels: dict[int, float]
    """The height of each percentage that has a grid line."""
    series: dict[str, list[Point]]
    """By strategy. The points of one are joined by a line."""
    badges: dict[str, Spot]
    """Where each strategy's number stands: near its last point, and clear of every other mark."""


def against_tokens(section: Section) -> Chart | None:
    places = {entrant.label: log10(entrant.tokens) for entrant in section.ranking if entrant.tokens >= 1}
    if len(places) < 2:
        return None
    low, high = min(places.values()) - 0.25, max(places.values()) + 0.25
    marks = [step * 10**power for power in range(max(floor(low), 0), ceil(high)) for step in (1, 2, 5)]
    marks = [mark for mark in marks if low <= log10(mark) <= high]
    ticks = {
        f"{mark:,}": _across(log10(mark), low, high) for mark in marks[:: 3 if len(marks) > MOST_TICKS else 1]
    }
    series = {
        label: [(_across(place, low, high), section.entrants[label].accuracy)]
        for label, place in places.items()
    }
    return _chart("Tokens per problem (log scale)", ticks, series)


def against_rounds(section: Section) -> Chart | None:
    return _against_count(
        "Round", {entrant.label: dict(enumerate(by_round(entrant), 1)) for entrant in debates(section)}
    )


def against_methods(section: Section) -> Chart | None:
    counts = by_method_count(section)
    return _against_count(
        "Different methods in the debate",
        {label: {number: accuracy} for number in counts for label, accuracy in counts[number].items()},
    )


def _against_count(axis: str, values: dict[str, dict[int, Accuracy]]) -> Chart | None:
    numbers = {number for points in values.values() for number in points}
    if len(numbers) < 2:
        return None
    most = max(numbers)
    low, high = 0.5, most + 0.5

    def place(label: str, number: int) -> float:
        # Side by side, so that equal accuracies don't hide each other.
        group = [other for other in values if number in values[other]]
        gap = min(12, 0.8 * (RIGHT - LEFT) / most / len(group))
        return round(_across(number, low, high) + gap * (group.index(label) - (len(group) - 1) / 2), 1)

    ticks = {str(tick): _across(tick, low, high) for tick in range(1, most + 1, ceil(most / MOST_TICKS))}
    series = {
        label: [(place(label, number), accuracy) for number, accuracy in points.items()]
        for label, points in values.items()
    }
    return _chart(axis, ticks, series)


def _chart(axis: str, ticks: dict[str, float], series: Series) -> Chart:
    """The upright axis spans only the intervals, so that close accuracies stand apart."""
    ends = [100 * end for points in series.values() for _, accuracy in points for end in accuracy.interval]
    step = next(step for step in PERCENT_STEPS if max(ends) - min(ends) <= 5 * step)
    low, high = step * floor(min(ends) / step), step * ceil(max(ends) / step)

    def height(share: float) -> float:
        return round(BOTTOM - (100 * share - low) / (high - low) * (BOTTOM - TOP), 1)

    points = {
        label: [
            Point(each, Spot(x, height(each.share)), tuple(map(height, each.interval))) for x, each in row
        ]
        for label, row in series.items()
    }
    levels = {percent: height(percent / 100) for percent in range(low, high + 1, step)}
    return Chart(axis, ticks, levels, points, _badges(points))


def _badges(series: dict[str, list[Point]]) -> dict[str, Spot]:
    taken: list[tuple[Spot, float]] = [(point.spot, DOT_RADIUS) for row in series.values() for point in row]
    badges = {}
    for label, points in series.items():
        free = (
            spot
            for spot in _spots_around(points[-1].spot)
            if all(dist(spot, other) >= BADGE_RADIUS + radius + 2 for other, radius in taken)
        )
        badges[label] = next(free, points[-1].spot)
        taken.append((badges[label], BADGE_RADIUS))
    return badges


def _spots_around(centre: Spot) -> Iterator[Spot]:
    """Those inside the chart, the nearest first."""
    for reach in range(2 * BADGE_RADIUS, WIDTH, BADGE_RADIUS):
        for angle in (turn * pi / 6 for turn in (0, 6, -1, 1, -5, 5, -2, 2, -4, 4, -3, 3)):
            x, y = centre.x + reach * cos(angle), centre.y + reach * sin(angle)
            if LEFT + BADGE_RADIUS <= x <= WIDTH - BADGE_RADIUS and BADGE_RADIUS <= y <= BOTTOM:
                yield Spot(round(x, 1), round(y, 1))


def _across(value: float, low: float, high: float) -> float:
    return round(LEFT + (value - low) / (high - low) * (RIGHT - LEFT), 1)
