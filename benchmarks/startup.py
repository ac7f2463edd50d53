"""How long a sandboxed program and the command line take to start."""

import asyncio
import sys
from functools import partial

from ripieno.state.settings import Settings
from ripieno.tools.sandbox import run_program

from . import Figure
from .model import ANSWER
from .timing import RIPIENO, command, loopback_model, side_by_side

ONE_CALL = "from langchain_openai import ChatOpenAI; print(ChatOpenAI(model='mock').invoke('Why?').text)"


def measure() -> list[Figure]:
    with loopback_model(delay=0):
        return asyncio.run(_measure())


async def _measure() -> list[Figure]:
    bare, warm, sympy = await side_by_side(
        partial(command, sys.executable, "-I", "-c", "pass"),
        partial(_sandboxed, "ans = 1"),
        partial(_sandboxed, "import sympy\nans = 1"),
        repeats=50,
    )
    langgraph, usage = await side_by_side(
        partial(command, sys.executable, "-c", "import langgraph.graph"),
        partial(command, RIPIENO, "--help"),
        repeats=7,
    )
    one_call, cold = await side_by_side(partial(command, sys.executable, "-c", ONE_CALL), _ask, repeats=9)
    return [
        (
            "a cold `ripieno ask` with a program, instant model, against a fresh Python's one LangChain call",
            cold / one_call,
            "at most 1.2",
        ),
        ("starting a sandboxed program, warm, against `python -I -c pass`", warm / bare, "at most 1"),
        ("the same with `import sympy`", sympy / bare, "at most 5"),
        ("`ripieno --help`, against importing `langgraph.graph`", usage / langgraph, "at most 0.35"),
    ]


async def _ask() -> None:
    assert await command(RIPIENO, "ask", "What is six times seven?") == f"{ANSWER}\n"


async def _sandboxed(code: str) -> None:
    assert (await run_program(code, Settings())).result == "1"
