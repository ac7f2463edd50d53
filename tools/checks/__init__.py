"""A user's check of an answer: source that runs in the sandbox, or a function that runs here."""

import ast
import asyncio
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ...background import call_user_function
from ...state.errors import InputError, RipienoError
from ...state.settings import Settings
from ..sandbox import require_sandbox
from ..sandbox.executors import outcome_of
from . import check_harness

Check = str | Callable[..., Any]
Files = Mapping[str, str] | None

CHECK_HARNESS = Path(__file__).with_name("check_harness.py").read_text(encoding="utf-8")
PYTEST_HARNESS = Path(__file__).with_name("pytest_harness.py").read_text(encoding="utf-8")
# Room for the longest reason as JSON, whatever program_output is.
VERDICT_CHARACTERS = 16 * check_harness.REASON_CHARACTERS


async def require_check(check: Check, settings: Settings, files: Files) -> None:
    """Raise InputError if no answer could pass this check."""
    if not isinstance(check, str):
        fault = await asyncio.to_thread(check_harness.fault, check)
    elif settings.sandbox == "off":
        fault = "A check given as source runs in the sandbox, which is off. Set sandbox to local or e2b."
    else:
        await require_sandbox(settings)
        fault = await _in_sandbox(f"find_fault({_text(check)})", "The check doesn't load.", settings, files)
    if fault:
        raise InputError(fault)


async def rejection(check: Check, answer: str, question: str, settings: Settings, files: Files) -> str | None:
    """Why the check rejects the answer, or None if it passes."""
    if isinstance(check, str):
        call = f"judge({_text(check)}, {answer!r}, {question!r})"
        return await _in_sandbox(call, "The check did not finish.", settings, files)
    return await _call_here(check, answer, question)


def wants_code(check: str | None) -> bool:
    """Whether the check is made from tests, so that the answer is code and never a program's output."""
    return check is not None and check.startswith(PYTEST_HARNESS)


def check_from_tests(source: str) -> str:
    """The source of a check that runs a pytest file, with the answer as `solution.py`."""
    try:
        tree = ast.parse(source := source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"The test file is not valid Python: {error}.") from None
    if "solution" not in source:
        raise InputError("The tests never import the answer. Add, say, `from solution import my_function`.")
    if not any(map(_names_a_test, ast.walk(tree))):
        raise InputError("The test file has no test. Add a function whose name starts with test_.")
    if name := next(_async_tests(tree), None):
        raise InputError(f"pytest can't run `async def {name}`. Use `def`, and call asyncio.run inside it.")
    modules = sorted({name.partition(".")[0] for name in _needed_modules(tree)} - {"solution"})
    return (
        f"{PYTEST_HARNESS}\n\nrequire_modules({modules!r})\n\n\n"
        f"def check(answer):\n    return run_tests({source!r}, answer)\n"
    )


async def _in_sandbox(call: str, unfinished: str, settings: Settings, files: Files) -> str | None:
    """Evaluate a call of the harness. Its verdict is read from `ans` alone, never from what was printed."""
    roomy = settings.model_copy(update={"program_output": VERDICT_CHARACTERS})
    outcome = await outcome_of(f"{CHECK_HARNESS}\nans = {call}", roomy, files)
    try:
        verdict = json.loads(outcome.ans or "")
    except ValueError:
        return f"{unfinished} {outcome.error or 'It exited early.'}"
    return verdict if verdict is None else str(verdict).encode(errors="replace").decode()


async def _call_here(check: Callable[..., Any], answer: str, question: str) -> str | None:
    try:
        return check_harness.reason_from(
            await call_user_function(check_harness.bind(check, answer, question))
        )
    except (RipienoError, asyncio.CancelledError, KeyboardInterrupt):
        raise
    except BaseException as error:  # Among them what pytest.fail raises.
        raised = error.__cause__ if isinstance(error.__cause__, SystemExit | StopIteration) else error
        return await asyncio.to_thread(check_harness.reason_from_error, raised, check)


def _text(source: str) -> str:
    return repr(source.removeprefix("\ufeff"))


def _names_a_test(node: ast.AST) -> bool:
    definition = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.alias)
    return definition and node.name.lower().startswith("test")


def _async_tests(scope: ast.Module | ast.ClassDef) -> Iterator[str]:
    """Those that nothing would run: a base class or a decorator other than a mark might."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef) and node.name.startswith("Test") and not node.bases:
            yield from _async_tests(node)
        elif isinstance(node, ast.AsyncFunctionDef) and node.name.startswith("test"):
            decorators = map(ast.unparse, node.decorator_list)
            if all("mark." in each and "mark.skip" not in each for each in decorators):
                yield node.name


def _needed_modules(tree: ast.Module) -> Iterator[str]:
    """What the tests import without a guard. A test that importorskip skipped would let any answer pass."""
    statements: list[ast.stmt] = list(tree.body)
    while statements:
        node = statements.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            statements += node.body
    for call in ast.walk(tree):
        match call:
            case ast.Call(args=[ast.Constant(str(name)), *_]) if ast.unparse(call.func).endswith(
                "importorskip"
            ):
                yield name
