"""A process that runs one program in WebAssembly: the job comes on standard input, the outcome goes out."""

import json
import os
import threading
from pathlib import Path
from typing import Any, NoReturn

import eryx  # pyright: ignore[reportMissingImports]

from .harness import DISK_BYTES
from .wasm_guest import PACKAGES

SET_UP_SECONDS = 600
ADDRESSABLE_BYTES = (4 << 30) - 1
GUEST = """{harness}
{guest}
import json
prepare()
set_up({code!r}, {files!r}, {characters})
result = json.dumps(run({code!r}, {characters}))
"""


class Run:
    def __init__(self, job: dict[str, Any], replies: int) -> None:
        self.job, self.replies = job, replies
        self.stdout, self.stderr = bytearray(), bytearray()
        self.finishing = threading.Lock()

    def on_stdout(self, chunk: bytes) -> None:
        self._keep(self.stdout, chunk)

    def on_stderr(self, chunk: bytes) -> None:
        if not self.stderr:
            seconds = min(self.job["seconds"], threading.TIMEOUT_MAX)
            threading.Timer(seconds, self.finish, kwargs={"limit": "time"}).start()
        self._keep(self.stderr, chunk)

    def _keep(self, kept: bytearray, chunk: bytes) -> None:
        kept += chunk
        # Only a program that goes around the guest's cap gets this far.
        if len(kept) > 16 * (self.job["characters"] + 1):
            self.finish(limit="memory")

    def finish(self, report: str = "", limit: str | None = None, failure: str | None = None) -> NoReturn:
        with self.finishing, os.fdopen(self.replies, "w") as replies:
            stdout, stderr = self.stdout.decode(errors="replace"), self.stderr[1:].decode(errors="replace")
            outcome = {"stdout": stdout, "stderr": stderr, "report": report, "limit": limit, "status": None}
            json.dump({"failure": failure} if failure else outcome, replies)
            replies.flush()
            os._exit(0)


def work(packages: str, writable: bool) -> None:
    # The guest inherits the standard streams, so ours move out of its reach.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    run = Run(job := json.loads(requests.readline()), replies)
    threading.Thread(target=lambda: (requests.read(), os._exit(1))).start()
    try:
        harness, guest = (
            Path(__file__).with_name(name).read_text() for name in ("harness.py", "wasm_guest.py")
        )
        sandbox = eryx.Sandbox(
            resource_limits=eryx.ResourceLimits(
                execution_timeout_ms=int(1000 * (job["seconds"] + SET_UP_SECONDS)),
                max_memory_bytes=min(job["megabytes"] << 20, ADDRESSABLE_BYTES),
                max_vfs_bytes=DISK_BYTES,
            ),
            volumes=[(packages, PACKAGES, not writable)],
            on_stdout=run.on_stdout,
            on_stderr=run.on_stderr,
        )
        run.finish(str(sandbox.execute(GUEST.format(harness=harness, guest=guest, **job)).result))
    except Exception as error:
        # Once the program has started, a trap is its own doing.
        run.finish(failure=None if run.stderr else f"WebAssembly didn't start: {str(error)[-300:]}")
