"""Reads a graph's input into a request, refusing what can't be answered."""

import asyncio
from typing import Any, NamedTuple, cast

from pydantic import BaseModel, StrictBytes, StrictStr, ValidationError

from ..documents.files import named_apart, take_in
from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.request import EarlierTurn, Request, Shape, SharedPlan, all_whole
from ..state.settings import Settings
from ..state.state import GRAPH_VERSION, REQUESTS_SINCE, Aside, Input, State
from ..tools.checks import is_from_tests
from .conversation import Conversation, read_conversation
from .examples import read_examples
from .shape import read_shape

MAX_QUESTION = 1_000_000
"""Characters of a question, a system text or a check."""
MAX_CONVERSATION = 4_000_000
MAX_DRAFT = 200_000
WITHHELD = "[This turn is not shown.]"

_SLOW_TO_READ = ("messages", "asides", "images", "files", "schema", "choices", "examples")


class _Given(BaseModel):
    question: str | None = None
    preamble: str | None = None
    images: list[str] | None = None
    files: dict[str, StrictStr | StrictBytes | Attachment] | None = None
    check: str | None = None
    system: str | None = None
    choices: list[str] | None = None
    draft: str | None = None
    examples: list[dict[str, Any]] | None = None
    shared_plan: SharedPlan | None = None


class ReadInput(NamedTuple):
    request: Request
    aside: Aside
    """What came by the inputs beside `messages`, for the thread's follow-ups."""


def last_request(state: Input) -> Request | None:
    """The thread's last request, unless a version of the graphs that wrote another kind read it."""
    is_readable = REQUESTS_SINCE <= cast(State, state).get("version", 0) <= GRAPH_VERSION
    return cast(State, state)["request"] if is_readable else None


async def read_request(given: Input, settings: Settings) -> ReadInput:
    # A thread would only delay a bare question.
    if settings.data_class or any(given.get(name) for name in _SLOW_TO_READ):
        return await asyncio.to_thread(_read, given, settings)
    return _read(given, settings)


def _read(given: Input, settings: Settings) -> ReadInput:
    try:
        fields = _Given.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The input {problem['loc'][0]} is wrong: {problem['msg'].lower()}.") from None
    if len(fields.check or "") > MAX_QUESTION:
        raise InputError(f"The check has more than {MAX_QUESTION:,} characters. Attach its data as a file.")
    if len(fields.system or "") > MAX_QUESTION:
        raise InputError(f"The system text has more than {MAX_QUESTION:,} characters. Attach it as a file.")
    if fields.draft is not None:
        require_draft(fields.draft)
    if fields.check and settings.check:
        raise InputError("There are two checks, one in the input and one in the settings. Give only one.")
    tested = is_from_tests(fields.check or "")
    if tested and settings.form not in (None, "code"):
        raise InputError(
            f"Tests need code for an answer, but the form is {settings.form}. Leave the form out."
        )
    shape = Shape()
    schema = settings.data_class or given.get("schema")
    if schema is not None or fields.choices:
        shape = read_shape(schema, fields.choices, "code" if tested else settings.form)

    messages, before = given.get("messages", []), last_request(given)
    known = before["files"] if before else {}
    files = named_apart(take_in(fields.files or {}, known), known)
    aside = Aside(
        after=len(messages),
        speaker="user",
        text=fields.question or "",
        images=fields.images or [],
        files=[*files],
    )
    conversation = read_conversation(messages, given.get("asides", []), aside, files, before)
    _require_size(conversation)
    request = Request(
        question=conversation.question,
        conversation=_without(fields.draft, conversation.earlier) if fields.draft else conversation.earlier,
        sequel=conversation.sequel,
        system=fields.system or "",
        shape=shape,
        images=conversation.images,
        files=conversation.files,
        showing=all_whole(),
        draft=fields.draft,
        examples=read_examples(fields.examples or [], conversation.question, conversation.files, shape),
        shared_plan=fields.shared_plan or {},
        check=fields.check or None,
        checked=bool(fields.check or settings.check),
        form="exact" if shape else settings.form or ("tests" if tested else None),
    )
    if (preamble := fields.preamble) is not None:
        request["preamble_length"] = len(preamble) if conversation.question.startswith(preamble) else 0
    # As they are shown, and not as they came: a photo may be thirty times larger.
    first = sum(turn["images"] for turn in conversation.earlier)
    return ReadInput(request, {**aside, "images": conversation.images[first : first + len(aside["images"])]})


def require_draft(draft: str) -> None:
    if not draft.strip():
        raise InputError("The draft is empty. Give the answer that is to be checked, or leave the draft out.")
    if len(draft) > MAX_DRAFT:
        raise InputError(
            f"The draft has {len(draft):,} characters, and the limit is {MAX_DRAFT:,}. Check it in parts."
        )
    if draft != draft.encode(errors="replace").decode():
        raise InputError("The draft holds bytes that are not text. Send it as UTF-8.")


def _without(draft: str, turns: list[EarlierTurn]) -> list[EarlierTurn]:
    """The draft may be the chat's own last answer. No attempt that saw that, or its work, is independent."""
    given = {
        at
        for at, turn in enumerate(turns)
        if turn["role"] == "assistant" and turn["text"].strip() == draft.strip()
    }
    return [
        {**turn, "text": WITHHELD} if at in given or (at + 1 in given and turn.get("is_work")) else turn
        for at, turn in enumerate(turns)
    ]


def _require_size(conversation: Conversation) -> None:
    question = conversation.question
    if not question.strip():
        raise InputError("The question is empty. Give a question, or messages with one of the user's.")
    if len(question) > MAX_QUESTION:
        raise InputError(
            f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION:,}. "
            "Attach its data as a file."
        )
    try:
        question.encode()
    except UnicodeEncodeError:
        raise InputError("The question holds bytes that are not text. Send it as UTF-8.") from None
    if len(conversation.sequel) + sum(len(turn["text"]) for turn in conversation.earlier) > MAX_CONVERSATION:
        raise InputError(f"The conversation has more than {MAX_CONVERSATION:,} characters. Start a new one.")
