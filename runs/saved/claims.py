"""Marks the runs in progress, and the attachments that they are saving."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...state.errors import InputError
from ..drafts import PRIVATE


class Claims:
    def __init__(self, home: Path) -> None:
        self.folder = home / "locks"

    @contextmanager
    def on_run(self, run_id: str) -> Iterator[None]:
        """Keeps other processes from paying for the run's calls, or deleting it. It dies with its process."""
        try:
            held = FileLock(self.folder / run_id, mode=PRIVATE).acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Run {run_id} is still going in another process. Wait, or stop that one."
            ) from None
        with held:
            try:
                yield
            finally:
                self._reservations(run_id).unlink(missing_ok=True)

    def on_attachments(self) -> FileLock:
        """Held while an attachment is added, and while the unused ones are deleted."""
        return FileLock(self.folder / "attachments", mode=PRIVATE)

    def reserve(self, run_id: str, attachment: str) -> None:
        """An attachment is written before the checkpoint that names it, and would look unused till then."""
        path = self._reservations(run_id)
        path.touch(PRIVATE)
        with path.open("a") as file:
            file.write(f"{attachment}\n")

    def reserved(self) -> set[str]:
        names: set[str] = set()
        for path in self.folder.glob("*.reserved"):
            with suppress(FileNotFoundError):  # Its run has just ended.
                names.update(path.read_text().split())
        return names

    def remove(self, run_id: str) -> None:
        (self.folder / run_id).unlink(missing_ok=True)

    def _reservations(self, run_id: str) -> Path:
        return self.folder / f"{run_id}.reserved"
