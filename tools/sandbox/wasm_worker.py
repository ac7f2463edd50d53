"""A process that runs one program in WebAssembly: the job comes on standard input, the outcome goes out."""

import io
import json
import os
import shutil
import threading
from pathlib import Path
from typing import Any, NoReturn

import eryx  # pyright: ignore[reportMissingImports]

from . import parcel
from .harness import DISK_BYTES
from .wasm_guest import INBOX, PACKAGES
from .workspace import CHUNK_BYTES, MAX_OUTPUT_BYTES, copy

SET_UP_SECONDS = 600
ADDRESSABLE_BYTES = (4 << 30) - 1
GUEST_MODULES = ("harness.py", "observer.py", "workspace.py", "wasm_guest.py")
GUEST = """
import json
root = Path(ROOT)
with open(INBOX + "/files", "rb") as attached:
    fill(root, job["files"], attached)
stamps = stamp_all(root, job["files"]) if job["wants_outputs"] else {}
prepare()
set_up(job["code"], str(root / WORK), str(root / TEMPORARY), job["characters"])
watching = Observer(job["files"]) if job["wants_outputs"] else None
report = run(job["code"], job["characters"]) | (watching.report() if watching else {})
written = collect(root, stamps) if job["wants_outputs"] else {"files": {}}
result = json.dumps(dict(written, files=send(written["files"]), report=json.dumps(report)))
"""


class WrittenFiles:
    """Keeps the end of what the guest writes to descriptor 1, which is the files that its program wrote."""

    def __init__(self) -> None:
        self.reader, writer = os.pipe()
        os.dup2(writer, 1)
        os.close(writer)
        self.kept = bytearray()
        self.thread = threading.Thread(target=self._read)
        self.thread.start()

    def _read(self) -> None:
        while chunk := os.read(self.reader, CHUNK_BYTES):
            self.kept += chunk
            del self.kept[:-MAX_OUTPUT_BYTES]

    def take(self, sizes: dict[str, int]) -> dict[str, bytes]:
        os.dup2(0, 1)
        self.thread.join()
        return parcel.split(io.BytesIO(self.kept[len(self.kept) - sum(sizes.values()) :]), sizes)


class GuestRun:
    def __init__(self, replies: int, inbox: str) -> None:
        self.job: dict[str, Any] = {}
        self.replies, self.inbox = replies, inbox
        self.stdout, self.stderr = bytearray(), bytearray()
        self.finishing = threading.Lock()

    def on_stdout(self, chunk: bytes) -> None:
        self._keep(self.stdout, chunk)

    def on_stderr(self, chunk: bytes) -> None:
        if not self.stderr:
            shutil.rmtree(self.inbox, ignore_errors=True)
            seconds = min(self.job["seconds"], threading.TIMEOUT_MAX)
            threading.Timer(seconds, self.finish, kwargs={"limit": "time"}).start()
        self._keep(self.stderr, chunk)

    def _keep(self, kept: bytearray, chunk: bytes) -> None:
        kept += chunk
        # Only a program that goes around the guest's cap gets this far.
        if len(kept) > 16 * (self.job["characters"] + 1):
            self.finish(limit="memory")

    def finish(self, **ending: Any) -> NoReturn:
        self.finishing.acquire()
        stdout, stderr = self.stdout.decode(errors="replace"), self.stderr[1:].decode(errors="replace")
        outcome = {"stdout": stdout, "stderr": stderr, "report": "", "limit": None, "status": None}
        try:
            with os.fdopen(self.replies, "wb") as replies:
                replies.writelines(parcel.pack(outcome | ending))
        finally:
            self.end(0)

    def end(self, status: int) -> NoReturn:
        shutil.rmtree(self.inbox, ignore_errors=True)
        os._exit(status)


def work(packages: str, writable: bool, inbox: str) -> None:
    """The attached files reach the guest through `inbox`, an empty folder that is removed afterwards."""
    # The guest inherits the standard streams, so ours move out of its reach.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    written_files, run = WrittenFiles(), GuestRun(replies, inbox)
    try:
        job = run.job = json.loads(requests.readline())
        copy(requests, attached_bytes := sum(job["files"].values()), Path(inbox, "files"))
        threading.Thread(target=lambda: (requests.read(), run.end(1))).start()
        sandbox = eryx.Sandbox(
            resource_limits=eryx.ResourceLimits(
                execution_timeout_ms=int(1000 * (job["seconds"] + SET_UP_SECONDS)),
                max_memory_bytes=min(job["megabytes"] << 20, ADDRESSABLE_BYTES),
                max_vfs_bytes=DISK_BYTES + attached_bytes,
            ),
            volumes=[(packages, PACKAGES, not writable), (inbox, INBOX, True)],
            on_stdout=run.on_stdout,
            on_stderr=run.on_stderr,
        )
        modules = "".join(Path(__file__).with_name(name).read_text() for name in GUEST_MODULES)
        reply = json.loads(sandbox.execute(f"{modules}job = {job!r}{GUEST}").result)
        # The program shares the guest's interpreter, so it could put any key here.
        told = {key: reply[key] for key in ("left", "left_names") if key in reply}
        run.finish(report=str(reply["report"]), files=written_files.take(reply["files"]), **told)
    except Exception as error:
        if run.stderr:  # Once the program has started, a trap is its own doing.
            run.finish()
        run.finish(failure=f"WebAssembly didn't start: {str(error)[-300:]}")
