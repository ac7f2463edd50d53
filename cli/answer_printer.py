"""Prints an answer on standard output: as it is written where that is possible, or else whole."""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress

import click

from .terminal import plain


class AnswerPrinter:
    """Whatever the pieces, the output is that of the whole text."""

    def __init__(self) -> None:
        self.has_begun = False
        self.is_writing = False
        self._held = ""

    def listener(self) -> Callable[[str], None]:
        """For the setting `on_words`. It stops the current task once nobody reads, as after `| head`."""
        from asyncio import current_task

        task = current_task()
        assert task is not None

        def on_words(piece: str) -> None:
            try:
                self._write(piece)
            except BrokenPipeError:
                # Raised inside the model's call, it would pass for a fault of the connection.
                task.cancel()

        return on_words

    def end(self) -> None:
        """Raises BrokenPipeError if nobody reads, on which Click ends the command quietly."""
        if self.is_writing:
            self.is_writing = False
            click.echo(plain(self._held))

    def _write(self, piece: str) -> None:
        self.has_begun = self.is_writing = True
        text = self._held + piece
        # A carriage return is spelled out unless a line feed follows it, maybe in the next piece.
        ready = text.removesuffix("\r")
        self._held = text[len(ready) :]
        click.echo(plain(ready), nl=False)


def words_if_wanted(as_json: bool) -> AnswerPrinter | None:
    """A file is written at the end, so that it never holds half an answer."""
    return None if as_json or _writing_to_file() else AnswerPrinter()


def print_whole(answer: str) -> None:
    # A file gets the very text that was checked. A pipe may well end in a terminal.
    click.echo(answer if _writing_to_file() else plain(answer), nl=not answer.endswith("\n"), color=True)


def _writing_to_file() -> bool:
    with suppress(OSError):
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False
