"""Where the marks of each chart go. The page draws them as SVG."""

from dataclasses import dataclass
from math import ceil, floor, log10

from .analysis import by_method_count, by_round, debates
from .outcomes import Accuracy, Section

WIDTH, HEIGHT = 520, 300
LEFT, RIGHT, TOP, BOTTOM = 44, 504, 14, 256
MAX_TICKS = 9


@dataclass(frozen=True)
class Point:
    x: float
    accuracy: Accuracy


@dataclass(frozen=True)
class Chart:
    axis: str
    ticks: dict[str, float]
    series: dict[str, list[Point]]
    """By strategy. The points of one are joined by a line."""


def height_of(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def against_tokens(section: Section) -> Chart | None:
    entrants = [entrant for entrant in section.ranking if entrant.tokens >= 1]
    if not entrants:
        return None
    places = [log10(entrant.tokens) for entrant in entrants]
    low, high = min(places) - 0.25, max(places) + 0.25
    marks = [step * 10**power for power in range(max(floor(low), 0), ceil(high)) for step in (1, 2, 5)]
    marks = [mark for mark in marks if low <= log10(mark) <= high]
    ticks = {
        f"{mark:,}": _across(log10(mark), low, high) for mark in marks[:: 3 if len(marks) > MAX_TICKS else 1]
    }
    series = {
        entrant.label: [Point(_across(place, low, high), entrant.accuracy)]
        for entrant, place in zip(entrants, places, strict=True)
    }
    return Chart("Tokens per problem (log scale)", ticks, series)


def against_rounds(section: Section) -> Chart | None:
    return _against_count(
        "Round", {entrant.label: dict(enumerate(by_round(entrant), 1)) for entrant in debates(section)}
    )


def against_methods(section: Section) -> Chart | None:
    counts = by_method_count(section)
    return _against_count(
        "Different methods in the debate",
        {label: {count: accuracy} for count in counts for label, accuracy in counts[count].items()},
    )


def _against_count(axis: str, values: dict[str, dict[int, Accuracy]]) -> Chart | None:
    if not values:
        return None
    most = max(max(points) for points in values.values())
    low, high = 0.5, most + 0.5
    sharing = {count: [label for label in values if count in values[label]] for count in range(most + 1)}

    def place(label: str, count: int) -> float:
        # Side by side, so that equal accuracies don't hide each other.
        group = sharing[count]
        gap = min(22, 0.8 * (RIGHT - LEFT) / most / len(group))
        return _across(count, low, high) + gap * (group.index(label) - (len(group) - 1) / 2)

    ticks = {str(count): _across(count, low, high) for count in range(1, most + 1, ceil(most / MAX_TICKS))}
    series = {
        label: [Point(place(label, count), accuracy) for count, accuracy in points.items()]
        for label, points in values.items()
    }
    return Chart(axis, ticks, series)


def _across(value: float, low: float, high: float) -> float:
    return round(LEFT + (value - low) / (high - low) * (RIGHT - LEFT), 1)
