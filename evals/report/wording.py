"""Figures as the terminal and the page both write them."""

from typing import TYPE_CHECKING

from ...state.money import dollars as dollars

if TYPE_CHECKING:
    from .outcomes import Accuracy


def percent(share: float) -> str:
    """Only none is written 0.0%, and only all 100.0%."""
    return f"{100 * (min(max(share, 0.001), 0.999) if 0 < share < 1 else share):.1f}%"


def interval(accuracy: "Accuracy") -> str:
    return "\N{EN DASH}".join(percent(end).removesuffix("%") for end in accuracy.interval)


def choice(given: str | None) -> str:
    return "(no answer)" if given is None else given


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
