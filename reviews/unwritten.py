"""Writes verdicts into an output. That can take seconds, so it may wait until the process ends."""

import atexit
import sys
from pathlib import Path

from ..runs.output.output import Output, folder_of
from ..state.errors import InputError

_reviewed: set[Path] = set()


def write(output: Path) -> str | None:
    try:
        return Output(output).write()
    except InputError as error:
        saved = f"Your corrections are saved, but {output.name} doesn't have them yet."
        raise InputError(f"{saved} {error}") from None


def catch_up(output: Path) -> None:
    _reviewed.discard(output)  # If it fails, the user is told now, and needn't be again at the exit.
    if Output(output).is_stale() and (remark := write(output)):
        print(remark, file=sys.stderr)


def catch_up_at_exit(output: Path) -> None:
    _reviewed.add(output)


@atexit.register
def _catch_up_all() -> None:
    for output in list(_reviewed):
        try:
            if folder_of(output).is_dir():
                catch_up(output)
        except InputError as error:
            print(error, file=sys.stderr)
