"""Spares the command's process the collecting of what its imports made, which lives as long as it does.

That is half a million objects, which Python would walk many times while starting, again under load, and once
more to exit. A library must leave this to its host, so only the command line does it.
"""

import atexit
import gc
import sys
from typing import Any


def spare_what_imports_make() -> None:
    modules = 0

    def freeze_after_imports(phase: str, _: dict[str, Any]) -> None:
        nonlocal modules
        if phase == "stop" and len(sys.modules) != modules:
            modules = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(freeze_after_imports)
    atexit.register(gc.freeze)
