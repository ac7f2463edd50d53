"""Python programming puzzles (Schuster et al. 2021): find a value for which `sat` returns True."""

import ast
import json
import re
from pathlib import Path

from ...answers.replies.markdown import unfence
from ...answers.replies.programs import read_program
from ...state.errors import InputError
from ...state.settings import Settings
from ...tools.sandbox import require_sandbox, run_program
from ..task import Check, Problem, Score, Task
from .downloads import paper_file

SHA256 = "9ff773a7bce1743a2b73fad817bad49487be0fd40ee1a3de739c5065d5870455"
MAX_VALUE_CHARACTERS = 16_000_000

# Two programs with only a literal between them, so an answer can't touch the `sat` that judges it.
_SOLVE = """\
import json, sys
sys.set_int_max_str_digits(0)
case, names = json.load(open("case.json")), {"__name__": "answer"}
exec("from typing import *\\n" + case["puzzle"], names)
exec(case["answer"], names)
ans = repr((names.get("solution") or names["sol"])())
"""
_JUDGE = """\
import ast, json, sys, typing
sys.set_int_max_str_digits(0)
case, names = json.load(open("case.json")), {}
exec("from typing import *\\n" + case["puzzle"], names)
wanted = names["sat"].__annotations__[names["sat"].__code__.co_varnames[0]]

def has_type(value, kind):
    if typing.get_origin(kind) is list:
        return type(value) is list and all(has_type(item, typing.get_args(kind)[0]) for item in value)
    return type(value) is kind

try:
    value = ast.literal_eval(case["value"])
except (SyntaxError, ValueError):
    value = None
if wanted is str and case["bare"] and type(value) is not str:
    value = case["value"]
if not has_type(value, wanted):
    ans = "The value is not of the type that sat declares."
else:
    ans = "solved" if names["sat"](value) is True else "sat does not return True for the value."
"""
_DEFINES_SOLUTION = re.compile(r"^def (?:solution|sol)\(", re.MULTILINE)


class PythonPuzzles(Task):
    name = "python-puzzles"
    template = (
        "Find a value of the declared type for the first argument of `sat`, so that it returns True.\n\n"
        "```python\n{input}\n```\n\n"
        "Answer with the value, or with a Python function `solution()` that returns it."
    )

    def download(self) -> Path:
        return paper_file("P3_Test", SHA256)

    def validate(self, input: str, target: str) -> None:
        if not _defines_sat(input):
            raise InputError("the input must be a Python function sat, with a type on its first argument.")

    async def require(self, settings: Settings) -> None:
        await _require_sandbox(settings)

    async def score(self, problem: Problem, answer: str | None, settings: Settings) -> Score:
        return Score(answer is not None and await _verdict(problem.input, settings, answer) is True)

    def check(self, problem: Problem, settings: Settings) -> Check:
        puzzle = problem.input

        async def check(answer: str) -> bool | str:
            return await _verdict(puzzle, settings, answer)

        return check


def _defines_sat(puzzle: str) -> bool:
    try:
        statements = ast.parse(puzzle).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    sats = (node for node in statements if isinstance(node, ast.FunctionDef) and node.name == "sat")
    return any(sat.args.args and sat.args.args[0].annotation for sat in sats)


async def _require_sandbox(settings: Settings) -> None:
    if settings.sandbox == "off":
        raise InputError("python-puzzles runs each answer in a sandbox. Leave out --sandbox off.")
    await require_sandbox(settings)


async def _verdict(puzzle: str, settings: Settings, answer: str) -> bool | str:
    await _require_sandbox(settings)
    settings = settings.model_copy(update={"program_output": MAX_VALUE_CHARACTERS})
    value = read_program(answer) or unfence(answer)
    bare = not _DEFINES_SOLUTION.search(value)
    if not bare:
        solved = await run_program(_SOLVE, settings, _case(puzzle=puzzle, answer=value))
        if solved.error or solved.result is None:
            return f"The solution failed: {_last_line(solved.error)}"
        value = solved.result
    judged = await run_program(_JUDGE, settings, _case(puzzle=puzzle, value=value, bare=bare))
    return judged.result == "solved" or judged.result or f"sat failed: {_last_line(judged.error)}"


def _case(**parts: str | bool) -> dict[str, str]:
    return {"case.json": json.dumps(parts)}


def _last_line(error: str | None) -> str:
    return (error or "it gave no value.").strip().rpartition("\n")[2][:500]


TASKS = [PythonPuzzles()]
