"""The command line's runs: a table of them beside their checkpoints, in one private SQLite file."""

import json
import secrets
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import aiosqlite
from filelock import AsyncFileLock, FileLock, Timeout
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from ...state.environment import home
from ...state.errors import InputError, ServiceError
from ...state.result import Result
from ...state.state import GRAPH_VERSION
from .attachments import AttachmentSerializer

# Each leads to the next format.
_MIGRATIONS = (
    """CREATE TABLE IF NOT EXISTS runs (
        id TEXT PRIMARY KEY, started TEXT NOT NULL, strategy TEXT NOT NULL,
        question TEXT NOT NULL, settings TEXT NOT NULL, result TEXT
    )""",
    "ALTER TABLE runs ADD COLUMN version INTEGER NOT NULL DEFAULT 1",
)
FORMAT = len(_MIGRATIONS)


@dataclass
class SavedRun:
    id: str
    started: str
    strategy: str
    question: str
    settings: dict[str, Any]
    result: Result | None = None
    """Set once the run has finished."""
    version: int = GRAPH_VERSION
    """Of the graph that began it."""


class Store:
    def __init__(self, folder: Path, connection: aiosqlite.Connection) -> None:
        self.folder = folder
        self.connection = connection
        self.saver = AsyncSqliteSaver(connection, serde=AttachmentSerializer(folder / "attachments"))

    async def add(self, strategy: str, question: str, settings: dict[str, Any]) -> SavedRun:
        run = SavedRun(secrets.token_hex(5), datetime.now(UTC).isoformat(), strategy, question, settings)
        row = (run.id, run.started, strategy, question, json.dumps(settings), run.version)
        await self._write("INSERT INTO runs VALUES (?, ?, ?, ?, ?, NULL, ?)", row)
        return run

    async def save(self, run: SavedRun) -> None:
        row = (json.dumps(run.settings), run.result and json.dumps(run.result), run.id)
        await self._write("UPDATE runs SET settings = ?, result = ? WHERE id = ?", row)

    async def latest(self, count: int, prefix: str = "") -> list[SavedRun]:
        query = "SELECT * FROM runs WHERE substr(id, 1, ?) = ? ORDER BY rowid DESC LIMIT ?"
        rows = await self.connection.execute_fetchall(query, (len(prefix), prefix, count))
        return [
            SavedRun(
                name, started, strategy, question, json.loads(given), result and json.loads(result), version
            )
            for name, started, strategy, question, given, result, version in rows
        ]

    async def find(self, prefix: str | None) -> SavedRun:
        """The run whose id begins with `prefix`, or the latest."""
        found = await self.latest(2, prefix or "") if (prefix or "").isascii() else []
        if not found:
            missing = f"There is no run {prefix!r}. `ripieno runs` lists them."
            raise InputError(missing if prefix else "There are no runs yet. Start one with `ripieno ask`.")
        if prefix and len(found) > 1:
            raise InputError(f"Several runs begin with {prefix!r}. Give more of the id.")
        return found[0]

    @contextmanager
    def claim(self, run: SavedRun) -> Iterator[None]:
        """Keep a second process from paying for the same calls. The lock dies with its process."""
        try:
            held = FileLock(self.folder / "locks" / run.id, mode=0o600).acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Run {run.id} is still going in another process. Wait, or stop that one."
            ) from None
        with held:
            yield

    async def _write(self, statement: str, row: tuple[Any, ...]) -> None:
        async with self.saver.lock:
            await self.connection.execute(statement, row)
            await self.connection.commit()


@asynccontextmanager
async def open_store() -> AsyncIterator[Store]:
    folder = home()
    path = folder / "runs.sqlite"
    try:
        for private in (folder, folder / "attachments", folder / "locks"):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite gives its journal the permissions of the database.
        path.touch(mode=0o600)
    except OSError as error:
        raise InputError(
            f"Can't keep runs in {folder}: {error.strerror}. Set RIPIENO_HOME elsewhere."
        ) from None
    try:
        async with aiosqlite.connect(path, timeout=60) as connection:
            store = Store(folder, connection)
            # Two first runs at once would both try to switch the journal mode, and one would fail.
            async with AsyncFileLock(folder / "locks" / "setup", mode=0o600):
                [(version,)] = await connection.execute_fetchall("PRAGMA user_version")
                if version > FORMAT:
                    raise InputError(f"{path} was written by a newer Ripieno. Upgrade to open it.")
                await store.saver.setup()
                for number, change in enumerate(_MIGRATIONS[version:], start=version + 1):
                    await connection.executescript(
                        f"BEGIN; {change}; PRAGMA user_version = {number}; COMMIT;"
                    )
            yield store
    except sqlite3.Error as error:
        raise ServiceError(f"Can't use the saved runs in {path}: {error}.") from None
