"""A batch's table as it now stands: its rows and answers, with the verdicts on them."""

import json
from hashlib import blake2b
from typing import NamedTuple

from ..answers.structured.fields import path_name
from ..runs.log import SETBACKS, Entry, read_log
from ..runs.output.findings import Findings
from ..runs.output.output import Output
from ..runs.output.rows import RowIndex, StoredRow
from ..runs.review_log import Draw, ReviewLog
from ..runs.tables.fields import fields_of
from .index import SampleIndex
from .interval import Audit
from .order import Order, Profile
from .rows import ReviewRow, corrections_in, profile_of, review_row


class Outcome(NamedTuple):
    """What a person found in a row."""

    is_wrong: bool
    wrong_fields: frozenset[str]
    depth: float
    """How far the audit had drawn when the row got its first verdict."""


class ReviewedTable:
    """Keeps the order and the audit in step with the batch's logs. It holds no question or transcript.

    It is for one thread at a time.
    """

    def __init__(self, output: Output, log: ReviewLog, seed: int) -> None:
        self._log, self.settings, self._has_schema = log, output.settings, output.schema is not None
        declared = fields_of(output.schema) if output.schema is not None else {}
        self.fields = {path_name(field): field for field in declared if field}
        self._folder = output.folder
        self.samples = SampleIndex(output.folder)
        self._index_rows()
        self.order = Order(self._profile)
        self.seed, self.audit = seed, Audit(seed)
        self.outcomes: dict[str, Outcome] = {}
        self.unanswered: set[str] = set()
        """The rows for which the model gave no answer, whether or not a person has given one since."""
        self.known: set[str] = set()
        """The rows that need no reading to tell whether they are right: those reviewed, or unanswered."""
        self.corrected = 0
        self._events_read = log.length

    def refresh(self) -> None:
        """Takes in what the batch and the review log have gained."""
        added = []
        try:
            for sample in self.samples.read_on():
                added.append(id := str(sample["id"]))
                self.order.add(id, sample.get("confidence"), sample["status"])
                if sample["answer"] is None:
                    self.unanswered.add(id)
                    self.known.add(id)
                if id in self._log.verdicts:
                    self._judge(sample)
        finally:
            self.audit.add(added)
        # After the samples, since a batch stores its rows before it asks any.
        if not self.rows.is_current():
            self._index_rows()
        events = self._log.events[self._events_read :]
        for id in dict.fromkeys(event.id for event in events if not isinstance(event, Draw)):
            if id in self.samples.offsets:
                self._judge(self.samples.read(id))
        self._events_read += len(events)
        if self._log.draw and self._log.draw.seed != self.seed:
            self.seed, self.audit = self._log.draw.seed, Audit(self._log.draw.seed)
            self.audit.add(self.samples.offsets)

    def sample(self, id: str) -> Entry:
        """A row that the batch has not finished has only a heading, under which it can take a verdict."""
        if id in self.samples.offsets:
            return self.samples.read(id)
        row, setbacks = self._stored(id), (entry for _, entry in read_log(self._folder / SETBACKS))
        has_failed = any(str(entry["id"]) == id and "error" in entry for entry in setbacks)
        status = "skipped" if row.is_skipped else "failed" if has_failed else "pending"
        return {"id": id, "fingerprint": row.fingerprint, "answer": None, "status": status}

    def findings(self, sample: Entry) -> Findings:
        verdict = self._log.verdict_on(sample)
        return Findings(sample, self._has_schema, verdict and verdict.answer)

    def revision(self, sample: Entry) -> str:
        standing = self._log.standing(sample)
        seen = [sample["id"], sample.get("fingerprint"), sample["answer"], standing and standing[-1].number]
        return blake2b(json.dumps(seen).encode(), digest_size=8).hexdigest()

    def row(self, id: str) -> ReviewRow:
        sample = self.sample(id)
        return review_row(
            self._stored(id), self.findings(sample), self.fields.values(), self.revision(sample)
        )

    def _index_rows(self) -> None:
        self.rows = RowIndex(self._folder)
        self.positions = {id: position for position, id in enumerate(self.rows.ids)}

    def _stored(self, id: str) -> StoredRow:
        return self.rows.row(self.positions[id])

    def _profile(self, id: str) -> Profile:
        found = Findings(self.samples.read(id), self._has_schema)
        return profile_of(self._stored(id), found, self.fields.values())

    def _judge(self, sample: Entry) -> None:
        """A verdict is held against the model's latest answer, since a row may have been asked again."""
        id = str(sample["id"])
        if before := self.outcomes.pop(id, None):
            self.corrected -= before.is_wrong
        if not (standing := self._log.standing(sample)):
            self.order.forget(id)
            if id not in self.unanswered:
                self.known.discard(id)
            return
        found = self.findings(sample)
        wrong_fields = frozenset(name for name, field in self.fields.items() if found.is_changed(field))
        self.outcomes[id] = Outcome(found.is_corrected, wrong_fields, standing[0].depth)
        self.known.add(id)
        self.corrected += found.is_corrected
        self.order.learn(id, corrections_in(found, self.fields.values()))
