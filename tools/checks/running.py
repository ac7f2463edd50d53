"""A user's check of an answer: source or tests that run in the sandbox, or a function that runs here."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from ...state.errors import InputError, RipienoError
from ...state.settings import Settings
from ...threads import call_user_function
from ..sandbox import require_sandbox
from ..sandbox.executors import Files
from . import meaning
from .defects import BrokenCheckError
from .from_tests import is_from_tests, require_tests, tests_in
from .harnesses import CHECK_HARNESS, PYTEST_HARNESS, CutOffError, call
from .meaning import Check

# Room for the longest reason as JSON, whatever program_output is.
VERDICT_CHARACTERS = 16 * meaning.REASON_CHARACTERS


async def require_check(check: str | Check, settings: Settings, files: Files) -> None:
    """Raise InputError if the check is broken, or can be seen to pass or reject every answer."""
    if not isinstance(check, str):
        with _as_input_error():
            return await asyncio.to_thread(meaning.require_sound, check)
    if settings.sandbox == "off":
        raise InputError(
            "A check given as source runs in the sandbox, which is off. Set sandbox to local or e2b."
        )
    if (tests := tests_in(check)) is not None:
        await asyncio.to_thread(require_tests, tests)
    await require_sandbox(settings)
    try:
        await _in_sandbox("examine", check, [], settings, files)
    except CutOffError as error:
        # Tests were run on a placeholder, and may wait for ever for what only a real answer does.
        if not is_from_tests(check):
            raise InputError(f"The check doesn't load. {error}") from None


async def rejection(
    check: str | Check, answer: str, question: str, settings: Settings, files: Files
) -> str | None:
    """Why the check rejects the answer, or None if it passes. A defect of its own raises InputError."""
    if not isinstance(check, str):
        with _as_input_error():
            return await _call_here(check, answer, question)
    try:
        return await _in_sandbox("judge", check, [answer, question], settings, files)
    except CutOffError as error:
        return f"The check did not finish. {error}"


async def _in_sandbox(
    function: str, check: str, arguments: list[str], settings: Settings, files: Files
) -> str | None:
    """The reason that a function of the check's harness gives, if any."""
    tests = tests_in(check)
    harness, source = (CHECK_HARNESS, check) if tests is None else (PYTEST_HARNESS, tests)
    given = [source.removeprefix("\ufeff"), *arguments]
    reason = await call(harness, function, given, settings, files, VERDICT_CHARACTERS)
    if not isinstance(reason, str | None):  # The answer shares its process with the harness.
        raise CutOffError("Its verdict could not be read.")
    return reason


async def _call_here(check: Check, answer: str, question: str) -> str | None:
    try:
        returned = await call_user_function(meaning.bind(check, answer, question))
    except (RipienoError, asyncio.CancelledError, KeyboardInterrupt):
        raise
    except BaseException as error:  # Among them what pytest.fail raises.
        raised = error.__cause__ if isinstance(error.__cause__, SystemExit | StopIteration) else error
        return await asyncio.to_thread(meaning.reason_from_error, raised, check)
    return meaning.reason_from(returned)


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except BrokenCheckError as error:
        raise InputError(str(error)) from None
