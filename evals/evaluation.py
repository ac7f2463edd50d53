"""An evaluation: every strategy on every problem of some tasks, scored."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..runs import log
from ..runs.failures import SpentBeforeFailing, spent_before
from ..runs.folder import lasting_settings, writing
from ..runs.jobs import SampleJob, SampleTally
from ..runs.runner import Runner
from ..runs.variants import parse_variants
from ..state.errors import InputError, ServiceError
from ..state.result import Result, add_usage, no_usage
from ..state.settings import Settings
from .task import Problem, Score, Task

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

    def __post_init__(self) -> None:
        names = [task.name for task in self.tasks]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"Two of the tasks are named {twice}. Give each once, or rename a file.")
        if self.data and len(names) > 1:
            raise InputError(f"--data is the file of one task, but there are {len(names)}. Name just one.")
        if self.with_check and not any(task.check for task in self.tasks):
            raise InputError(f"There is no check for {', '.join(names)}. Leave out --with-check.")

    async def run(self, folder: Path, runner: Runner) -> SampleTally:
        source = "generated" if self.generate else "read"
        lasting = {
            **lasting_settings(self.settings),
            "seed": self.seed,
            **{f"problems of {task.name}": source for task in self.tasks},
        }
        for task in self.tasks:
            await task.require(Settings(**self.settings))
        with writing(folder):
            return await runner.run(self.jobs, folder, lasting)

    def jobs(self) -> Iterator[SampleJob]:
        """Problem by problem, so that a run which is stopped has compared the strategies on the same ones."""
        variants = parse_variants(self.strategies, self.settings)
        # The shared settings, so that one grader marks every variant.
        settings = Settings(**self.settings)
        for task in self.tasks:
            for problem in self._problems(task):
                check = task.check(problem, settings) if self.with_check and task.check else None
                for variant in variants:
                    yield SampleJob(
                        task=task.name,
                        id=problem.id,
                        place=f"{task.name}, problem {problem.id}",
                        variant=variant,
                        question=problem.question,
                        target=problem.target,
                        images=problem.images,
                        check=check,
                        # The other strategies keep their published prompts.
                        form=task.form if variant.strategy == "auto" else None,
                        mark=partial(_mark, task, problem, settings, variant.strategy in DEBATES),
                    )

    def _problems(self, task: Task) -> Iterator[Problem]:
        seen: set[str] = set()
        problems = task.problems(data=self.data, generate=self.generate, seed=self.seed)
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


async def _mark(
    task: Task, problem: Problem, settings: Settings, by_round: bool, result: Result
) -> log.Entry:
    verdicts = {step["round"]: step["answer"] for step in result["steps"] if step["kind"] == "verdict"}
    rounds = list(verdicts.values()) if by_round else []
    scores: dict[str | None, Score] = {None: Score(False)}
    grading = no_usage()
    for answer in (result["answer"], *rounds):
        if answer not in scores:
            try:
                scores[answer] = await task.score(problem, answer, settings)
            except ServiceError as error:
                raise SpentBeforeFailing(str(error), add_usage(grading, spent_before(error))) from error
            grading = add_usage(grading, scores[answer].usage or no_usage())
    final = scores[result["answer"]]
    marks: log.Entry = {"correct": final.correct}
    if final.credit is not None:
        marks["credit"] = final.credit
    if by_round:
        marks["correct_by_round"] = [scores[answer].correct for answer in rounds]
    if any(score.usage for score in scores.values()):
        marks["grader_usage"] = grading
    return marks
