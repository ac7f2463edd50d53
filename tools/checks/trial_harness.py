"""Runs a tester's file on a piece of code, inside the sandbox, and says what became of each test."""

import ast
import re
import signal
import sqlite3
import traceback
from collections.abc import Generator, Iterator
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from .defects import BrokenCheckError
from .pytest_harness import examine
from .pytest_run import TESTS, Failure, PytestRun, name_of
from .solution import FILE, NAME

SECONDS_OF_A_TEST = 2
"""Of processor time, so that neither a busy machine nor code that sleeps makes a test fail."""
MOST_FAILURES = 40
LONGEST_VALUE = 300
LONGEST_SOURCE = 3000
IMPORT = "importing the code"
"""In place of a test's name."""
NO_MATCH = "SOURCE = '(?!)'"
"""Stands for wrong SQL, and for a pattern that matches nothing."""
_OTHER_DIALECT = (sqlite3.OperationalError, sqlite3.ProgrammingError, re.error)


class TooSlow(BaseException):
    """No `except Exception` in the code can swallow it."""


class TrialRun(PytestRun):
    """Stops a test that hangs, so that the others still run, and shows both sides of a comparison."""

    def __init__(self, tests: str, code: str | None) -> None:
        self.arguments: dict[str | None, dict[str, str]] = {}
        """Of each test, as they were before the code could change them."""
        super().__init__(tests, code)

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Generator[None, object, object]:
        self.arguments[name_of(pyfuncitem)] = {name: _shown(one) for name, one in pyfuncitem.funcargs.items()}
        if not hasattr(signal, "setitimer"):
            return (yield)
        signal.signal(signal.SIGPROF, _too_slow)
        signal.setitimer(signal.ITIMER_PROF, SECONDS_OF_A_TEST)
        try:
            return (yield)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    @pytest.hookimpl(tryfirst=True)
    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> list[str]:
        return [f"{_shown(left)} {op} {_shown(right)}"]


def obstacle(code: str) -> str | None:
    """What keeps the sandbox from even importing it. A script's other errors may be for want of input."""
    Path(FILE).write_text(code, encoding="utf-8")
    invalidate_caches()
    try:
        import_module(NAME)
    except BaseException as error:
        return next(
            (_named(one) for one in _causes(error) if _is_lacking(one) or isinstance(one, SyntaxError)), None
        )
    return None


def try_out(tests: str, code: str, is_foreign: bool) -> dict[str, Any]:
    """`is_foreign` says that the code is SQL or a pattern, perhaps of another dialect than Python's."""
    examine(tests)
    telling = {failure.test for failure in TrialRun(tests, NO_MATCH if is_foreign else None).failures} - {
        None
    }
    if not telling:
        raise BrokenCheckError("Nothing shows that the tests can fail.")
    run = TrialRun(tests, code)
    for failure in run.failures:
        for cause in _causes(failure.error):
            waits_for_input = failure.test is None and isinstance(cause, OSError | EOFError)
            if _is_lacking(cause) or waits_for_input or (is_foreign and isinstance(cause, _OTHER_DIALECT)):
                raise BrokenCheckError(f"The sandbox can't run it: {_named(cause)}")
    if not (run.finished or run.failures) or run.unseen.gather():
        raise BrokenCheckError("The tests did not run to their end.")
    passed = [name_of(item) for item in run.items if item.nodeid in run.passed]
    return {
        "passed": passed,
        "is_telling": not telling.isdisjoint(passed),
        "failing": [
            _case(one, tests, run.arguments.get(one.test, {})) for one in run.failures[:MOST_FAILURES]
        ],
    }


def _is_lacking(error: BaseException) -> bool:
    """An error that a test made up has no number from the system."""
    is_forbidden = isinstance(error, PermissionError) and error.errno is not None
    return is_forbidden or isinstance(error, ModuleNotFoundError)


def _case(failure: Failure, tests: str, arguments: dict[str, str]) -> dict[str, str]:
    error = list(_causes(failure.error))[-1] if failure.test is None and failure.error else failure.error
    frames = traceback.walk_tb(error.__traceback__) if error else ()
    own = [(frame, line) for frame, line in frames if Path(frame.f_code.co_filename).name == TESTS]
    if not (error and own):
        return {"test": failure.test or IMPORT, "report": failure.text, "source": ""}
    # From the outside in: the test's function, and last the statement that failed.
    frame, line = own[0]
    module = ast.parse(tests)
    around = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    function = next((node for node in around if isinstance(node, ast.FunctionDef)), around[-1])
    given = ", ".join(_values(frame, arguments)) if failure.test else ""
    statement = " ".join(ast.unparse(around[-1]).split())[:LONGEST_VALUE]
    report = f"{given and f'with {given}, '}`{statement}` gave {_named(error)}"
    return {"test": failure.test or IMPORT, "report": report, "source": _source(function, module)}


def _source(test: ast.stmt, module: ast.Module) -> str:
    """The test, without its other cases, and the fixtures, helpers and data that it names."""
    if isinstance(test, ast.FunctionDef):
        test.decorator_list = []
    parts = [ast.unparse(test)]
    for statement in reversed(module.body):
        match statement:
            case ast.ClassDef(body=members) if test in members:
                parts += [
                    ast.unparse(one) for one in members if not getattr(one, "name", "").startswith("test")
                ]
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) if statement is not test:
                parts += [ast.unparse(statement)] * (name in re.findall(r"\w+", " ".join(parts)))
    return "\n\n".join(parts)[:LONGEST_SOURCE]


def _values(frame: FrameType, arguments: dict[str, str]) -> list[str]:
    named = ((name, value) for name, value in frame.f_locals.items() if name[0].isalpha())
    values = ((name, arguments.get(name) or _shown(value)) for name, value in named)
    return [f"{name}={shown}" for name, shown in values if not shown.startswith("<")][:8]


def _shown(value: object) -> str:
    try:
        shown = repr(value)
    except Exception:
        shown = f"<{type(value).__name__}>"
    return shown if len(shown) <= LONGEST_VALUE else f"{shown[:LONGEST_VALUE]}…"


def _named(error: BaseException) -> str:
    # pytest puts what was compared after any message of the test's own.
    own, is_compared, compared = f"\n{error}".partition("\nassert ")
    message = " ".join((compared or own).split())[: 3 * LONGEST_VALUE]
    if is_compared and isinstance(error, AssertionError):
        return message
    return message if isinstance(error, TooSlow) else f"{type(error).__name__}: {message}"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error:
            yield error
            error = error.__cause__ or error.__context__


def _too_slow(*_: object) -> None:
    raise TooSlow(f"no result within {SECONDS_OF_A_TEST} s")
