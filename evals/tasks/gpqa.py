"""Graduate-level science questions (Rein et al. 2023). Their authors ask that they not be published."""

from pathlib import Path
from random import Random

from ...runs.tables.records import Record
from ..scoring.options import MultipleChoice, label, with_options
from ..task import Problem
from .hub import hub_table


class Gpqa(MultipleChoice):
    def __init__(self, name: str, file: str) -> None:
        self.name = name
        self.file = file

    def download(self) -> Path:
        return hub_table(self.name, "Idavidrein/gpqa", self.file)

    def read(self, record: Record, seed: int) -> Problem:
        question, right = record.text("question"), record.text("correct answer")
        options = [right, *(record.text(f"incorrect answer {number}") for number in (1, 2, 3))]
        Random(f"{seed} {question}").shuffle(options)
        return self.pose(record.id, with_options(question, options), label(options.index(right)))


TASKS = [Gpqa("gpqa", "gpqa_main.csv"), Gpqa("gpqa-diamond", "gpqa_diamond.csv")]
