"""The benchmarks, one file each."""

import os
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

from ...state.errors import InputError
from ..task import Task

LANGUAGES = ("bn", "de", "es", "fr", "ja", "ru", "sw", "te", "th", "zh")

# Each module lists its tasks in TASKS, and is imported only when one of them is wanted.
_MODULES = {
    "game-of-24": "game_of_24",
    "checkmate-in-one": "checkmate_in_one",
    "geometric-shapes": "geometric_shapes",
    "multistep-arithmetic": "multistep_arithmetic",
    "word-sorting": "word_sorting",
    "python-puzzles": "python_puzzles",
    "mgsm": "mgsm",
    **{f"mgsm-{language}": "mgsm" for language in LANGUAGES},
    "sonnets": "sonnets",
    "math": "competition_math",
    "math-500": "competition_math",
    "gpqa": "gpqa",
    "gpqa-diamond": "gpqa",
    "scienceqa": "scienceqa",
    "mm-vet": "mm_vet",
}
TASK_NAMES = tuple(_MODULES)


def find_tasks(name: str, **for_own_questions: Any) -> list[Task]:
    """The task of this name, a family such as mgsm, or the questions in the file at this path."""
    if module := _MODULES.get(name.lower()):
        tasks: list[Task] = import_module(f".{module}", __name__).TASKS
        return [task for task in tasks if task.name == name.lower()] or list(tasks)
    if os.path.isfile(name):  # noqa: PTH113 (Path raises for a long name)
        from .own_questions import OwnQuestions

        return [OwnQuestions(Path(name), **for_own_questions)]
    known = get_close_matches(name, TASK_NAMES) or TASK_NAMES
    raise InputError(
        f"There is no task or file {name[:200]!r}. "
        f"Give a CSV, JSON Lines or Excel file, or one of: {', '.join(known)}."
    )
