"""Where each sample is in a batch's log, which a running batch may add to or rewrite."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..runs.log import SAMPLES, Entry, decode, is_torn, read_entry
from ..state.errors import InputError


class ChangedError(InputError):
    """The row is no longer as the caller last saw it. Nothing was saved."""


class SampleIndex:
    def __init__(self, folder: Path) -> None:
        self._path = folder / SAMPLES
        self.offsets: dict[str, int] = {}
        self._end = self._lines = 0
        self._last_line = b""

    def is_outdated(self) -> bool:
        """Whether samples were taken back, as under a mended check. That moves the last line, or drops it."""
        if not self._end:
            return False
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(self._end - len(self._last_line))
            return file.read(len(self._last_line)) != self._last_line
        return True

    def read_on(self) -> Iterator[Entry]:
        """The samples that were logged since the last call."""
        if not self._path.exists():
            return
        with self._path.open("rb") as file:
            file.seek(self._end)
            for line in file:
                if is_torn(line):
                    return
                if not line.isspace():
                    sample = decode(line, f"{self._path}, line {self._lines + 1}")
                    self.offsets[str(sample["id"])] = self._end
                    yield sample
                self._end, self._last_line = self._end + len(line), self._last_line * line.isspace() + line
                self._lines += line.endswith(b"\n")

    def read(self, id: str) -> Entry:
        with suppress(ValueError, TypeError, KeyError):
            if str((sample := read_entry(self._path, self.offsets[id]))["id"]) == id:
                return sample
        raise ChangedError(f"The batch has just rewritten {self._path}. Try again.")
