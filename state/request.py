"""The question being answered, with all that belongs to it."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .attachment import Attachment
from .mcp import McpTool

FormName = Literal["exact", "text", "code"]


class Span(TypedDict):
    file: str
    start: int
    end: int
    pictures: NotRequired[list[str]]
    """The places of those that its reader sees."""


class DeadEnd(TypedDict):
    """Why the files can't be shown in less room."""

    reason: str
    tokens: int
    """What they took in the prompt that was too long."""
    budget: list[float | None]
    """The limits at the time. A resume with others may get further."""
    limit: str | None
    """The one that can't cover the reading, if that is the reason."""


class Showing(TypedDict):
    """How the files reach a model. Those that are neither described nor in a part are shown whole."""

    described: list[str]
    """The tables and data that are left to programs."""
    all_fit: bool
    """Whether even those would fit the window."""
    parts: list[list[Span]]
    """What each reader is given."""
    room_for_notes: int
    """In tokens, for all the readers' notes together."""
    pictures: NotRequired[dict[str, list[str]]]
    """By file, the places of those that go with its whole text."""
    pictures_in_parts: NotRequired[list[str]]
    """The files whose text is shown whole, and of which readers see only the pictures."""
    markup_fits: NotRequired[bool]
    """Whether the web pages would fit as their source, in place of their text."""
    is_text_only: NotRequired[bool]
    """Set where the user asked for that, or no model takes images."""
    window: NotRequired[int]
    """The window that all this was decided for."""
    room: NotRequired[int]
    """The most tokens that the files take in one prompt."""
    dead_end: NotRequired[DeadEnd]


def all_whole() -> Showing:
    return Showing(described=[], all_fit=True, parts=[], room_for_notes=0)


class Shape(TypedDict, total=False):
    """A schema or choices. It is empty where there are neither."""

    schema: str
    """As JSON text."""
    has_class: bool
    """Whether it came from a Pydantic class, whose validators must run too."""
    choices: list[str]


Role = Literal["system", "user", "assistant"]


class EarlierTurn(TypedDict):
    role: Role
    text: str
    """With the names of the files that came with it. A tool's call and result are told in a user's turn."""
    images: int
    """How many of the request's images, taken in order, came with it."""
    is_work: NotRequired[bool]
    """Set where nobody said it: it tells of a tool's call, or of the work behind the next answer."""
    is_doubted: NotRequired[bool]
    """Set for a disputed answer and its work, which can't vouch for a later answer's figures."""


class Example(TypedDict):
    """An earlier case with its right answer."""

    question: str
    answer: str


class SharedPlan(TypedDict, total=False):
    """One plan for all the rows of a batch. It has one of these keys."""

    samples: list[str]
    """A few rows' requests. The question is then their template, and the run ends with its plan."""
    kind: str
    """What that plan said."""


class Request(TypedDict):
    question: str
    preamble_length: NotRequired[int]
    """Set where it is one of many questions with the same system text: the characters that all begin with."""
    conversation: list[EarlierTurn]
    sequel: str
    """What an agent has said and looked up since the question."""
    system: str
    shape: Shape
    images: list[str]
    """The conversation's, and then the question's."""
    files: dict[str, Attachment]
    showing: Showing
    tools: NotRequired[list[McpTool]]
    """Listed once, when the run begins."""
    draft: NotRequired[str | None]
    """An answer from elsewhere, to be checked."""
    examples: NotRequired[list[Example]]
    """Only those that are shown."""
    shared_plan: NotRequired[SharedPlan]
    check: str | None
    checked: bool
    """Whether there is a check, as source here or as a function in the settings."""
    form: FormName | Literal["tests"] | None
    """The form that the user named, or that their tests or shape imply."""
