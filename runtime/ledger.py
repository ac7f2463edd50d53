"""Counts what runs spend as they go, for a caller who must know it even if a run fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..state.result import Usage

_entries: ContextVar[list[Usage]] = ContextVar("ledger")


@contextmanager
def ledger() -> Iterator[list[Usage]]:
    entries: list[Usage] = []
    token = _entries.set(entries)
    try:
        yield entries
    finally:
        _entries.reset(token)


def record(usage: Usage) -> None:
    _entries.get([]).append(usage)
