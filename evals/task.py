"""A task poses problems and scores answers to them. A graph sees a problem's question, never its target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from ..runs.jobs import ChooseExamples
from ..runs.tables.formats import read_table
from ..runs.tables.questions import Turns
from ..runs.tables.records import Record, records_of
from ..runs.tables.row_files import RowFile
from ..runs.tables.table import Table
from ..state.errors import InputError
from ..state.request import FormName
from ..state.result import Usage
from ..state.settings import Settings

Check = Callable[[str], Any]
"""Returns, or resolves to, True or the reason why the answer is wrong."""


@dataclass(frozen=True)
class Problem:
    id: str
    question: str
    """The whole text that every strategy gets: the input and the wanted form of the answer."""
    target: str
    input: str
    images: tuple[str, ...] = ()
    earlier: Turns = ()
    """The conversation before the question."""
    file: RowFile | None = None
    draft: str | None = None
    """An answer from elsewhere, which is checked and scored in place of a new one."""
    examples: ChooseExamples | None = None
    preamble: str = ""
    """What the other questions begin with too."""
    own_id: str | None = None
    """What the user's table calls it."""


@dataclass(frozen=True)
class Score:
    correct: bool
    usage: Usage | None = None
    """What a model grader used."""
    credit: float | None = None
    """A model grader's mark, from 0 to 1."""


class Task:
    """A task sets `name` and `template`, and defines `download` and `is_correct`. The rest is optional."""

    name: str
    template: str = "{input}"
    """The question. It says what form the answer takes, and nothing of how to find it."""
    form: FormName | None = "exact"
    """What `auto` is told, so that it needs no plan. None where the answers are of several kinds."""
    graded: bool = False
    """Whether a model does the scoring, which then costs money."""
    grader: str | None = None
    """That model, where the user chose it for this task."""

    def download(self) -> Path:
        """The published problems, as a table in the cache."""
        raise NotImplementedError

    def is_correct(self, problem: Problem, answer: str) -> bool:
        raise NotImplementedError

    def read(self, record: Record, seed: int) -> Problem:
        input = record.text("input", "question")
        target = (record.optional_text if self.has_check else record.text)("target", "answer")
        return self.pose(record.id, input, target)

    def pose(self, id: str, input: str, target: str, images: tuple[str, ...] = ()) -> Problem:
        self.validate(input, target)
        return Problem(id, self.template.format(input=input), target, input, images)

    def validate(self, input: str, target: str) -> None:
        """Raises InputError for an input or a target that this task could not score."""

    def invent(self, random: Random) -> Iterator[tuple[str, str]]:
        """Fresh inputs with their targets, for as long as there are any."""
        raise InputError(f"{self.name} can't generate problems. Leave out --generate.")

    def check(self, problem: Problem, settings: Settings) -> Check:
        """For --with-check, where the input is enough to tell a right answer. It never reads the target."""
        raise NotImplementedError

    @property
    def has_check(self) -> bool:
        return type(self).check is not Task.check

    async def require(self, settings: Settings) -> None:
        """Raises InputError if these settings leave no way to score an answer."""

    async def score(self, problem: Problem, answer: str | None, settings: Settings) -> Score:
        return Score(answer is not None and self.is_correct(problem, answer))

    def score_fields(self, problem: Problem, answer: str | None) -> dict[str, bool]:
        """Where answers have fields: whether each one that the target gives is right."""
        return {}

    def problems(
        self,
        *,
        data: Path | None = None,
        generate: int | None = None,
        seed: int = 0,
        read: Callable[[Path], Table] = read_table,
    ) -> Iterator[Problem]:
        if generate is None:
            return self._read_all(data, seed, read)
        if data is not None:
            raise InputError("Give --data or --generate, not both.")
        return self._generate(generate, seed)

    def _read_all(self, data: Path | None, seed: int, read: Callable[[Path], Table]) -> Iterator[Problem]:
        for record in records_of(read(data or self.download())):
            with record.located():
                problem = self.read(record, seed)
            yield problem

    def _generate(self, count: int, seed: int) -> Iterator[Problem]:
        invented = self.invent(Random(f"{self.name} {seed}"))
        seen: set[str] = set()
        while len(seen) < count:
            if (pair := next(invented, None)) is None:
                raise InputError(f"{self.name} has only {len(seen):,} different problems. Lower --generate.")
            input, target = pair
            if input not in seen:
                seen.add(input)
                yield self.pose(f"seed{seed}-{len(seen)}", input, target)


class CheckableTask(Task):
    """A task whose answers are judged from the input alone, so its check and its score are one function."""

    def flaw(self, input: str, answer: str) -> str | None:
        """Why the answer is wrong, without giving the right one away."""
        raise NotImplementedError

    def is_correct(self, problem: Problem, answer: str) -> bool:
        return self.flaw(problem.input, answer) is None

    def check(self, problem: Problem, settings: Settings) -> Check:
        input = problem.input
        return lambda answer: self.flaw(input, answer) or True
