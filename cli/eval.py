"""`ripieno eval`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..state.errors import InputError
from .options import complete_strategy, examples_option, instruction_options, settings_options, with_model
from .progress import conclude, progress, runner_options, server_option
from .report import show_report
from .table_options import table_options
from .terminal import note

if TYPE_CHECKING:
    from ..runs.jobs import SampleTally
    from ..runs.tables.source import TableOptions
    from ..runs.totals import Amounts

EXAMPLE = """\b
Example:
  ripieno eval game-of-24 --generate 20 -s cot -s auto -s mad:agents=program --out results
  ripieno eval mail.csv --template "Sort: {text}" --choice spam --choice ham -s auto --out results
"""


@click.command("eval", epilog=EXAMPLE)
@click.argument("names", metavar="TASK...", nargs=-1, required=True)
@click.option(
    "-s",
    "--strategy",
    "strategies",
    metavar="NAME[:SETTING=VALUE,...]",
    multiple=True,
    shell_complete=complete_strategy,
    required=True,
    help="A strategy to measure, perhaps with settings of its own. Repeat it.",
)
@click.option(
    "--out",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for the samples and the report.",
)
@click.option(
    "--data", type=click.Path(path_type=Path), help="Read the task from this file, with no download."
)
@click.option("--generate", type=click.IntRange(1), metavar="N", help="Make N fresh problems for each task.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Take the first N problems of each task.")
@click.option(
    "--seed", type=int, default=0, show_default=True, help="For fresh problems and shuffled options."
)
@click.option("--with-check", is_flag=True, help="Give every strategy the task's own check.")
@click.option("--images-only", is_flag=True, help="Leave out the problems that have no image.")
@click.option(
    "--list-targets",
    type=click.Choice(["any", "whole"]),
    help="In your own file, whether any item of a list of answers is right, or only the whole list.",
)
@click.option("--grader", metavar="MODEL", help="In your own file, this model marks answers in other words.")
@server_option
@click.option("--target-column", metavar="COLUMN", help="In your own file, the column of right answers.")
@table_options
@examples_option
@instruction_options
@runner_options
@settings_options
def evaluate(
    names: tuple[str, ...],
    strategies: tuple[str, ...],
    folder: Path,
    url: str | None,
    list_targets: str | None,
    grader: str | None,
    target_column: str | None,
    options: TableOptions,
    examples: Path | None,
    inputs: dict[str, Any],
    workers: int,
    totals: Amounts,
    settings: dict[str, Any],
    **selection: Any,
) -> None:
    """Measure strategies on benchmarks, or on your own questions.

    TASK is a benchmark's name, a table or workbook with question and answer columns, or a reviewed output.
    With --template any table will do, and with --schema each field is scored.
    Run the same command again to continue after any interruption.
    """
    from ..background import run_as_a_command
    from ..evals.evaluation import Evaluation
    from ..evals.tasks import find_tasks
    from ..evals.tasks.own_questions import OwnQuestions
    from ..runs.examples import Examples
    from ..runs.reviewed import Reviewed
    from ..runs.runner import Runner
    from ..runs.upgrades.cells import answered_with_stored_cells

    # A column of right answers that the user names stands in every row, and so outranks a review.
    reviews = [] if target_column else [one for name in names if (one := Reviewed.at(Path(name)))]
    if reviews and len(names) > 1:
        raise InputError(f"{reviews[0].output.path} brings its batch's template. Evaluate it by itself.")
    if reviewed := next(iter(reviews), None):
        options, inputs = reviewed.options_beside(options), reviewed.inputs_beside(inputs)
    shape = {name: inputs.get(name) for name in ("schema", "choices")}
    scoring = {"list_targets": list_targets, "grader": grader, "target_column": target_column}
    taught = examples and Examples(examples, options, inputs, target_column)
    reading = {"options": options, "examples": taught, "reviewed": reviewed}
    tasks = [task for name in names for task in find_tasks(name, **reading, **scoring, **shape)]
    own = [task for task in tasks if isinstance(task, OwnQuestions)]
    for_own = {**vars(options), "grader": grader, "target_column": target_column, "examples": examples}
    for name, value in for_own.items():
        if value is not None and not own:
            flag = f"--{name.replace('_', '-')}"
            raise InputError(f"{flag} is for a file of your own questions. Leave it out for a benchmark.")
    if any(value is not None for value in shape.values()) and len(own) < len(tasks):
        raise InputError("A benchmark has its own form of answer. Leave out --schema and --choice.")
    for task in own:
        task.older_answers = (
            answered_with_stored_cells(folder) if task.source.table.kind == "workbook" else set()
        )
        for remark in task.remarks():
            note(remark)
    if taught:
        note(taught.remark)
        selection["examples"] = taught.digest
    asking: dict[str, Any] = {}
    if url is not None:
        from ..runs.remote import asking_on

        settings, asking = asking_on(url, settings)
    selection |= {"template": options.template, "draft_column": options.draft_column}
    evaluation = Evaluation(tasks, list(strategies), with_model(settings), inputs=inputs, **selection)
    if evaluation.with_check and (unchecked := [task.name for task in tasks if not task.has_check]):
        note(f"These tasks have no check, and run without one: {', '.join(unchecked)}.")
    with progress(_describe) as watch:
        tally = run_as_a_command(evaluation.run(folder, Runner(workers, totals, watch, **asking)))
    if tally.rescored:
        note(f"The target or the mark of {tally.rescored:,} earlier samples was corrected.")
    if tally.finished:
        show_report(folder)
    conclude(tally)


def _describe(tally: SampleTally) -> str:
    from ..runs.wording import spending

    accuracy = f"{tally.correct / tally.finished:.0%} right, " if tally.finished else ""
    return accuracy + spending(tally)
