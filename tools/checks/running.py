"""A user's check of an answer: source that runs in the sandbox, or a function that runs here."""

import asyncio
import json
from collections.abc import Callable, Mapping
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
