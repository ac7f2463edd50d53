"""The table of the command line's runs. Reading it needs no slow import."""

import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from ...state.environment import home
from ...state.errors import InputError
from ...state.result import Result
from .database import open_database, transaction


@dataclass
class SavedRun:
    strategy: str
    question: str
    settings: dict[str, Any]
    version: int
    """Of the graph that began it."""
    follows: list[str] = field(default_factory=list)
    """The ids of the runs whose conversation it continues, the earliest first."""
    result: Result | None = None
    """Set once the run has finished."""
    id: str = field(default_factory=lambda: secrets.token_hex(5))


class Listed(NamedTuple):
    id: str
    started: str
    strategy: str
    status: str
    question: str
    follows: list[str]


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.database = database

    def add(self, run: SavedRun) -> None:
        started, settings = datetime.now(UTC).isoformat(), json.dumps(run.settings)
        self.database.execute(
            "INSERT INTO runs (id, started, strategy, question, settings, version, follows) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (run.id, started, run.strategy, run.question, settings, run.version, json.dumps(run.follows)),
        )

    def save(self, run: SavedRun) -> None:
        status = run.result["status"] if run.result else "unfinished"
        row = (json.dumps(run.settings), run.result and json.dumps(run.result), status, run.id)
        self.database.execute("UPDATE runs SET settings = ?, result = ?, status = ? WHERE id = ?", row)

    def latest(self, count: int) -> list[Listed]:
        query = f"SELECT {', '.join(Listed._fields)} FROM runs ORDER BY rowid DESC LIMIT ?"
        rows = self.database.execute(query, (count,))
        return [Listed._make([*facts, json.loads(follows)]) for *facts, follows in rows]

    def question_of(self, run_id: str) -> str | None:
        """None for a run that was forgotten."""
        row = self.database.execute("SELECT question FROM runs WHERE id = ?", (run_id,)).fetchone()
        return row and row[0]

    def find(self, prefix: str | None) -> SavedRun:
        """The run whose id begins with `prefix`, or the latest."""
        select = "SELECT strategy, question, settings, version, follows, result, id FROM runs"
        if prefix is None:
            found = self.database.execute(f"{select} ORDER BY rowid DESC LIMIT 1").fetchall()
        elif prefix.isalnum():
            # A range can use the index of ids. `~` sorts after every character of an id.
            query = f"{select} WHERE id >= ? AND id < ? LIMIT 2"
            found = self.database.execute(query, (prefix, f"{prefix}~")).fetchall()
        else:
            found = []
        if not found and prefix is None:
            raise InputError("There are no runs yet. Start one with `ripieno ask`.")
        if not found:
            raise InputError(f"There is no run {prefix!r}. `ripieno runs` lists them.")
        if len(found) > 1:
            raise InputError(f"Several runs begin with {prefix!r}. Give more of the id.")
        strategy, question, settings, version, follows, result, run_id = found[0]
        if result := result and json.loads(result):
            result.setdefault("confidence", None)  # Up to 0.2.0, results had none.
        return SavedRun(
            strategy, question, json.loads(settings), version, json.loads(follows), result, run_id
        )

    def settled(self, run_id: str) -> SavedRun:
        """The run as it is once any other process that is finishing or forgetting it has done so."""
        with transaction(self.database):
            return self.find(run_id)


@contextmanager
def open_store() -> Iterator[Store]:
    folder = home()
    with open_database(folder) as database:
        yield Store(folder, database)
