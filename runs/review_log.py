"""The log of a batch's review: a person's verdicts, and how far an audit has drawn rows.

It only ever grows, a whole line at a time. An entry is on disk before the call that adds it returns.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from filelock import FileLock, Timeout

from ..state.errors import InputError
from .drafts import PRIVATE
from .log import Entry, encode, is_torn

FORMAT = 1
REVIEWS = "reviews.jsonl"
LOCK_SECONDS = 30


class Verdict(NamedTuple):
    id: str
    fingerprint: str | None
    """The sample's, so that the verdict never passes to another question under the same id."""
    answer: str
    """The right answer, as a result's `answer` has it: the choice, the text or one line of JSON."""
    model_answer: str | None
    """What the model had said then. A row that is asked again may get another answer."""


class Undo(NamedTuple):
    id: str


class Draw(NamedTuple):
    """How far the audit has drawn rows, in the random order that its seed gives them."""

    seed: int
    depth: float


class Given(NamedTuple):
    verdict: Verdict
    number: int
    """Its place in the log."""
    depth: float
    """How far the audit had drawn by then."""


Event = Verdict | Undo | Draw
_KINDS: dict[str, type[Event]] = {"verdict": Verdict, "undo": Undo, "draw": Draw}
_NAMES = {kind: name for name, kind in _KINDS.items()}


class ReviewLog:
    """Several threads and processes may share a log. `refresh` reads what the others have added."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / REVIEWS
        self.events: list[Event] = []
        self.verdicts: dict[str, Verdict] = {}
        """For each row's id, the latest verdict that is not undone. See also `verdict_on`."""
        self.draw: Draw | None = None
        """The latest, and so the deepest."""
        self._given: dict[str, list[Given]] = {}
        self._offset = self._lines = 0
        self._thread_lock = RLock()
        self._file_lock = FileLock(folder / ".reviews.lock", timeout=LOCK_SECONDS, mode=PRIVATE)
        self.refresh()

    @property
    def length(self) -> int:
        return len(self.events)

    @property
    def depth(self) -> float:
        """How far the audit has drawn rows."""
        return self.draw.depth if self.draw else 0

    def verdict_on(self, sample: Entry) -> Verdict | None:
        """The verdict that holds for this sample, or its heading: one given on the very same question."""
        return given[-1].verdict if (given := self.standing(sample)) else None

    def record(self, sample: Entry, answer: str) -> None:
        """`answer` has passed `valid_answer`. Of the sample, only the id, fingerprint and answer are read."""
        self.record_all([(sample, answer)])

    def record_all(self, answers: Iterable[tuple[Entry, str]]) -> None:
        """Many verdicts, with one wait for the disk. One that is already the row's verdict adds nothing."""
        with self.held():
            self._append(
                Verdict(str(sample["id"]), sample.get("fingerprint"), answer, sample.get("answer"))
                for sample, answer in answers
                if (standing := self.verdict_on(sample)) is None or standing.answer != answer
            )

    def undo(self, id: str) -> bool:
        """Takes back a row's latest verdict, so that the one before it holds. False if it has none."""
        with self.held():
            if has_verdict := id in self.verdicts:
                self._append([Undo(id)])
            return has_verdict

    def note_draw(self, draw: Draw) -> None:
        with self.held():
            self._append([draw])

    def standing(self, sample: Entry) -> list[Given]:
        """The verdicts on this very question that are not undone, the latest last."""
        given = self._given.get(str(sample["id"]), ())
        return [one for one in given if one.verdict.fingerprint == sample.get("fingerprint")]

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other writers out, with the log read to its end. It may be nested."""
        with self._thread_lock:
            try:
                with self._file_lock:
                    self.refresh()
                    yield
            except Timeout:
                raise InputError(
                    f"Another program holds {self.path}. Nothing was saved: try again."
                ) from None
            except OSError as error:
                raise InputError(
                    f"Can't save to {self.path}: {error.strerror}. Mend that, and try again."
                ) from None

    def refresh(self) -> None:
        with self._thread_lock:
            try:
                size = self.path.stat().st_size
            except FileNotFoundError:
                size = 0
            if size < self._offset:
                raise InputError(f"{self.path} has been cut short or removed. Open the review again.")
            if size > self._offset:
                self._read_on()

    def _read_on(self) -> None:
        with self.path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if is_torn(line):
                    return
                if line.strip():
                    self._note(_decode(line, f"{self.path}, line {self._lines + 1}"))
                self._offset += len(line)
                self._lines += line.endswith(b"\n")

    def _note(self, event: Event) -> None:
        number = self.length
        self.events.append(event)
        if isinstance(event, Draw):
            self.draw = event
            return
        given = self._given.setdefault(event.id, [])
        if isinstance(event, Verdict):
            given.append(Given(event, number, self.depth))
        elif given:
            given.pop()
        if given:
            self.verdicts[event.id] = given[-1].verdict
        else:
            self.verdicts.pop(event.id, None)

    def _append(self, events: Iterable[Event]) -> None:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        entries = ({"format": FORMAT, "kind": _NAMES[type(e)], **e._asdict(), "time": time} for e in events)
        if not (rest := b"".join(map(encode, entries))):
            return
        with open(self.path, "a+b", buffering=0, opener=partial(os.open, mode=PRIVATE)) as file:
            # All whole entries have been read under the lock, so what lies beyond is a line that a kill tore.
            file.truncate(self._offset)
            file.seek(max(self._offset - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                rest = b"\n" + rest
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        if not self._offset:
            _sync_folder(self.path.parent)
        self.refresh()


def _decode(line: bytes, place: str) -> Event:
    fault = "not an entry of a review. Mend the line, or remove it."
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        entry = json.loads(line)
        if entry["format"] > FORMAT:
            fault = "written by a newer Ripieno. Upgrade to read it."
        else:
            kind = _KINDS[entry["kind"]]
            if all(isinstance(entry[name], wanted) for name, wanted in kind.__annotations__.items()):
                return kind._make(entry[name] for name in kind._fields)
    raise InputError(f"{place}: {fault}")


def _sync_folder(folder: Path) -> None:
    """A new file survives a power cut only once its name is on disk too."""
    with suppress(OSError):  # Windows can't open a folder, and needn't.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
