"""Sends a harness into the sandbox as text, and calls one of its functions there."""

from pathlib import Path
from typing import Any

from pydantic_core import from_json

from ...state.errors import InputError
from ...state.settings import Settings
from ..sandbox.executors import Files, outcome_of

Harness = dict[str, str]
"""The text of each module. Each comes after those that it imports, and the last has the functions."""


def _texts(*modules: str) -> Harness:
    return {name: Path(__file__).with_name(f"{name}.py").read_text(encoding="utf-8") for name in modules}


_COURIER = _texts("courier")["courier"]
# A sandbox preloads every package that these texts name, so the common ones must not name pytest.
_COMMON = _texts("syntax", "defects", "meaning", "unseen")
CHECK_HARNESS = _COMMON | _texts("check_harness")
PYTEST_HARNESS = _COMMON | _texts("definitions", "solution", "pytest_run", "pytest_harness")
TRIAL_HARNESS = PYTEST_HARNESS | _texts("trial_harness")


class CutOffError(Exception):
    """The harness gave no reply. The message says how it ended."""


async def call(
    harness: Harness, function: str, arguments: list[Any], settings: Settings, files: Files, characters: int
) -> Any:
    """What the function returns. A defect that it finds in the check raises InputError.

    The reply is read from `ans` alone, never from what was printed. It may have up to `characters`.
    """
    program = f"{_COURIER}\nans = deliver({harness!r}, {function!r}, *{arguments!r})"
    outcome = await outcome_of(program, settings.model_copy(update={"program_output": characters}), files)
    try:
        reply = from_json(outcome.ans or "")  # Unlike `json`, it refuses half of a surrogate pair.
    except ValueError:
        reply = None
    match reply:
        case {"defect": str(defect)}:
            raise InputError(defect)
        case {"returned": returned}:
            return returned
    raise CutOffError(outcome.error or "It exited early.")
