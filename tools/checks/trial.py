"""Runs a tester's file on a model's code, under the rules that a user's own tests are held to."""

import asyncio
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from ...state.errors import InputError, ServiceError
from ...state.settings import Settings
from ...state.steps import FailingCase
from ..sandbox.executors import Files
from .from_tests import require_tests
from .harnesses import TRIAL_HARNESS, CutOffError, call

REPORT_CHARACTERS = 1_000_000


class Untestable(Exception):
    """There is no result, through no known fault of the code. The message says why."""


class Trial(NamedTuple):
    passed: list[str]
    is_telling: bool
    """Whether a test passed that fails on a stand-in for wrong code."""
    failing: list[FailingCase]


def as_module(code: str, *, is_python: bool) -> str:
    """The file `solution.py` that the tests import."""
    return code if is_python else f"SOURCE = {code!r}\n"


async def require_importable(code: str, settings: Settings, files: Files) -> None:
    if obstacle := await _in_sandbox("obstacle", [code], settings, files):
        raise Untestable(f"The sandbox can't run it: {obstacle}")


async def try_out(tests: str, code: str, settings: Settings, files: Files, *, is_python: bool) -> Trial:
    try:
        await asyncio.to_thread(require_tests, tests)
        given = [tests, as_module(code, is_python=is_python), not is_python]
        return TypeAdapter(Trial).validate_python(await _in_sandbox("try_out", given, settings, files))
    except InputError as error:
        raise Untestable(str(error)) from None
    except ValidationError:  # The code shares its process with the harness, so nothing is assumed.
        raise Untestable("The tests' report could not be read.") from None


async def _in_sandbox(function: str, arguments: list[Any], settings: Settings, files: Files) -> Any:
    try:
        return await call(TRIAL_HARNESS, function, arguments, settings, files, REPORT_CHARACTERS)
    except (ServiceError, InputError, CutOffError) as error:
        raise Untestable(str(error)) from None
