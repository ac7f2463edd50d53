"""Opens the private SQLite file of saved runs, in today's format."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...state.errors import InputError, ServiceError
from ..upgrades.migrations import MIGRATIONS

FILE_NAME = "runs.sqlite"
PATIENCE = 60
"""Seconds to wait for another process that is writing."""
FORMAT = len(MIGRATIONS)


@contextmanager
def open_database(folder: Path) -> Iterator[sqlite3.Connection]:
    """Each statement is committed at once, except inside `transaction`."""
    path = folder / FILE_NAME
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
        with closing(sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)) as database:
            if _format_of(database) != FORMAT:
                _migrate(database, path)
            yield database
    except sqlite3.Error as error:
        raise ServiceError(f"Can't use the saved runs in {path}: {error}.") from None


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    """All or nothing. It begins once no other process is writing, and keeps them waiting until it ends."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def _format_of(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    from filelock import FileLock  # Slow to import, and listing runs needs no other lock.

    # Two first runs at once would both try to switch the journal mode, and one would fail.
    with FileLock(path.parent / "locks" / "setup", mode=0o600):
        if (found := _format_of(database)) > FORMAT:
            raise InputError(f"{path} was written by a newer Ripieno. Upgrade to open it.")
        database.executescript("PRAGMA journal_mode = WAL")
        for number, change in enumerate(MIGRATIONS[found:], start=found + 1):
            database.executescript(f"BEGIN IMMEDIATE; {change}; PRAGMA user_version = {number}; COMMIT;")
