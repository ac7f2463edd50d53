"""Keeps the output file up to date with a review, a few seconds after each verdict."""

import threading
from collections.abc import Callable
from time import monotonic

from ...state.errors import RipienoError

PAUSE_SECONDS = 2.0
REST = 4
"""A write is followed by a rest this many times as long, so that a large table doesn't keep a core busy."""
RETRY_SECONDS = 10.0


class Updater:
    def __init__(self, write: Callable[[], str | None], on_remark: Callable[[str], None]) -> None:
        self.fault: str | None = None
        """Why the last write failed."""
        self._write, self._on_remark = write, on_remark
        self._behind, self._ended = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._keep_up, daemon=True)

    def __enter__(self) -> "Updater":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """What is still unwritten is left to the caller."""
        self._ended.set()
        self._behind.set()
        self._thread.join()

    def note_change(self) -> None:
        self._behind.set()

    def _keep_up(self) -> None:
        while self._behind.wait() and not self._ended.wait(PAUSE_SECONDS):
            self._behind.clear()
            started = monotonic()
            try:
                if remark := self._write():
                    self._on_remark(remark)
                self.fault = None
            except (RipienoError, OSError) as error:
                self.fault = str(error)
                self._behind.set()
            if self._ended.wait(max(REST * (monotonic() - started), RETRY_SECONDS if self.fault else 0)):
                return
