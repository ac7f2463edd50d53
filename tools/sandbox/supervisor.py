"""Forks one program, watches it and clears up after it. Sent to E2B too: standard library only."""

import json
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from . import figures, harness, limits, observer, workspace

WATCH_SECONDS = 0.05
REPORT = 3  # The program's descriptor for the harness's report.
STARTED = b"+"

JobFields = dict[str, Any]
"""A `Job` as its parcel carries it."""


@contextmanager
def fresh_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="ripieno-"))
    try:
        yield folder
    finally:
        _remove(folder)


def supervise(
    parcel: BinaryIO, folder: Path, confine: Callable[[], None], caller: int | None = None
) -> dict[str, Any]:
    """Run the parcel's job in an empty folder and give its outcome. It ends early if `caller` hangs up."""
    job = json.loads(parcel.readline())
    workspace.fill(folder, job["files"], parcel)
    stamps = workspace.stamp_all(folder, job["files"]) if job["wants_outputs"] else {}
    job["disk_bytes"] = limits.disk_allowance(folder)
    readers, writers = zip(os.pipe(), os.pipe(), os.pipe(), strict=True)
    if (pid := os.fork()) == 0:
        _become_program(job, folder, writers, confine)
    for writer in writers:
        os.close(writer)
    streams = {reader: bytearray() for reader in readers}
    try:
        limit = _watch(job, pid, folder, streams, caller)
        if job["wants_outputs"] and not limit:
            # Since the last inspection, it may have left more than can be walked.
            limit = limits.broken(pid, folder, job["disk_bytes"])
    finally:
        os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    stdout, stderr, report = (data.decode(errors="replace") for data in streams.values())
    if not limit and not report.startswith(STARTED.decode()):
        raise RuntimeError(stderr.strip() or f"the program's process ended with status {status}")
    written = workspace.collect(folder, stamps) if job["wants_outputs"] and not limit else {}
    return dict(written, stdout=stdout, stderr=stderr, report=report[1:], limit=limit, status=status)


def _become_program(
    job: JobFields, folder: Path, writers: tuple[int, ...], confine: Callable[[], None]
) -> NoReturn:
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for target, writer in enumerate(writers, start=1):
            os.dup2(writer, target)
        os.closerange(REPORT + 1, 256)
        os.chdir(folder)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(folder / workspace.TEMPORARY)
        harness.prepare()
        limits.impose(job["megabytes"], job["disk_bytes"])
        confine()
        os.chdir(workspace.WORK)
        if job["wants_outputs"]:
            figures.save_when_shown(folder / workspace.WORK)
        watching = observer.Observer(job["files"]) if job["wants_outputs"] else None
        os.write(REPORT, STARTED)
        report = harness.run(job["code"], job["characters"]) | (watching.report() if watching else {})
        with open(REPORT, "w", closefd=False) as stream:
            stream.write(json.dumps(report))
        os._exit(0)
    except BaseException as error:
        os.write(2, repr(error).encode())
    finally:
        os._exit(1)


def _watch(
    job: JobFields, pid: int, folder: Path, streams: dict[int, bytearray], caller: int | None
) -> str | None:
    """Read what the program writes until it ends, or name the limit that it broke."""
    # JSON takes up to 12 bytes for a character.
    most_bytes = 12 * (job["characters"] + 1) + 128 * harness.MESSAGE_CHARACTERS
    still_open = list(streams)
    start = inspected = time.monotonic()
    while still_open or not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        now = time.monotonic()
        if now - start > job["seconds"]:
            return "time"
        if now - inspected > WATCH_SECONDS:
            if limit := limits.broken(pid, folder, job["disk_bytes"]):
                return limit
            inspected = time.monotonic()
        watched = still_open if caller is None else [*still_open, caller]
        for ready in select.select(watched, [], [], WATCH_SECONDS if still_open else 0.0002)[0]:
            if ready == caller:
                return "cancelled"
            if chunk := os.read(ready, 1 << 16):
                streams[ready] += chunk[: most_bytes - len(streams[ready])]
            else:
                still_open.remove(ready)
    return None


def _remove(folder: Path) -> None:
    try:
        for empty in (folder / workspace.TEMPORARY, folder / workspace.WORK, folder):
            empty.rmdir()
    except OSError:
        # Unlike shutil.rmtree, rm copes with folders nested to any depth.
        subprocess.run(["rm", "-rf", folder], check=False)
