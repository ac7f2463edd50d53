"""Judges a test file, and an answer by it, inside the sandbox."""

import ast
import sys
import traceback
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import pytest

from .defects import BrokenCheckError, CheckCode, describe, functions_behind
from .definitions import WrittenTest, optional_modules, written_tests
from .pytest_run import TESTS, Failure, PytestRun, name_of, tests_path
from .solution import FILE, NAME
from .syntax import imported_modules, required_imports

FAILURES_SHOWN = 3
SANDBOX_LIMITS = "It allows no process, connection or file outside its folder, and in WebAssembly no thread."


def examine(tests: str) -> None:
    """Run the tests on a placeholder, and raise BrokenCheckError for what no answer would change."""
    code = _code_of(tests)
    _require_modules(ast.parse(tests), code)
    run = PytestRun(tests, None)
    for failure in run.failures:
        _require_no_defect(failure, code)
        if cause := _impossible_step(failure, run):
            raise BrokenCheckError(f"The tests fail in the sandbox whatever the answer is:\n{cause}")
    if not run.finished or run.uses_at_import:
        return  # What is collected depends on the answer.
    if test := next(_uncollected(tests, run), None):
        raise _never_runs(test)
    for item in run.items:
        if isinstance(item, pytest.Function) and item.nodeid not in run.skipped:
            for function in functions_behind(item.function):
                if name := code.undefined_name(function):
                    raise BrokenCheckError(f"The tests use `{name}`, which is not defined. Import it.")
    counted = {item.nodeid for item in run.items if not _is_set_aside(item)}
    if not (run.failures or run.using & counted or run.unseen.gather()):
        raise BrokenCheckError(
            "The tests pass without using the answer, so they can't fail. Call its code in a test."
            if run.passed
            else "Every test is skipped or expected to fail in the sandbox, so none would check the answer."
        )


def judge(tests: str, answer: str, question: str) -> str | None:
    """The reason to reject the answer, if there is one."""
    run = PytestRun(tests, answer)
    if run.failures:
        code = _code_of(tests)
        for failure in run.failures:
            _require_no_defect(failure, code)
        return _summary(run.failures)
    if not run.finished:
        return (
            f"The tests did not finish (pytest's status: {run.status:d}). The answer may have exited early."
        )
    if errors := run.unseen.gather():
        return f"A test failed in a thread or a task: {describe(errors[0], [run.unseen.filename])}"
    if not run.items:
        return "No test ran."
    for test in _uncollected(tests, run):
        if not test.decorated:
            raise _never_runs(test)
        return f"{test.name} did not run, since its decorator left no test."
    if item := next(_skipped_by_answer(tests, run), None):
        return f"The answer skipped {name_of(item):.100}, which has to run and pass."
    return None if run.passed else "No test ran, or every test was skipped."


def _code_of(tests: str) -> CheckCode:
    return CheckCode([compile(tests, tests_path(), "exec")], values=[FILE])


def _require_modules(tree: ast.Module, code: CheckCode) -> None:
    imported = [name for statement in required_imports(tree) for name in imported_modules(statement)]
    needed = [] if code.extends_imports() else [name for name in imported if not code.may_provide(name)]
    for name in sorted({name.partition(".")[0] for name in (*needed, *optional_modules(tree))} - {NAME}):
        if name not in sys.modules and not find_spec(name):
            raise BrokenCheckError(
                f"The tests import {name}, which the sandbox lacks. Attach it as a file, or name its package "
                "in RIPIENO_SANDBOX_PACKAGES."
            )


def _require_no_defect(failure: Failure, code: CheckCode) -> None:
    error = _cause(failure)
    if isinstance(error, BrokenCheckError):
        raise error
    if isinstance(error, pytest.FixtureLookupError):
        raise BrokenCheckError(
            f"{failure.test!s:.100} needs the fixture {error.argname}, which the sandbox lacks. Define "
            "it in the file: pytest's plugins are not loaded."
        )
    if error and code.is_to_blame(error):
        raise BrokenCheckError(f"The tests are broken: {describe(error, code.files)}.")


