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
Claims = Literal["recalled", "none"]
"""What a text states: facts from memory, or nothing that could be checked."""
Reviewer = Literal["lint", "tests", "arbiter", "files", "replies"]
WRITER, DRAFT = "writer", "draft"
"""In place of a method: for the author of a whole reply, and for an answer that the user brought."""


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
    about: NotRequired[str]
    """The field, or the passage of a text, that it supports."""


class Doubt(TypedDict):
    """One piece of evidence against an answer."""

    kind: Literal["rival", "quote", "value", "claim", "test", "check", "input"]
    about: str
    """A field's path, or a passage of the answer. Empty for all of it."""
    text: str


class Testimony(TypedDict, total=False):
    """What a step says beside its answer, and what that answer is worth as evidence."""

    remarks: list[str]
    cannot_tell: str
    """Why the question can't be answered, in place of an answer."""
    sources: list[Source]
    misquotes: list[str]
    """The quotes that are in no file."""
    worked_out: list[str]
    """The fields, figures and passages that the author says are its own, and not from the files."""
    doubts: list[Doubt]
    certainty: float
    """How sure the author says that it is, from 0 to 1."""
    unsure: list[str]
    """The fields that it says that it is least sure of."""
    probabilities: dict[str, float]
    """Of the tokens of each field's value, where the provider gave them. An answer with no fields is `$`."""
    weight: float
    """Of its vote, where that is not 1."""
    opinion: str
    """Whose opinion the answer is. Two different ones make it `agreed`, and a step without one can't help."""


class ReaderNotes(Heading):
    """What a reader found in a part of the files, or above level 0 in a group of other readers' notes."""

    kind: Literal["notes"]
    seat: int
    level: int
    parts: list[str]
    """The keys of the parts that it covers. Seats change when the files are cut anew, and keys don't."""
    files: list[str]
    place: str
    model: str
    whole: bool


class Plan(Heading):
    """The form that `auto` chose. If it chooses again, the answers before that have no vote."""

    kind: Literal["plan"]
    form: FormName
    work: Work
    claims: NotRequired[Claims]
    markup: NotRequired[bool]
    """Set where the request is about a web page's code, and not about what the page says."""
    model: NotRequired[str]
    settles: NotRequired[str | None]
    """Of a template: the kind that every request made from it has, or None if they may differ."""
    hurried_by: NotRequired[Limit]
    """The limit that left no room for planning, or for the program."""


class Preparation(Heading):
    """What a solution builds on: a method's first call, or the program behind a text."""

    kind: Literal["preparation"]
    seat: int
    method: str
    model: str
    code: NotRequired[str]


class Attempt(Heading, Testimony):
    """One agent's solution: an answer, or a program that will give one."""

    kind: Literal["agent"]
    seat: int
    method: str
    model: str
    whole: bool
    """Whether the reply was neither cut off, blocked nor empty."""
    answer: NotRequired[str | None]
    code: NotRequired[str]
    language: NotRequired[str]
    """Where the answer is code, and its language shows."""
    invalid: NotRequired[str]
    """Why its answer doesn't fit the schema or the choices."""
    refused: NotRequired[Refusal]
    """Why the provider did not take the prompt. The text holds its reason."""


class ProgramRun(Heading, Testimony):
    kind: Literal["program"]
    seat: int
    code: str
    output: str
    answer: str | None
    computed: bool
    """Whether the program worked its result out, and did not only state it."""
    invalid: NotRequired[str]
    opened: NotRequired[list[str]]
    """The attached files that it opened."""
    sought: NotRequired[list[str]]
    """The paths of the user's that it looked for in vain."""
    wrote: NotRequired[list[str]]
    """The names of the files that it made."""
    tables: NotRequired[str]
    """A digest of the cells of the tables among them."""
    left_out: NotRequired[str]
    """Says which of them could not be returned."""
    method: NotRequired[str]
    """Set where the program is an agent's solution, so that its result is a vote."""
    model: NotRequired[str]


class Consultation(TypedDict):
    expert: str
    instruction: str


class ConductorTurn(Heading, Testimony):
    kind: Literal["conductor"]
    model: str
    whole: bool
    consultations: list[Consultation]
    answer: str | None
    ruling: NotRequired[bool]
    """Set where it answered after seeing the attempts, and so settles their dispute."""
    hurried_by: NotRequired[Limit]
    """The limit that made this its last turn."""


class ExpertReply(Heading):
    kind: Literal["expert"]
    seat: int
    abandoned: NotRequired[bool]
    """Set where a tool's call broke off, and so may have taken effect."""
    given: NotRequired[str]
    """The instruction, where a tool or a function was really called with it."""
    specialist: NotRequired[bool]
    """Set where it is a model that the user named as an expert."""
    model: NotRequired[str]
    code: NotRequired[str]


class FormatError(Heading):
    kind: Literal["error"]


class CheckResult(Heading):
    kind: Literal["check"]
    answer: str
    passed: bool


class Pair(TypedDict):
    """Two answers, or two values of a field, that code could not tell to be the same or different."""

    about: str
    first: str
    second: str
    same: bool


class Comparison(Heading):
    kind: Literal["comparison"]
    pairs: list[Pair]
    model: str


class Witness(Heading):
    """A reply by someone who saw no other. It has no vote, but a text is held against it."""

    kind: Literal["witness"]
    seat: int
    model: str
    whole: bool
    member: NotRequired[bool]
    """Set where its author is one of the user's agents, who together are a council."""
    remarks: NotRequired[list[str]]


class WrittenTests(Heading):
    """A pytest file by someone who saw the code's interface, and not its body."""

    kind: Literal["tests"]
    model: str
    source: str


class FailingCase(TypedDict):
    test: str
    report: str
    """The input, what was expected and what came."""
    source: str
    """Of the test's function, and of what that calls on."""


class Reviewing(Testimony, total=False):
    """What a review found."""

    supports: bool
    """Whether all that it examined held. Absent where it can only find faults, or came to no result."""
    can_run: bool
    """Set where code is fit to be tested."""
    passed: list[str]
    is_telling: bool
    """Whether any of the tests that the code passed would have failed on wrong code."""
    failing: list[FailingCase]
    """The failures of which nobody has yet said whether the code or the test is wrong."""
    upheld: list[str]
    """The failing tests that the arbiter found right."""
    dismissed: list[str]
    """Those that ask for something that the request does not."""


class Review(Heading, Reviewing):
    """What someone other than its author found out about a text or code."""

    kind: Literal["review"]
    by: Reviewer
    reviewed: str
    """The answer."""
    model: NotRequired[str]


class Verdict(Heading):
    kind: Literal["verdict"]
    answer: str | None
    model: NotRequired[str]


class Note(Heading):
    kind: Literal["note"]
    withheld: NotRequired[list[str]]
    """The MCP tools that are neither read-only nor allowed."""
    remarks: NotRequired[list[str]]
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
    | Comparison
    | Witness
    | WrittenTests
    | Review
    | Verdict
    | Note
)
