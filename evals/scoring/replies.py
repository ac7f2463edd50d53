"""Scores a file of replies that were made elsewhere."""

from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from ...answers.replies.marks import read_answer
from ...runs.tables.formats import read_table
from ...runs.tables.records import Record, records_of
from ...state.errors import InputError
from ...state.settings import Settings
from ..task import Problem, Task


async def score_replies(tasks: list[Task], path: Path, settings: Settings) -> AsyncIterator[dict[str, Any]]:
    """A verdict for each row, in order. A bad row is refused before the first verdict."""
    table = read_table(path)
    for record in records_of(table):
        _problem(tasks, record)
    for task in tasks:
        await task.require(settings)
    for record in records_of(table):
        task, problem = _problem(tasks, record)
        answer = read_answer(record.optional_text("output"))
        score = await task.score(problem, answer, settings)
        graded = {} if score.credit is None else {"credit": score.credit, "usage": score.usage}
        yield {"answer": answer, "correct": score.correct, **graded}


def _problem(tasks: list[Task], record: Record) -> tuple[Task, Problem]:
    """Of several tasks, such as MGSM's ten, a row's `task` column picks one."""
    with record.located():
        record.table.column("output")
        by_name = {task.name: task for task in tasks}
        name = record.optional_text("task").lower() if len(tasks) > 1 else ""
        if name and name not in by_name:
            raise InputError(f"the task {name[:40]!r} is not one of {', '.join(by_name)}.")
        task = by_name.get(name, tasks[0])
        # A reply's row has a plain input and target, whatever columns the task's own data has.
        return task, Task.read(task, record, seed=0)
