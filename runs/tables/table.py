"""A table as every reader gives it, and how its columns are named and found."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ...documents.tables.header import folded as folded
from ...state.errors import InputError

MAX_COLUMNS = 2000
INSTRUCTION = "instruction"
QUESTION_COLUMNS = ("question", "input", "problem", "prompt", INSTRUCTION)


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    """By column. Text in CSV and workbooks; otherwise any JSON value, and only the keys that a line has."""
    json: str | None = None
    """In JSON Lines, the line as it was written."""
    shown: dict[str, Any] | None = None
    """A workbook's cells as a person sees them, rounded and with links' addresses, if that may differ."""
    stored: dict[str, Any] | None = None
    """Likewise, its cells with no formatting."""
    decimals_as_text: frozenset[str] = frozenset()
    """The columns where a workbook holds a text such as `1.202`, and not that number."""
    typed: dict[str, tuple[str, str]] | None = None
    """The numbers, dates and truth values that `cells` has as text: each as stored, and its number format."""


class MissingColumnError(InputError):
    def __init__(self, path: Path, names: Sequence[str], columns: Sequence[str]) -> None:
        present = ", ".join(repr(column[:40]) for column in columns[:12])
        more = f" and {len(columns) - 12:,} more" * (len(columns) > 12)
        wanted = " or ".join(name[:80] for name in names)
        super().__init__(f"{path} needs a column named {wanted}. It has {present}{more}.")
        self.names = names


@dataclass(frozen=True)
class Table:
    path: Path
    kind: Literal["csv", "json", "workbook", "parquet", "folder", "memory"]
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    """Reads a snapshot of the file again, a row at a time, leaving out empty rows."""
    separator: str | None = None
    """Only a CSV file has one."""
    has_byte_order_mark: bool = False
    doubtful: frozenset[int] = frozenset()
    """The lines of the rows that may be notes or totals."""
    remarks: tuple[str, ...] = ()
    """What was guessed or left out."""
    own_paths: frozenset[str] = frozenset()
    """The cells that a program gave as `Path` objects. Unlike a table's text, they may lead anywhere."""

    def has(self, name: str) -> bool:
        return folded(name) in self._spellings

    def column(self, *names: str) -> str:
        """The column that has the first of these names, in any letter case."""
        for name in filter(self.has, names):
            first, *others = self._spellings[folded(name)]
            if others or self.has(f"{first} (2)"):
                raise InputError(f"{self.path} has more than one column named {name!r}. Rename the others.")
            return first
        raise MissingColumnError(self.path, names, self.columns)

    def found(self, *names: str) -> str | None:
        """Like `column`, but None if there is none. It is quick, since every row asks."""
        if names not in self._found:
            self._found[names] = self.column(*names) if any(map(self.has, names)) else None
        return self._found[names]

    def question_column(self) -> str:
        """An instruction goes before the question, and is the question only where there is no other."""
        named = [name for name in QUESTION_COLUMNS if self.has(name) and name != INSTRUCTION]
        if len(named) > 1 and "question" not in named:
            raise InputError(
                f"{self.path} has columns named {' and '.join(named)}, and only one can be asked. "
                "Put the whole question in a column named question, or give --template."
            )
        return self.column(*QUESTION_COLUMNS)

    def place(self, row: Row) -> str:
        """Where a user finds the row."""
        if self.kind in ("workbook", "parquet"):
            return f"{self.path}, row {row.line}"
        if self.kind == "memory":
            return f"{self.path}[{row.line}]"
        if self.kind == "folder":
            return str(self.path / row.cells[self.columns[0]])
        return f"{self.path}, line {row.line}"

    @cached_property
    def _found(self) -> dict[tuple[str, ...], str | None]:
        return {}

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for column in self.columns:
            spellings.setdefault(folded(column), []).append(column)
        return spellings


def column_places(
    path: Path, names: list[str], rows: Iterable[list[str]], wanted: Sequence[str]
) -> dict[str, int]:
    """A distinct name for each column that has a name or a filled cell, with its place in a row."""
    limit_columns(path, len(names))
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        places[_unused_name(name.strip() or f"column {place + 1}", places)] = place
    # Before the rows are read: under a header that is only a guess, they would seem to be at fault.
    present = set(map(folded, places))
    if missing := [name for name in wanted if folded(name) not in present]:
        raise MissingColumnError(path, missing[:1], [name for name in names if name.strip()])
    unused = {place for place, name in enumerate(names) if not name.strip()}
    for cells in rows:
        if not unused:
            break
        unused = {place for place in unused if not cells[place].strip()}
    return {name: place for name, place in places.items() if place not in unused}


def limit_columns(path: Path, count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"{path} has more than {MAX_COLUMNS:,} columns. Keep those that you need.")


def _unused_name(name: str, taken: dict[str, Any]) -> str:
    candidate, copies = name, 1
    while candidate in taken:
        copies += 1
        candidate = f"{name} ({copies})"
    return candidate
