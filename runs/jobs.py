"""One question for one strategy, and the count of such jobs that a run has done."""

import json
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.request import Example, FormName
from ..state.result import Result, Usage, add_usage, no_usage
from ..state.state import GRAPH_VERSION
from .log import SAME_AS, Entry, Key, version_of
from .tables.questions import Turns
from .tables.row_files import RowFile
from .variants import Variant

ChooseExamples = Callable[[Mapping[str, Attachment]], list[Example]]
"""Gives those nearest to a question, which may depend on its file's text."""


def fingerprint(
    question: str,
    images: tuple[str, ...],
    earlier: Turns,
    file: RowFile | None,
    draft: str | None,
    target: str | None = None,
) -> str:
    """A hash of all that can change a problem's answer. In samples of 0.1.0 it included the target."""
    attached = [{file.name: file.digest}] if file else []
    drafted = [] if draft is None else [draft]  # What a problem lacks adds nothing, so older hashes stand.
    content = json.dumps([question, target, images, *earlier, *attached, *drafted])
    return blake2b(content.encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class SampleJob:
    task: str
    id: str
    place: str
    """Where a user finds the question, for messages."""
    variant: Variant
    question: str
    own_id: str | None = None
    """What the user's table calls the question. It is only shown, and `id` tells samples apart."""
    preamble: str = ""
    """What the other questions begin with too, so that a provider can cache it."""
    target: str | None = None
    images: tuple[str, ...] = ()
    earlier: Turns = ()
    check: str | Callable[..., Any] | None = None
    form: FormName | None = None
    """The form that the task knows its answers to have, unless the settings name another."""
    mark: Callable[[Result], Awaitable[Entry]] | None = None
    """Scores a result, giving further fields of its sample."""
    file: RowFile | None = None
    draft: str | None = None
    examples: ChooseExamples | None = None
    """They are no part of the fingerprint, since the folder's settings hold a digest of their table."""
    inputs: dict[str, Any] = field(default_factory=dict)
    """The system text, schema or choices. They are the same for a whole folder, whose settings hold them."""

    def __post_init__(self) -> None:
        try:
            self.question.encode()
        except UnicodeError:
            raise InputError(f"{self.place}: the question holds half a character. Retype it.") from None

    @property
    def key(self) -> Key:
        return self.task, self.id, self.variant.label, self.check is not None

    def fingerprint(self, target: str | None = None) -> str:
        return fingerprint(self.question, self.images, self.earlier, self.file, self.draft, target)

    def located(self, error: InputError) -> InputError:
        return InputError(f"{error} (Found for {self.variant.label} on {self.place}.)")

    def heading(self) -> Entry:
        return {
            "task": self.task,
            "strategy": self.variant.label,
            "version": GRAPH_VERSION,
            "checked": self.check is not None,
            "id": self.id,
            **({} if self.own_id is None else {"own_id": self.own_id}),
            "fingerprint": self.fingerprint(),
            **({"file": self.file.name} if self.file else {}),
        }

    def arguments(self) -> dict[str, Any]:
        """All that a graph is given besides the question and what is `fetched`. It has no target."""
        return {
            "strategy": self.variant.strategy,
            "preamble": self.preamble,
            "images": self.images,
            **({"messages": list(self.earlier)} if self.earlier else {}),
            **({} if self.draft is None else {"draft": self.draft}),
            "check": self.check,
            "form": self.form,
            **self.inputs,
            **self.variant.settings,
        }

    def fetched(self) -> dict[str, Any]:
        """The arguments that are slow to get, and so are left until the job's turn. It blocks."""
        files = self.file.attached() if self.file else {}
        return ({"files": files} if files else {}) | (
            {"examples": self.examples(files)} if self.examples else {}
        )


@dataclass
class SampleTally:
    """How far a run has come, counting what earlier runs on its folder did."""

    wanted: int = 0
    finished: int = 0
    held_back: int = 0
    """The unfinished jobs that lie beyond the runner's limit."""
    repeats: int = 0
    """The unfinished jobs within the limit that are the same as another, and so will not be asked."""
    copies: int = 0
    """The finished samples that are another's answer."""
    correct: int = 0
    failed: int = 0
    rescored: int = 0
    """The samples whose target or mark this run corrected."""
    older: int = 0
    """The finished samples that an older version of the graphs made."""
    statuses: Counter[str] = field(default_factory=Counter)
    usage: Usage = field(default_factory=no_usage)
    """What the finished samples cost."""
    spent: Usage = field(default_factory=no_usage)
    """What everything in the folder cost, setbacks and graders too."""
    timed: int = 0
    """The samples for which this run made calls."""
    seconds: float = 0
    """The sum of their times, each from its first call."""
    stopped: str | None = None
    """Why the run ended early: a total's name, "failures" or "check"."""
    last_error: str | None = None

    @property
    def goal(self) -> int:
        """How many will be finished or failed once this run has asked all that it will."""
        return self.wanted - self.held_back - self.repeats

    def count(self, sample: Entry) -> None:
        self.finished += 1
        self.copies += SAME_AS in sample
        self.older += version_of(sample) < GRAPH_VERSION
        self.correct += bool(sample.get("correct"))
        self.statuses[sample["status"]] += 1
        self.usage = add_usage(self.usage, sample["usage"])
