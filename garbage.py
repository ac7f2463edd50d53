"""Spares a process the search for garbage among objects that are still in use."""

import atexit
import gc
import sys
import threading
from typing import Any

NEW_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""At Python's own number, the objects of every run in flight are walked again and again while it waits."""
PYTHONS_OWN = (700, 2000)
"""Before and since Python 3.13. Any other number is the host program's choice."""
CROWD = 32
"""With fewer calls in flight, collecting costs little, and the host program is left as it is."""


def collect_less() -> None:
    """It is permanent, and so only for the command's own process.

    Imports make half a million objects, which Python would walk many times while starting, again under load,
    and once more to exit.
    """
    modules = 0

    def freeze_after_imports(phase: str, _: dict[str, Any]) -> None:
        nonlocal modules
        if phase == "stop" and len(sys.modules) != modules:
            modules = len(sys.modules)
            gc.freeze()

    gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS)
    gc.callbacks.append(freeze_after_imports)
    atexit.register(gc.freeze)


class InFlight:
    """Counts the work in its blocks. Once there is a crowd, Python collects less until none is left."""

    def __init__(self) -> None:
        self._count = 0
        self._lock = threading.RLock()  # A collection may close an abandoned block in the midst of another.
        self._usual: int | None = None

    def __enter__(self) -> None:
        with self._lock:
            self._count += 1
            if self._count == CROWD and (threshold := gc.get_threshold()[0]) in PYTHONS_OWN:
                self._usual = threshold
                gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._count -= 1
            if self._usual and not self._count:
                if gc.get_threshold()[0] == NEW_OBJECTS_BETWEEN_COLLECTIONS:
                    gc.set_threshold(self._usual)
                self._usual = None
