"""An evaluation: every strategy on every problem of some tasks, scored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..runs.folder import lasting_settings, merge_settings, writing
from ..runs.jobs import SampleJob, SampleTally
from ..runs.runner import Runner
from ..runs.tables.formats import read_table
from ..runs.tables.table import Table
from ..runs.variants import parse_variants
from ..state.errors import InputError
from ..state.settings import Settings
from .marks import mark
from .rescoring import rescore
from .task import Problem, Task

DEBATES = ("debate", "mad")
"""The strategies that run all their rounds, so that each round can be scored."""


@dataclass(frozen=True)
class Evaluation:
    tasks: list[Task]
    strategies: list[str]
    settings: dict[str, Any]
    data: Path | None = None
    generate: int | None = None
    limit: int | None = None
    seed: int = 0
    with_check: bool = False
    images_only: bool = False
    inputs: dict[str, Any] = field(default_factory=dict)
    """The system text, schema or choices."""
    template: str | None = None
    """As the user's own tasks were given it."""
    draft_column: str | None = None
    examples: str | None = None
    """Their digest."""
    _read: Callable[[Path], Table] = field(default_factory=lambda: cache(read_table), init=False)
    """Every pass over a file reads one snapshot of it."""

    def __post_init__(self) -> None:
        names = [task.name for task in self.tasks]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"Two of the tasks are named {twice}. Give each once, or rename a file.")
        if self.data and len(names) > 1:
            raise InputError(f"--data is the file of one task, but there are {len(names)}. Name just one.")
        if self.with_check and not any(task.has_check for task in self.tasks):
            raise InputError(f"There is no check for {', '.join(names)}. Leave out --with-check.")

    async def run(self, folder: Path, runner: Runner) -> SampleTally:
        source = "generated" if self.generate else "read"
        lasting = {
            **lasting_settings(self.settings, template=self.template, **self.inputs),
            "draft_column": self.draft_column,
            "examples": self.examples,
            "seed": self.seed,
            **{f"problems of {task.name}": source for task in self.tasks},
        }
        for task in self.tasks:
            await task.require(Settings(**self.settings))
        with writing(folder):
            merge_settings(folder, lasting)  # A folder that is refused must be left as it was.
            problems = ((task, problem) for task in self.tasks for problem in self._problems(task))
            rescored = await rescore(folder, problems, Settings(**self.settings), runner.workers)
            return replace(await runner.run(self.jobs, folder, lasting), rescored=rescored)

    def jobs(self) -> Iterator[SampleJob]:
        """Problem by problem, so that a run which is stopped has compared the strategies on the same ones."""
        variants = parse_variants(self.strategies, self.settings)
        # The shared settings, so that one grader marks every variant.
        settings = Settings(**self.settings)
        for task in self.tasks:
            for problem in self._problems(task):
                check = task.check(problem, settings) if self.with_check and task.has_check else None
                for variant in variants:
                    yield SampleJob(
                        task=task.name,
                        id=problem.id,
                        own_id=problem.own_id,
                        place=f"{task.name}, problem {problem.id}",
                        variant=variant,
                        question=problem.question,
                        preamble=problem.preamble,
                        target=problem.target,
                        images=problem.images,
                        earlier=problem.earlier,
                        file=problem.file,
                        draft=problem.draft,
                        examples=problem.examples,
                        inputs=self.inputs,
                        check=check,
                        # The other strategies keep their published prompts.
                        form=task.form if variant.strategy == "auto" else None,
                        mark=partial(mark, task, problem, settings, variant.strategy in DEBATES),
                    )

    def _problems(self, task: Task) -> Iterator[Problem]:
        seen: set[str] = set()
        problems = task.problems(data=self.data, generate=self.generate, seed=self.seed, read=self._read)
        wanted = (problem for problem in problems if problem.images or not self.images_only)
        for problem in islice(wanted, self.limit):
            if problem.id in seen:
                raise InputError(
                    f"{task.name} has two problems with the id {problem.id!r}. Make each unique."
                )
            seen.add(problem.id)
            yield problem
        if not seen:
            raise InputError(
                f"{self.data or task.name} has no problems{' with an image' * self.images_only}."
            )
