"""Figures as the terminal and the page both write them."""

from math import floor, log10
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .outcomes import Accuracy


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def interval(accuracy: "Accuracy") -> str:
    low, high = accuracy.interval
    return f"{100 * low:.1f}\N{EN DASH}{100 * high:.1f}"


def dollars(cost: float | None) -> str:
    """To the cent, or to three significant digits where that is finer."""
    if cost is None:
        return "unknown"
    return f"${cost:,.{max(2, 2 - floor(log10(cost or 1)))}f}"


def listed(names: list[str]) -> str:
    *rest, last = names
    return f"{', '.join(rest)} and {last}" if rest else last


def choice(given: str | None) -> str:
    return "(no answer)" if given is None else given


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
