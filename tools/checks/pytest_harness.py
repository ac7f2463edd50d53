"""Runs a user's tests on an answer. Its text starts a check's source, and runs in the sandbox."""

import os
import sys
import traceback
from collections.abc import Generator
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest import SkipTest

import pytest

SOLUTION, TESTS = "solution.py", "test_solution.py"
FAILURES_SHOWN = 3
FAILURE_CHARACTERS = 600
# WebAssembly has no null device for the log, and no user id to name a temporary folder by.
OPTIONS = "-q -c pytest.ini --capture=sys --tb=short --log-file=pytest.log --basetemp=pytest.tmp"
UNUSED_PLUGINS = ("cacheprovider", "faulthandler", "stepwise", "junitxml", "doctest", "pastebin")


class Tally:
    """A pytest plugin that keeps what happened to each test."""

    def __init__(self) -> None:
        self.unfinished = self.passed = 0
        self.failures: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.failures.append(
                f"The answer must be Python source, and importing it failed:\n{_essence(report)}"
            )

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.unfinished = len(session.items)

    def pytest_runtest_logfinish(self) -> None:
        self.unfinished -= 1

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.failures.append(f"{report.nodeid.partition('::')[2]:.100} failed:\n{_essence(report)}")
        self.passed += report.passed and report.when == "call"

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        # The tests may skip themselves. The answer may not excuse itself.
        by_answer = call.excinfo and _raised_by_answer(call.excinfo.value)
        if report.skipped and by_answer and not item.get_closest_marker("xfail"):
            report.outcome, report.longrepr = "failed", "The answer skipped this test."
        return report


def require_modules(names: list[str]) -> None:
    for name in names:
        if not find_spec(name):
            raise ImportError(
                f"the tests import {name}, which the sandbox lacks. Attach it as a file, or name its package "
                "in RIPIENO_SANDBOX_PACKAGES"
            )


def run_tests(tests: str, answer: str) -> bool | str:
    Path(SOLUTION).write_text(answer, encoding="utf-8")
    Path(TESTS).write_text(tests, encoding="utf-8")
    Path("pytest.ini").open("a").close()  # Keeps pytest from searching the folders above.
    invalidate_caches()  # The folder was searched before these files were in it.
    sys.dont_write_bytecode = True
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    tally = Tally()
    unused = [f"-pno:{name}" for name in UNUSED_PLUGINS]
    status = pytest.main([*OPTIONS.split(), *unused, TESTS], plugins=[tally])
    if tally.failures:
        more = len(tally.failures) - FAILURES_SHOWN
        return "\n\n".join(tally.failures[:FAILURES_SHOWN]) + (f"\n\n{more} more failed." if more > 0 else "")
    if tally.unfinished or status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        return f"The tests did not finish (pytest's status was {status:d}). The answer may have exited early."
    return tally.passed > 0 or "No test ran, or every test was skipped."


def _raised_by_answer(error: BaseException | None) -> bool:
    """Looks at earlier exceptions too, since pytest raises a skip of its own for one of unittest's."""
    if error is None:
        return False
    files = {Path(frame.f_code.co_filename).name for frame, _ in traceback.walk_tb(error.__traceback__)}
    return SOLUTION in files or (
        isinstance(error.__context__, SkipTest) and _raised_by_answer(error.__context__)
    )


def _essence(report: pytest.CollectReport | pytest.TestReport) -> str:
    """The error's own lines, after the line of code that raised it."""
    lines = report.longreprtext.replace(os.getcwd() + os.sep, "").splitlines()  # noqa: PTH109
    lines = [line for line in lines if line.strip(" ^~")]
    first = next((number for number, line in enumerate(lines) if line.startswith("E ")), 0)
    ours = first >= 2 and lines[first - 2].startswith((SOLUTION, TESTS))
    return "\n".join(lines[first - 2 if ours else first :])[:FAILURE_CHARACTERS]
