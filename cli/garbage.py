"""Spares the command's process the search for garbage among objects that are still in use.

Imports make half a million, which Python would walk many times while starting, again under load, and once
more to exit. A library must leave this to its host, so only the command line does it.
"""

import atexit
import gc
import sys
from typing import Any

NEW_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""At Python's own 700, the objects of every run in flight are walked again and again while it waits."""


def collect_less() -> None:
    modules = 0

    def freeze_after_imports(phase: str, _: dict[str, Any]) -> None:
        nonlocal modules
        if phase == "stop" and len(sys.modules) != modules:
            modules = len(sys.modules)
            gc.freeze()

    gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS)
    gc.callbacks.append(freeze_after_imports)
    atexit.register(gc.freeze)
