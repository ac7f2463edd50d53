"""Bounds on a forked program's memory, disk and threads. Standard library only."""

import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .harness import DISK_BYTES
from .workspace import walk

ENTRY_BYTES = 16 << 10  # What a file or folder counts at least, which bounds their number.
PATH_CHARACTERS = 1000  # Deeper folders would take too long to measure.
OPEN_FILES = 64
THREADS = 256


def disk_allowance(folder: Path) -> int:
    """The program's own bytes, on top of what is in the folder before it starts."""
    return DISK_BYTES + sum(max(status.st_size, ENTRY_BYTES) for _, status in walk(folder))


def impose(megabytes: int, disk_bytes: int) -> None:
    """Set the limits that the kernel enforces on this process."""
    # On top of the interpreter and its preloaded packages, so that preloading changes no outcome.
    in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    for kind, most in (
        (resource.RLIMIT_AS, min(in_use + (megabytes << 20), sys.maxsize)),
        (resource.RLIMIT_FSIZE, disk_bytes),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (limit, limit))


def broken(pid: int, folder: Path, disk_bytes: int) -> str | None:
    """Which of the limits that have to be watched the process has passed."""
    process = Path("/proc", str(pid))
    # A folder's link count is two more than the folders in it, here one for each thread.
    with suppress(OSError):
        if (process / "task").stat().st_nlink - 2 > THREADS:
            return "threads"
    used = 0
    try:
        for size in _sizes(folder, process):
            used += max(size, ENTRY_BYTES)
            if used > disk_bytes:
                return "disk"
    except OSError:  # What can't be measured may be of any size.
        return "disk"
    return None


def _sizes(folder: Path, process: Path) -> Iterator[int]:
    with suppress(OSError):
        for descriptor in (process / "fd").iterdir():
            with suppress(OSError):
                if (deleted := descriptor.stat()).st_nlink == 0:
                    yield deleted.st_size
    for name, status in walk(folder):
        yield sys.maxsize if len(name) > PATH_CHARACTERS else status.st_size
