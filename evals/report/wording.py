"""Figures as the terminal and the page both write them."""

from .outcomes import Accuracy


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def interval(accuracy: Accuracy) -> str:
    low, high = accuracy.interval
    return f"{100 * low:.1f}\N{EN DASH}{100 * high:.1f}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if 0 < cost < 0.00001:
        return "<$0.00001"
    return f"${cost:.5f}" if 0 < cost < 0.1 else f"${cost:,.2f}"


def label(choice: str | None) -> str:
    return "(no answer)" if choice is None else choice


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