def _cause(failure: Failure) -> BaseException | None:
    """pytest wraps an ImportError that it meets while collecting."""
    wrapped = isinstance(failure.error, pytest.Collector.CollectError)
    return failure.error and ((wrapped and failure.error.__cause__) or failure.error)


def _impossible_step(failure: Failure, run: PytestRun) -> str | None:
    """The text of a failure that the placeholder can't have caused."""
    if (error := _cause(failure)) is None:
        return None
    files = {Path(frame.f_code.co_filename).name for frame, _ in traceback.walk_tb(error.__traceback__)}
    if isinstance(error, PermissionError) or (
        sys.platform == "wasi" and isinstance(error, OSError | RuntimeError) and _lacks_in_wasi(files)
    ):
        return f"{failure.text}\n{SANDBOX_LIMITS}"
    if failure.uses:
        return None
    if isinstance(error, FileNotFoundError) and run.solution.lookups:  # Else a script may write the file.
        return f"{failure.text}\nAttach the files that they read."
    # pytest's own complaint about how a test, a mark or a fixture is written.
    complaint = isinstance(error, pytest.fail.Exception | pytest.Collector.CollectError | Warning)
    return failure.text if complaint and TESTS not in files else None


def _lacks_in_wasi(files: set[str]) -> bool:
    return bool(files & {"threading.py", "subprocess.py", "socket.py", "runners.py"})


def _uncollected(tests: str, run: PytestRun) -> Iterator[WrittenTest]:
    collected = {
        (owner, item.originalname)
        for item in run.items
        if isinstance(item, pytest.Function)
        for owner in ([base.__name__ for base in item.cls.__mro__] if item.cls else [None])
    }
    for test in written_tests(ast.parse(tests)):
        renamed = (owner == test.owner and name.startswith(test.name) for owner, name in collected)
        if (test.owner, test.name) not in collected and not (test.decorated and any(renamed)):
            yield test


def _never_runs(test: WrittenTest) -> BrokenCheckError:
    return BrokenCheckError(
        f"pytest never runs {test.name}, at line {test.line} of the tests. A test's name starts with test, "
        "and it lies at the top of the file, or in a class named Test… that has no __init__."
    )


def _is_set_aside(item: pytest.Item) -> bool:
    """Whether the file marks the test as one that needn't pass, whatever the answer does."""
    expected = any(getattr(each, "__unittest_expecting_failure__", False) for each in _holders(item))
    unconditional = (not mark.args and "condition" not in mark.kwargs for mark in item.iter_markers("xfail"))
    return expected or any(unconditional) or bool(item.get_closest_marker("skip"))


def _has_skip_mark(item: pytest.Item) -> bool:
    by_unittest = any(getattr(each, "__unittest_skip__", False) for each in _holders(item))
    return by_unittest or bool(item.get_closest_marker("skipif") or item.get_closest_marker("xfail"))


def _holders(item: pytest.Item) -> list[object]:
    if not isinstance(item, pytest.Function):
        return []
    return [item.cls, getattr(item.cls, item.originalname) if item.cls else item.obj]


def _skipped_by_answer(tests: str, run: PytestRun) -> Iterator[pytest.Item]:
    """A skip is the file's own if it happens on the placeholder too, with no look at the answer."""
    doubtful = {id: item for id, item in run.skipped.items() if not _is_set_aside(item)}
    if not doubtful:
        return
    control = PytestRun(tests, None, run.unseen, only=doubtful)
    collected = {item.nodeid for item in control.items}
    for id, item in doubtful.items():
        if id not in collected:
            excused = _has_skip_mark(item)
        else:
            excused = id in control.skipped and (id not in control.using or _has_skip_mark(item))
        if not excused:
            yield item


def _summary(failures: list[Failure]) -> str:
    texts = [
        f"{failure.test:.100} failed:\n{failure.text}"
        if failure.test
        else f"The answer must be Python source, and importing it failed:\n{failure.text}"
        for failure in failures[:FAILURES_SHOWN]
    ]
    more = len(failures) - FAILURES_SHOWN
    return "\n\n".join(texts) + (f"\n\n{more} more failed." if more > 0 else "")
