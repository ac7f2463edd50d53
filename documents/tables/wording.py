"""How a description shows cells and counts."""

from collections.abc import Iterable, Sequence

CELL_CHARACTERS = 40
ROW_CELLS = 12


def quoted(text: str, limit: int = CELL_CHARACTERS) -> str:
    """As a Python string, so that odd spaces show and a cell can't pose as a line of the description."""
    shown = text[:limit]
    while len(repr(shown)) > limit + 10:
        shown = shown[: len(shown) * 3 // 4]
    return repr(shown) + ("…" if shown != text else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], total: int, separator: str = ", ") -> str:
    """The items, and how many of the `total` they leave out."""
    items = list(items)
    return separator.join(items) + (f" and {total - len(items):,} more" if total > len(items) else "")


def tallied(value: str, count: int) -> str:
    return f"{quoted(value)} ({count:,})"


def shown_row(cells: Sequence[str]) -> str:
    return f"[{listed(map(quoted, cells[:ROW_CELLS]), len(cells))}]"


def within(lines: Sequence[str], characters: int) -> list[str]:
    """The first of the lines that fit together."""
    for place, line in enumerate(lines):
        if (characters := characters - len(line) - 2) < 0:
            return list(lines[:place])
    return list(lines)
