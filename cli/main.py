"""The `ripieno` command, and its exit statuses."""

import errno
import io
import os
import sys
from typing import Any

import click
from click.shell_completion import get_completion_class

from ..garbage import collect_less
from ..state.errors import InputError, RipienoError
from .ask import ask, resume
from .batch import batch
from .eval import evaluate
from .report import report
from .review import review
from .runs import forget, runs, show
from .score import score
from .serve import serve
from .serve_mcp import serve_mcp
from .terminal import note

WRONG_INPUT, SERVICE_FAILED, INTERRUPTED = 2, 3, 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RipienoError as error:
            note(f"Error: {error}", style="red")
            ctx.exit(WRONG_INPUT if isinstance(error, InputError) else SERVICE_FAILED)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            note(f"Error: {error.strerror}. Make room, and run the command again.", style="red")
            ctx.exit(WRONG_INPUT)
        except KeyboardInterrupt:
            note("Interrupted.", style="yellow")
            ctx.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="ripieno")
def ripieno() -> None:
    """Better answers from the language model you already have.

    \b
    Example:
      ripieno ask "What is the 100th prime?"
    """


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a shell's completion script.

    \b
    Example:
      eval "$(ripieno completion bash)"
    """
    if script := get_completion_class(shell):
        click.echo(script(ripieno, {}, "ripieno", "_RIPIENO_COMPLETE").source())


for command in (
    ask,
    runs,
    show,
    resume,
    forget,
    batch,
    review,
    evaluate,
    score,
    report,
    serve,
    serve_mcp,
    completion,
):
    ripieno.add_command(command)


def main() -> None:
    collect_less()
    # Answers are in any language, and a redirected stream on Windows is not UTF-8 by default.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        ripieno(prog_name="ripieno")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            # Python would wait for a thread that is downloading or converting a model.
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
