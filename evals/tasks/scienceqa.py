"""School science questions, many with a picture (Lu et al. 2022)."""

import json
from pathlib import Path

from ...runs.tables.records import Record
from ...state.errors import InputError
from ..scoring.options import MultipleChoice, label, with_options
from ..task import Problem
from .hub import hub_table


class ScienceQa(MultipleChoice):
    name = "scienceqa"

    def download(self) -> Path:
        return hub_table(self.name, "derek-thomas/ScienceQA", "data/test-*.parquet")

    def read(self, record: Record, seed: int) -> Problem:
        question = f"{record.optional_text('hint')}\n\n{record.text('question')}".strip()
        choices, answer = _choices(record.text("choices")), record.text("answer")
        input = with_options(question, choices)
        if answer not in map(str, range(len(choices))):
            raise InputError(f"the answer must be the index of a choice, from 0 to {len(choices) - 1}.")
        return self.pose(record.id, input, label(int(answer)), record.images())


def _choices(text: str) -> list[str]:
    try:
        choices = json.loads(text)
    except (ValueError, RecursionError):
        choices = None
    if not isinstance(choices, list):
        raise InputError('the choices must be a JSON list, such as ["solid", "liquid"].')
    return [str(choice) for choice in choices]


TASKS = [ScienceQa()]
