"""Bounds on a forked program's memory, disk and threads. Standard library only."""

import os
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .harness import DISK_BYTES

ENTRY_BYTES = 16 << 10  # What a file or folder counts at least, which bounds their number.
PATH_CHARACTERS = 1000  # Deeper folders would take too long to measure.
OPEN_FILES = 64
THREADS = 256


def impose(megabytes: int) -> None:
    """Set the limits that the kernel enforces on this process."""
    # On top of the interpreter and its preloaded packages, so that preloading changes no outcome.
    in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    for kind, most in (
        (resource.RLIMIT_AS, min(in_use + (megabytes << 20), sys.maxsize)),
        (resource.RLIMIT_FSIZE, DISK_BYTES),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (limit, limit))


def broken(pid: int, folder: Path) -> str | None:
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
            if used > DISK_BYTES:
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
    folders = [str(folder)]
    while folders:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if len(entry.path) > PATH_CHARACTERS:
                    yield DISK_BYTES
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                with suppress(FileNotFoundError):
                    yield entry.stat(follow_symlinks=False).st_size
