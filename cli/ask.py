"""`ripieno ask` and `ripieno resume`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .answer_printer import AnswerPrinter, print_whole, words_if_wanted
from .options import (
    FILE,
    check_options,
    complete_strategy,
    draft_options,
    examples_option,
    instruction_options,
    saved_settings_options,
    with_model,
)
from .terminal import note, one_line, plain, plain_json

if TYPE_CHECKING:
    from ..runs.saved.store import SavedRun
    from ..state.result import Result

MOST_SOURCES = 5
"""Lines for them below an answer. An examined text has a source for each claim."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON.")
explain_option = click.option("--explain", is_flag=True, help="Print the reasoning after the answer.")
save_option = click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to put the files that the answer's program wrote, or the tests of code.",
)


@click.command()
@click.argument("question", default="-")
@click.option("-c", "--continue", "follow_up", is_flag=True, help="Ask the next question of the latest run.")
@click.option("--run", "earlier_run", metavar="RUN", help="Ask the next question of this run.")
@click.option(
    "-s",
    "--strategy",
    metavar="NAME",
    shell_complete=complete_strategy,
    help="auto (the default), meta, debate, a single method or a baseline.",
)
@click.option("--image", "images", type=FILE, multiple=True, help="A PNG, JPEG, WebP or GIF. Repeat it.")
@click.option(
    "--file",
    "files",
    type=click.Path(exists=True, allow_dash=True, path_type=Path),
    multiple=True,
    help="A document, table, mail, scan or folder to ask about; - is standard input. Repeat it.",
)
@draft_options
@examples_option
@save_option
@instruction_options
@check_options
@json_option
@explain_option
@saved_settings_options
def ask(
    question: str,
    follow_up: bool,
    earlier_run: str | None,
    strategy: str | None,
    images: tuple[Path, ...],
    files: tuple[Path, ...],
    draft: str | None,
    examples: Path | None,
    save: Path | None,
    inputs: dict[str, Any],
    check: str | None,
    as_json: bool,
    explain: bool,
    settings: dict[str, Any],
) -> None:
    """Answer a question. With - or no QUESTION, read it from standard input.

    Input that is piped in beside a QUESTION is attached. A follow-up (-c or --run) keeps the earlier run's
    conversation, files, system text, strategy and settings, and flags replace them.

    \b
    Examples:
      ripieno ask -s debate -m openai:NAME "What is the 100th prime?"
      cat build.log | ripieno ask "Why did this fail?"
      ripieno ask -c "How do I fix it?"
      ripieno ask --file lease.pdf --draft-file summary.txt "Summarise the lease."
    """
    import asyncio

    from ..runs.saved.follow_ups import Earlier, earlier_in
    from .inputs import attachments, examples_in, question_from_standard_input
    from .session import start, with_flags

    _require_room(save)
    earlier = asyncio.run(earlier_in(earlier_run)) if follow_up or earlier_run is not None else Earlier()
    if earlier.runs:
        note(f"Following run {earlier.runs[-1]}.")
    attached = attachments(images, files, beside_question=question != "-", taken=earlier.files)
    question = question_from_standard_input() if question == "-" else question
    if click.get_current_context().params["system"] == "":
        inputs["system"] = ""  # Takes back an earlier run's.
    inputs |= {} if draft is None else {"draft": draft}
    if examples:
        inputs["examples"] = examples_in(examples, inputs)
    given = earlier.inputs_with({"question": question, **attached, "check": check, **inputs})
    if strategy is None:
        strategy = earlier.strategy if draft is None else "auto"  # No other can check a draft.
    settings = with_model(with_flags(earlier.settings_for(strategy, given), settings))
    words = words_if_wanted(as_json)
    _conclude(
        asyncio.run(start(strategy, given, settings, earlier.runs, words)), words, as_json, explain, save
    )


@click.command()
@click.argument("run", required=False)
@save_option
@json_option
@explain_option
@saved_settings_options
def resume(
    run: str | None, save: Path | None, as_json: bool, explain: bool, settings: dict[str, Any]
) -> None:
    """Finish an interrupted run, by default the latest. Flags replace the run's own settings.

    \b
    Example:
      ripieno resume 3f9c21ab
    """
    import asyncio

    from .session import carry_on

    _require_room(save)
    words = words_if_wanted(as_json)
    _conclude(asyncio.run(carry_on(run, settings, words)), words, as_json, explain, save)


def _require_room(folder: Path | None) -> None:
    from ..documents.saving import require_folder

    if folder:
        require_folder(folder)


def _conclude(
    run: "SavedRun", words: AnswerPrinter | None, as_json: bool, explain: bool, save: Path | None
) -> None:
    from ..answers.evidence.telling import draft_failure
    from .transcript import doubts, remarks, sides, sources, summary

    result = run.result
    assert result is not None
    if as_json:
        click.echo(plain_json(result))
    elif result["answer"] is not None:
        if not (words and words.has_begun):
            print_whole(result["answer"])
        # A run that 0.1.0 finished has no explanation.
        if explain and (explanation := result.get("explanation")):
            click.echo(f"\n{plain(explanation)}")
    note(summary(result))
    if failure := draft_failure(result):
        note(failure, style="red")
    for side in sides(result):
        note(side, style="yellow")
    for doubt in doubts(result):
        note(f"Doubt: {doubt}", style="yellow")
    for remark in remarks(result):
        note(f"Remark: {remark}", style="none")
    quotes = sources(result)
    shown = quotes if len(quotes) <= MOST_SOURCES else quotes[: MOST_SOURCES - 1]
    for source in shown:
        note(source)
    if more := len(quotes) - len(shown):
        note(f"There are {more} more sources. See them with: ripieno show {run.id}")
    for left_out in dict.fromkeys(step["left_out"] for step in result["steps"] if "left_out" in step):
        note(left_out, style="yellow")
    for withheld in dict.fromkeys(step["text"] for step in result["steps"] if "withheld" in step):
        note(withheld, style="yellow")
    _hand_over_outputs(result, run.id, save)
    if result["answer"] is None:
        if explanation := result.get("explanation"):
            note(explanation, style="yellow")
        raise click.exceptions.Exit(1)


def _hand_over_outputs(result: "Result", run_id: str, save: Path | None) -> None:
    from ..documents.saving import save_outputs

    outputs, steps = result.get("outputs", {}), result["steps"]
    keeping = f"ripieno resume {run_id} --save DIR"
    written = {name for step in steps for name in step.get("wrote", ())}
    tests = outputs.keys() - written if any(step["kind"] == "tests" for step in steps) else set()
    if save:
        for path in save_outputs(outputs, save):
            note(f"Saved {path}", style="green")
        if len(tests) == 1:  # SQL or a pattern comes with a module that holds it.
            note("To run the tests, save the answer beside them as solution.py.")
        return
    if names := one_line(", ".join(name for name in outputs if name not in tests)):
        note(f"The program wrote {names}. Keep that with: {keeping}", style="yellow")
    if tests:
        note(f"Tests were written for this code. Keep them with: {keeping}")
