"""Whether standard input was meant for this command. A script often hands its own down by accident."""

import io
import os
import select
import stat
import sys
from contextlib import suppress
from glob import glob
from pathlib import Path

from .terminal import note

GRACE = 2.0
"""Seconds for which a silent pipe is waited for, where nothing suggests that data will come."""


def is_meant_for_us() -> bool:
    """May wait, but reads nothing."""
    if sys.stdin is None:
        return False
    try:
        source = os.fstat(sys.stdin.fileno())
    except io.UnsupportedOperation:
        return True  # A program that calls the command has put a stream in its place.
    if stat.S_ISREG(source.st_mode):
        # A file that is partly read is someone else's, as in `while read line; do …; done < file`.
        return os.lseek(sys.stdin.fileno(), 0, os.SEEK_CUR) == 0
    if not (stat.S_ISFIFO(source.st_mode) or stat.S_ISSOCK(source.st_mode)):
        return False
    if _is_ready(GRACE):
        return True
    if stat.S_ISFIFO(source.st_mode) and _is_in_a_pipeline(source):
        note("Waiting for piped input. To ask without it, add < /dev/null.")
        return True
    if _is_ready(0):  # The command that was writing has just ended.
        return True
    note("Nothing came on standard input, so it is not attached. To wait for it, add --file -.", "yellow")
    return False


def _is_ready(seconds: float) -> bool:
    """Whether there is data, or the end. Windows can't tell for a pipe, so there it is simply read."""
    return os.name == "nt" or bool(select.select([sys.stdin], [], [], seconds)[0])


def _is_in_a_pipeline(pipe: os.stat_result) -> bool:
    """`make | tail | ripieno ask …` may long be silent, but unlike a spare pipe it is worth the wait."""
    numbers = set()
    for descriptor in glob("/proc/[0-9]*/fd/*"):  # noqa: PTH207 (`Path.glob` raises if a process ends)
        with suppress(OSError):
            if os.path.samestat(pipe, Path(descriptor).stat()):
                numbers.add(Path(descriptor).name)
    if writers := numbers - {"0"}:
        return "1" in writers  # It is some command's standard output.
    # Only Linux shows who writes, and not under `sudo`. Someone at a terminal sees the note and can stop.
    return sys.stderr.isatty()
