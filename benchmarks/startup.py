"""How long a sandboxed program and the command line take to start."""

import asyncio
import subprocess
import sys
from functools import partial
from pathlib import Path

from ripieno.state.settings import Settings
from ripieno.tools.sandbox import run_program

from . import Figure
from .timing import side_by_side


def measure() -> list[Figure]:
    return asyncio.run(_measure())


async def _measure() -> list[Figure]:
    bare, warm, sympy = await side_by_side(
        partial(_command, sys.executable, "-I", "-c", "pass"),
        partial(_sandboxed, "ans = 1"),
        partial(_sandboxed, "import sympy\nans = 1"),
        repeats=50,
    )
    langgraph, usage = await side_by_side(
        partial(_command, sys.executable, "-c", "import langgraph.graph"),
        partial(_command, str(Path(sys.executable).with_name("ripieno")), "--help"),
        repeats=7,
    )
    return [
        ("starting a sandboxed program, warm, against `python -I -c pass`", warm / bare, "at most 1"),
        ("the same with `import sympy`", sympy / bare, "at most 5"),
        ("`ripieno --help`, against importing `langgraph.graph`", usage / langgraph, "at most 0.35"),
    ]


async def _command(*words: str) -> None:
    await asyncio.to_thread(subprocess.run, words, stdout=subprocess.DEVNULL, check=True)


async def _sandboxed(code: str) -> None:
    assert (await run_program(code, Settings())).result == "1"
