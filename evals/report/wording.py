"""Figures as the terminal and the page both write them."""

from typing import TYPE_CHECKING

from ...state.money import dollars as dollars

if TYPE_CHECKING:
    from .outcomes import Accuracy


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def interval(accuracy: "Accuracy") -> str:
    low, high = accuracy.interval
    return f"{100 * low:.1f}\N{EN DASH}{100 * high:.1f}"


def listed(names: list[str]) -> str:
    *rest, last = names
    return f"{', '.join(rest)} and {last}" if rest else last


def choice(given: str | None) -> str:
    return "(no answer)" if given is None else given


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
