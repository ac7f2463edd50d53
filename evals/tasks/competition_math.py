"""MATH (Hendrycks et al. 2021): competition problems, whose answers are compared as mathematics."""

import asyncio
import re
from pathlib import Path

from ...answers.replies.marks import read_answer
from ...runs.tables.records import Record
from ...state.errors import InputError
from ...state.settings import Settings
from ..extra import require_extra
from ..scoring.math_equality import equal
from ..task import Problem, Score, Task
from .hub import hub_table

require_extra("math_verify")


class CompetitionMath(Task):
    template = "{input}\n\nAnswer with the exact result alone."

    def __init__(self, name: str, data_set: str, pattern: str) -> None:
        self.name = name
        self.data_set = data_set
        self.pattern = pattern

    def download(self) -> Path:
        return hub_table(self.name, self.data_set, self.pattern)

    def read(self, record: Record, seed: int) -> Problem:
        input = record.text("problem", "input", "question")
        target = record.optional_text("target", "answer") or _boxed(record.text("solution"))
        return self.pose(record.id, input, target)

    async def score(self, problem: Problem, answer: str | None, settings: Settings) -> Score:
        return Score(answer is not None and await asyncio.to_thread(equal, problem.target, answer))


def _boxed(solution: str) -> str:
    if target := read_answer(re.sub(r"\\boxed (\w)", r"\\boxed{\1}", solution.replace("\\fbox", "\\boxed"))):
        return target
    raise InputError("the solution has no \\boxed{} answer.")


TASKS = [
    CompetitionMath("math", "EleutherAI/hendrycks_math", "*/test-*.parquet"),
    CompetitionMath("math-500", "HuggingFaceH4/MATH-500", "test.jsonl"),
]
