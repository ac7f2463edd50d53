"""How a cost is written."""

from math import floor, log10


def dollars(cost: float | None) -> str:
    """To the cent, or to three significant digits where that is finer."""
    if cost is None:
        return "unknown"
    return f"${cost:,.{max(2, 2 - floor(log10(cost or 1)))}f}"
