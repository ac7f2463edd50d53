"""What a batch remembers of each workbook that it wrote, and of the edits that it has taken from them."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...drafts import PRIVATE
from ...log import encode, mend

EDITIONS = "workbooks.jsonl"


class Edition(NamedTuple):
    """One writing of the output. Its lines' tags name it."""

    name: str
    columns: list[str]
    """In their order, with the tags' column last."""
    inputs: int
    """How many of them are the input's."""
    has_files: bool
    rows_from: str | None
    long_texts: str | None
    """A digest of the sheet that holds them."""


class Taken(NamedTuple):
    """An edited cell that has been taken in, and so is no news when it is met again."""

    edition: str
    id: str
    cell: str
    """Its column, and its line's item."""
    typed: str
    """A digest of the cell."""
    became: str
    """A digest of the cell as we would write it, in the choice's own spelling for instance."""


class Editions:
    def __init__(self, folder: Path) -> None:
        self.path = folder / EDITIONS
        self.written: dict[str, Edition] = {}
        self.taken: dict[tuple[str, str], list[Taken]] = defaultdict(list)
        """By edition and row, the earliest first."""
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            # Without a line that a kill tore, an edit is at worst refused.
            with suppress(ValueError, TypeError):
                self._note(json.loads(line))

    def add(self, *records: Edition | Taken) -> None:
        if not records:
            return
        entries = [{type(record).__name__.lower(): record._asdict()} for record in records]
        mend(self.path)
        with open(self.path, "ab", opener=partial(os.open, mode=PRIVATE)) as file:
            file.writelines(map(encode, entries))
            file.flush()
            os.fsync(file.fileno())
        for entry in entries:
            self._note(entry)

    def _note(self, entry: dict[str, Any]) -> None:
        if "edition" in entry:
            edition = Edition(**entry["edition"])
            self.written[edition.name] = edition
        elif "taken" in entry:
            taken = Taken(**entry["taken"])
            self.taken[taken.edition, taken.id].append(taken)
