"""`ripieno ask` and `ripieno resume`."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..state.errors import InputError
from .options import FILE, check_options, complete_strategy, settings_options, with_model
from .terminal import note, plain, plain_json

if TYPE_CHECKING:
    from ..state.result import Result

json_option = click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON.")
explain_option = click.option("--explain", is_flag=True, help="Print the reasoning after the answer.")


@click.command()
@click.argument("question", default="-")
@click.option(
    "-s",
    "--strategy",
    default="auto",
    metavar="NAME",
    shell_complete=complete_strategy,
    help="auto (the default), meta, debate, a single method or a baseline.",
)
@click.option("--image", "images", type=FILE, multiple=True, help="A PNG, JPEG, WebP or GIF. Repeat it.")
@click.option("--file", "files", type=FILE, multiple=True, help="A text file to ask about. Repeat it.")
@check_options
@json_option
@explain_option
@settings_options
def ask(
    question: str,
    strategy: str,
    images: tuple[Path, ...],
    files: tuple[Path, ...],
    check: str | None,
    as_json: bool,
    explain: bool,
    settings: dict[str, Any],
) -> None:
    """Answer a question. With - or no QUESTION, read it from standard input.

    \b
    Example:
      ripieno ask -s debate -m openai:NAME "What is the 100th prime?"
    """
    import asyncio

    from ..tools.documents.files import read_files
    from ..tools.documents.images import read_image
    from .session import start

    given = {
        "question": _from_standard_input() if question == "-" else question,
        "images": [read_image(path) for path in images],
        "files": read_files(files),
        "check": check,
    }
    _conclude(asyncio.run(start(strategy, given, with_model(settings))), as_json, explain)


@click.command()
@click.argument("run", required=False)
@json_option
@explain_option
@settings_options
def resume(run: str | None, as_json: bool, explain: bool, settings: dict[str, Any]) -> None:
    """Finish an interrupted run, by default the latest. Flags replace the run's own settings.

    \b
    Example:
      ripieno resume 3f9c21ab
    """
    import asyncio

    from .session import carry_on

    _conclude(asyncio.run(carry_on(run, settings)), as_json, explain)


def _from_standard_input() -> str:
    from ..runtime.request import MAX_QUESTION

    if sys.stdin.isatty():
        note("Type the question, then Ctrl-D.")
    try:
        question = click.open_file("-", encoding="utf-8-sig").read(MAX_QUESTION + 1)
    except UnicodeDecodeError:
        raise InputError(
            "Standard input is not UTF-8 text. Convert it, or pass an image with --image."
        ) from None
    if len(question) > MAX_QUESTION:
        raise InputError(
            f"The question is over the limit of {MAX_QUESTION:,} characters. Use --file for data."
        )
    return question.strip()


def _writing_to_file() -> bool:
    with suppress(OSError):
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False


def _conclude(result: "Result", as_json: bool, explain: bool) -> None:
    from .transcript import sides, summary

    if as_json:
        click.echo(plain_json(result))
    elif result["answer"] is not None:
        # A file gets the very text that was checked. A pipe may well end in a terminal.
        click.echo(result["answer"] if _writing_to_file() else plain(result["answer"]), color=True)
        # A run that 0.1.0 finished has no explanation.
        if explain and (explanation := result.get("explanation")):
            click.echo(f"\n{plain(explanation)}")
    note(summary(result))
    for side in sides(result):
        note(side, style="yellow")
    if result["answer"] is None:
        raise click.exceptions.Exit(1)
