"""A user's own questions, from a table with question and answer columns."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...runs.tables.headers import folded
from ...runs.tables.records import Record
from ...state.errors import InputError
from ..scoring.matching import matches
from ..task import Problem, Task

_THOUSANDS_OR_DECIMALS = re.compile(r"[^\w.,]*[1-9]\d{0,2}[.,]\d{3}[^\d,]*")


class OwnQuestions(Task):
    template = "{input}\n\nGive the answer alone, as briefly as you can."

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.path = path

    def problems(
        self, *, data: Path | None = None, generate: int | None = None, seed: int = 0
    ) -> Iterator[Problem]:
        if data is not None:
            raise InputError(f"{self.path} is already a file of questions. Leave out --data.")
        return super().problems(generate=generate, seed=seed)

    def download(self) -> Path:
        return self.path

    def read(self, record: Record, seed: int) -> Problem:
        question = record.text(folded(record.table.question_column()))
        target = record.text("answer", "target")
        # Spreadsheets save with semicolons where the comma is the decimal mark, but so do some people.
        if record.table.separator == ";" and _THOUSANDS_OR_DECIMALS.fullmatch(target):
            raise InputError(
                f"the answer {target!r} could have thousands or decimals. "
                "Write thousands with no separator, or add a 0 to the decimals."
            )
        return self.pose(record.id, question, target, record.images())

    def is_correct(self, problem: Problem, answer: str) -> bool:
        return matches(problem.target, answer)
