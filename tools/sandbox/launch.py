"""Starts one of this folder's modules in a bare interpreter, without importing the rest of Ripieno."""

import json
import sys
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
# Numerical libraries reserve memory for each thread, and a thread pool doesn't survive a fork.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
# There is no screen, and matplotlib's own fonts are the only ones that a program may read.
ENVIRONMENT |= {"MPLBACKEND": "Agg", "MPL_IGNORE_SYSTEM_FONTS": "1"}
# The folder becomes a package of its own, so that its __init__.py isn't run.
BOOT = """
import importlib, json, sys, types
folder, search, module, function, arguments = json.loads(sys.argv[1])
sys.modules["_sandbox"] = types.ModuleType("_sandbox")
sys.modules["_sandbox"].__path__ = [folder]
sys.path += search
getattr(importlib.import_module("_sandbox." + module), function)(**arguments)
"""


class UnavailableError(Exception):
    """An executor can't start here."""


def command(module: str, function: str, search: list[str], **arguments: Any) -> list[str]:
    """The command that calls `module.function(**arguments)`, importing libraries from `search`."""
    call = json.dumps([str(FOLDER), search, module, function, arguments])
    return [sys.executable, "-I", "-S", "-X", "utf8", "-c", BOOT, call]
