"""One run of pytest, inside the sandbox, as a plugin that keeps what happened to each test."""

import inspect
import os
import sys
from collections.abc import Callable, Collection, Generator
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any
from unittest import IsolatedAsyncioTestCase

import pytest

from .defects import BrokenCheckError
from .meaning import truth
from .solution import FILE, Solution
from .unseen import UnseenFailures

TESTS = "test_solution.py"
FAILURE_CHARACTERS = 600
# WebAssembly has no null device for the log, and no user id to name a temporary folder by.
OPTIONS = (
    "-q -c pytest.ini --capture=sys --tb=short --log-file=pytest.log --basetemp=pytest.tmp "
    "-o empty_parameter_set_mark=fail_at_collect"
)
UNUSED_PLUGINS = (
    *("cacheprovider", "faulthandler", "stepwise", "junitxml", "doctest", "pastebin"),
    *("threadexception", "unraisableexception"),  # They only warn, and UnseenFailures needs their hooks.
)


@dataclass(frozen=True)
class Failure:
    test: str | None
    """None if the file could not be collected."""
    text: str
    error: BaseException | None
    uses: int
    """How often the placeholder had been used when this failed."""


class PytestRun:
    """With no answer, the tests run on a placeholder. `only` selects tests by their ids."""

    def __init__(
        self,
        tests: str,
        answer: str | None,
        unseen: UnseenFailures | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        self.solution, self.only = Solution(tests, answer), only
        self.unseen = unseen or UnseenFailures(tests_path())
        self.items: list[pytest.Item] = []
        self.failures: list[Failure] = []
        self.skipped: dict[str, pytest.Item] = {}
        self.passed: set[str] = set()
        self.using: set[str] = set()
        """The tests that took or used the placeholder."""
        self.uses_at_import = self._unfinished = 0
        self._error: BaseException | None = None

        Path(TESTS).write_text(tests, encoding="utf-8")
        Path("pytest.ini").open("a").close()  # Keeps pytest from searching the folders above.
        sys.dont_write_bytecode = True
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        folder = Path.cwd()
        with self.solution.importable():
            unused = [f"-pno:{name}" for name in UNUSED_PLUGINS]
            self.status = pytest.main([*OPTIONS.split(), *unused, TESTS], plugins=[self])
        os.chdir(folder)

    @property
    def finished(self) -> bool:
        endings = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
        return not self._unfinished and self.status in endings

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, obj: object) -> list[pytest.Item] | None:
        return [] if isinstance(collector, pytest.Module) and self.solution.owns(obj) else None

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.items.append(item)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any], report: object) -> None:
        if isinstance(report, pytest.CollectReport) and call.excinfo:
            self._error = call.excinfo.value

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.failures.append(Failure(None, _essence(report), self._error, self.solution.uses))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if self.only is None or item.nodeid in self.only]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._unfinished, self.uses_at_import = len(session.items), self.solution.uses

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        filters = (str(text) for mark in item.iter_markers("filterwarnings") for text in mark.args)
        self.unseen.threads_may_fail = any(
            text.startswith("ignore") and "UnhandledThreadException" in text for text in filters
        )
        self.solution.begin_test()
        before = (self.solution.uses, self.solution.lookups)
        result = yield
        self.unseen.threads_may_fail = False
        if (self.solution.uses, self.solution.lookups) != before:
            self.using.add(item.nodeid)
        self._unfinished -= 1
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function) and not isinstance(item.instance, IsolatedAsyncioTestCase):
            item.obj = _heeding_result(item.obj, item.name)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed:
            error = call.excinfo.value if call.excinfo else None
            self.failures.append(Failure(name_of(item), _essence(report), error, self.solution.uses))
        elif report.skipped:
            self.skipped[item.nodeid] = item
        elif report.when == "call" and not hasattr(report, "wasxfail"):
            self.passed.add(item.nodeid)
        return report


def tests_path() -> str:
    return str(Path(TESTS).absolute())


def name_of(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


def _heeding_result(test: Callable[..., Any], name: str) -> Callable[..., None]:
    """pytest and unittest pass a test that returns False, and unittest one whose body never started."""

    @wraps(test)
    def run(*arguments: Any, **keywords: Any) -> None:
        __tracebackhide__ = True
        returned = test(*arguments, **keywords)
        if inspect.isawaitable(returned) or inspect.isasyncgen(returned):
            raise BrokenCheckError(f"Nothing awaits {name}. Use `def`, and call asyncio.run inside it.")
        if inspect.isgenerator(returned):
            raise BrokenCheckError(f"{name} never runs, since it has a `yield`. Use `assert` alone.")
        if truth(returned) is False:
            raise AssertionError("The test returned False.")

    return run


def _essence(report: pytest.CollectReport | pytest.TestReport) -> str:
    """The error's own lines, after the line of code that raised it."""
    lines = report.longreprtext.replace(os.getcwd() + os.sep, "").splitlines()  # noqa: PTH109
    lines = [line for line in lines if line.strip(" ^~")]
    first = next((number for number, line in enumerate(lines) if line.startswith("E ")), 0)
    ours = first >= 2 and lines[first - 2].startswith((FILE, TESTS))
    return "\n".join(lines[first - 2 if ours else first :])[:FAILURE_CHARACTERS]
