"""Reads a graph's input into a request, refusing what can't be answered."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AnyMessage
from pydantic import BaseModel, StrictBytes, StrictStr, ValidationError

from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.request import Request, Shape, all_whole
from ..state.settings import Settings
from ..state.state import Input
from ..tools.checks import is_from_tests
from ..tools.documents.files import take_in
from ..tools.documents.images import MAX_IMAGES, checked_url
from .shape import read_shape

MAX_QUESTION = 1_000_000
"""Characters of a question, a system text or a check."""
MAX_CONVERSATION = 4_000_000


class _Given(BaseModel):
    question: str | None = None
    images: list[str] | None = None
    files: dict[str, StrictStr | StrictBytes | Attachment] | None = None
    check: str | None = None
    system: str | None = None
    choices: list[str] | None = None


async def read_request(given: Input, settings: Settings) -> Request:
    try:
        fields = _Given.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The input {problem['loc'][0]} is wrong: {problem['msg'].lower()}.") from None
    question, images, files = fields.question or "", fields.images or [], fields.files or {}
    messages = given.get("messages", [])
    if not question and messages and messages[-1].type == "human":
        question, images = messages[-1].text, [*images, *_images_in(messages[-1])]

    _require_question(question, messages)
    if len(images) > MAX_IMAGES:
        raise InputError(f"{len(images)} images are attached, and the limit is {MAX_IMAGES}. Send fewer.")
    if len(fields.check or "") > MAX_QUESTION:
        raise InputError(f"The check has more than {MAX_QUESTION:,} characters. Attach its data as a file.")
    if len(fields.system or "") > MAX_QUESTION:
        raise InputError(f"The system text has more than {MAX_QUESTION:,} characters. Attach it as a file.")
    if fields.check and settings.check:
        raise InputError("There are two checks, one in the input and one in the settings. Give only one.")
    tested = is_from_tests(fields.check or "")
    if tested and settings.form not in (None, "code"):
        raise InputError(
            f"Tests need code for an answer, but the form is {settings.form}. Leave the form out."
        )
    form, shape = "code" if tested else settings.form, Shape()
    schema = settings.data_class or given.get("schema")
    if schema is not None or fields.choices:
        shape = await asyncio.to_thread(read_shape, schema, fields.choices, form)
    images = [await asyncio.to_thread(checked_url, url, f"Image {n}") for n, url in enumerate(images, 1)]
    return Request(
        question=question,
        system=fields.system or "",
        shape=shape,
        images=images,
        files=await asyncio.to_thread(take_in, files) if files else {},
        showing=all_whole(),
        check=fields.check or None,
        checked=bool(fields.check or settings.check),
        form="exact" if shape else form,
    )


def _require_question(question: str, messages: Sequence[AnyMessage]) -> None:
    if not question.strip():
        raise InputError("The question is empty. Give a question, or messages that end with the user's.")
    if len(question) > MAX_QUESTION:
        raise InputError(
            f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION:,}. "
            "Attach its data as a file."
        )
    try:
        question.encode()
    except UnicodeEncodeError:
        raise InputError("The question holds bytes that are not text. Send it as UTF-8.") from None
    if sum(len(message.text) for message in messages) > MAX_CONVERSATION:
        raise InputError(f"The conversation has more than {MAX_CONVERSATION:,} characters. Start a new one.")


def _images_in(message: AnyMessage) -> list[str]:
    blocks: list[Any] = [block for block in message.content_blocks if block["type"] != "text"]
    if any(block["type"] != "image" for block in blocks):
        raise InputError("A message may hold only text and images. Attach files with the files input.")
    return [block.get("url") or f"data:image/*;base64,{block.get('base64', '')}" for block in blocks]
