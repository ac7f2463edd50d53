"""The entries of a transcript. A reply is read once, when its step is written, and the step holds the result.

Steps are plain dictionaries, so that a stored one depends on no module's path.
"""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .request import FormName

Limit = Literal["calls", "tokens", "cost", "time"]
Work = Literal["knowing", "reasoning", "computing"]
"""What finding an answer mostly takes."""
Refusal = Literal["overflow", "filter"]


class Heading(TypedDict):
    speaker: str
    round: int
    text: str
    """What was said; for a program or a check, what went wrong, if anything."""


class Source(TypedDict):
    """A quote that was found in an attached file."""

    file: str
    place: str
    quote: str


class Citations(TypedDict, total=False):
    sources: list[Source]
    misquotes: list[str]
    """The quotes that are in no file."""


class ReaderNotes(Heading):
    """What a reader found in a part of the files, or above level 0 in a group of other readers' notes."""

    kind: Literal["notes"]
    seat: int
    level: int
    files: list[str]
    place: str
    model: str
    whole: bool


class Plan(Heading):
    """The form that `auto` chose. If it chooses again, the answers before that have no vote."""

    kind: Literal["plan"]
    form: FormName
    work: Work
    model: NotRequired[str]
    hurried_by: NotRequired[Limit]
    """The limit that left no room for planning, or for the program."""


class Preparation(Heading):
    """What a solution builds on: a method's first call, or the program behind a text."""

    kind: Literal["preparation"]
    seat: int
    method: str
    model: str
    code: NotRequired[str]


class Attempt(Heading, Citations):
    """One agent's solution: an answer, or a program that will give one."""

    kind: Literal["agent"]
    seat: int
    method: str
    model: str
    whole: bool
    """Whether the reply was neither cut off, blocked nor empty."""
    answer: NotRequired[str | None]
    code: NotRequired[str]
    invalid: NotRequired[str]
    """Why its answer doesn't fit the schema or the choices."""
    refused: NotRequired[Refusal]
    """Why the provider did not take the prompt. The text holds its reason."""


class ProgramRun(Heading):
    kind: Literal["program"]
    seat: int
    code: str
    output: str
    answer: str | None
    computed: bool
    """Whether the program worked its result out, and did not only state it."""
    invalid: NotRequired[str]
    wrote: NotRequired[list[str]]
    """The names of the files that it made."""
    left_out: NotRequired[str]
    """Says which of them could not be returned."""
    method: NotRequired[str]
    """Set where the program is an agent's solution, so that its result is a vote."""
    model: NotRequired[str]


class Consultation(TypedDict):
    expert: str
    instruction: str


class ConductorTurn(Heading, Citations):
    kind: Literal["conductor"]
    model: str
    whole: bool
    consultations: list[Consultation]
    answer: str | None
    hurried_by: NotRequired[Limit]
    """The limit that made this its last turn."""


class ExpertReply(Heading):
    kind: Literal["expert"]
    seat: int
    abandoned: NotRequired[bool]
    """Set where the run's time ran out during a tool's call."""
    given: NotRequired[str]
    """The instruction, where a tool or a function was really called with it."""
    model: NotRequired[str]
    code: NotRequired[str]


class FormatError(Heading):
    kind: Literal["error"]


class CheckResult(Heading):
    kind: Literal["check"]
    answer: str
    passed: bool


class Verdict(Heading):
    kind: Literal["verdict"]
    answer: str | None
    model: NotRequired[str]


class Note(Heading):
    kind: Literal["note"]
    withheld: NotRequired[list[str]]
    """The MCP tools that are neither read-only nor allowed."""
    model: NotRequired[str]
    method: NotRequired[str]


Step = (
    ReaderNotes
    | Plan
    | Preparation
    | Attempt
    | ProgramRun
    | ConductorTurn
    | ExpertReply
    | FormatError
    | CheckResult
    | Verdict
    | Note
)
