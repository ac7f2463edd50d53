"""Deletes saved runs, and every copy of what only they held."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...state.errors import ServiceError
from .attachments import Attachments
from .claims import Claims
from .database import FILE_NAME, PATIENCE, transaction
from .store import Store

# LangGraph's tables, each with the column that holds its content. Its own `delete_thread` would commit
# thread by thread, and is slow to import.
_CHECKPOINT_TABLES = {"checkpoints": "checkpoint", "writes": "value"}


class Forgotten(NamedTuple):
    runs: list[str]
    follow_ups: list[str]
    """The runs that remain with a copy of a forgotten one's conversation."""


def forget(store: Store, prefixes: Iterable[str]) -> Forgotten:
    """Deletes all of these runs, or raises InputError and deletes none."""
    database, claims = store.database, Claims(store.folder)
    with transaction(database):
        ids = list(dict.fromkeys(store.find(prefix).id for prefix in prefixes))
        for run_id in ids:
            # Whoever claims the run after this waits for the transaction, and then finds it gone.
            with claims.on_run(run_id):
                _delete_rows(database, run_id)
    for run_id in ids:
        claims.remove(run_id)
    Attachments(store.folder).delete_unused(_saved_contents(database))
    _erase_deleted(store)
    gone = set(ids)
    remaining = database.execute("SELECT id, follows FROM runs WHERE follows != '[]' ORDER BY rowid")
    return Forgotten(ids, [one for one, follows in remaining if gone.intersection(json.loads(follows))])


def _checkpoint_tables(database: sqlite3.Connection) -> list[str]:
    """There are none before the first run's first step."""
    names = database.execute("SELECT name FROM sqlite_master").fetchall()
    return [name for (name,) in names if name in _CHECKPOINT_TABLES]


def _delete_rows(database: sqlite3.Connection, run_id: str) -> None:
    database.execute("DELETE FROM runs WHERE id = ?", (run_id,))
    for table in _checkpoint_tables(database):
        # The name of each version's thread begins with the run's id.
        query = f"DELETE FROM {table} WHERE thread_id >= ? AND thread_id < ?"
        database.execute(query, (run_id, f"{run_id}~"))


def _saved_contents(database: sqlite3.Connection) -> Iterator[bytes]:
    for table in _checkpoint_tables(database):
        rows = database.execute(f"SELECT {_CHECKPOINT_TABLES[table]} FROM {table}")
        yield from (content for (content,) in rows if content)


def _erase_deleted(store: Store) -> None:
    """Deleted rows linger in SQLite's free space and in its log, so rebuild the file and empty the log."""
    path = store.folder / FILE_NAME
    try:
        store.database.execute("VACUUM")
    except sqlite3.OperationalError as error:
        raise ServiceError(
            f"The runs are deleted, but {path} can't be rebuilt ({error}), so some of their bytes may still "
            "be in it. The next `ripieno forget` erases those too."
        ) from None
    deadline = time.monotonic() + PATIENCE
    # SQLite waits for readers and writers, but reports "busy" at once if another process is emptying the log.
    while store.database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            raise ServiceError(
                f"The runs are deleted, but another program is reading {path}, so their bytes are still in "
                "it. Close that program, and then run `ripieno runs` to erase them."
            )
        time.sleep(0.05)
