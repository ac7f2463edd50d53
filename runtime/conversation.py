"""Reads a chat, and what a thread was told beside it, into turns, a question and their attachments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, AnyMessage, FunctionMessage, ToolMessage

from ..documents.blocks import Image, is_attachment, read_block, text_in
from ..documents.files import is_same, replacing, take_in
from ..documents.images import MAX_IMAGES, checked_url
from ..methods import history
from ..methods.context import paragraphs
from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.file_names import numbered
from ..state.request import EarlierTurn, Request, Role
from ..state.state import Aside

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "assistant": "assistant"}


class Conversation(NamedTuple):
    earlier: list[EarlierTurn]
    question: str
    sequel: str
    images: list[str]
    files: dict[str, Attachment]


@dataclass
class _Turn:
    role: Role
    text: str
    blocks: list[Any] = field(default_factory=list)
    """What it holds besides text, still unread."""
    images: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    by_tool: bool = False
    is_doubted: bool = False


def read_conversation(
    messages: Sequence[AnyMessage],
    asides: Sequence[Aside],
    given: Aside,
    files: dict[str, Attachment],
    before: Request | None,
) -> Conversation:
    """`given` and `files` came by this run's other inputs. `before` is the thread's last request. Blocks."""
    known = before["files"] if before else {}
    files = replacing(
        {name: known[name] for aside in asides for name in aside["files"] if name in known}, files
    )
    turns = list(_turns(messages, asides))
    if given["text"]:
        turns.append(_Turn("user", given["text"]))
    place = len(turns) - 1 if given["text"] else _place_of_question(turns, messages, on_a_thread=bool(before))
    asked, later = turns[place], turns[place + 1 :]
    asked.images += given["images"]
    for turn in turns:
        _read_blocks(turn, files, known, strictly=turn is asked)

    earlier = [*turns[:place], *(turn for turn in later if turn.role == "system")]
    later = [turn for turn in later if turn.role != "system"]
    images = _checked_images(asked, [*earlier, asked, *later], set(before["images"] if before else ()))
    events = [turn.text if turn.by_tool else history.said_by_assistant(turn.text) for turn in later]
    shown = ((turn, paragraphs(turn.text, history.attached(turn.files))) for turn in earlier)
    has_attachments = asked.blocks and not asked.text.strip()
    return Conversation(
        [
            EarlierTurn(
                role=one.role,
                text=text,
                images=len(one.images),
                is_work=one.by_tool,
                is_doubted=one.is_doubted,
            )
            for one, text in shown
            if text or one.images
        ],
        history.NO_WORDS if has_attachments else asked.text,
        history.sequel(events),
        images,
        take_in(files, files) if files else {},  # For the limits on all of them together.
    )


def _turns(messages: Sequence[AnyMessage], asides: Sequence[Aside]) -> Iterator[_Turn]:
    answered = {one.tool_call_id for one in messages if isinstance(one, ToolMessage)}
    calls: dict[str | None, Mapping[str, Any]] = {}
    has_several_users = len({one.name for one in messages if one.type == "human" and one.name}) > 1
    waiting = list(reversed(asides))
    for number, message in enumerate([*messages, None]):
        while waiting and (message is None or waiting[-1]["after"] <= number):
            aside = waiting.pop()
            if aside["speaker"] == "assistant":
                yield from _answer(aside["text"], aside)
            else:
                yield _Turn(
                    aside["speaker"], aside["text"], images=[*aside["images"]], files=[*aside["files"]]
                )
        if message is None:
            return
        if isinstance(message, AIMessage):
            yield from _answer(message.text, message.response_metadata)
            for call in (*message.tool_calls, *message.invalid_tool_calls):
                calls[call["id"]] = call
                if call["id"] not in answered:
                    yield _Turn(
                        "user", history.tool_use(call["name"] or "", call["args"], None), by_tool=True
                    )
            continue
        blocks = [message.content] if isinstance(message.content, str) else message.content
        if isinstance(message, ToolMessage | FunctionMessage):
            call = calls.get(getattr(message, "tool_call_id", ""), {})
            said = (one if text_in(one) is None else text_in(one) for one in blocks if not is_attachment(one))
            result = "\n".join(map(history.as_text, said))
            used = history.tool_use(call.get("name") or message.name or "", call.get("args"), result)
            yield _Turn("user", used, [*filter(is_attachment, blocks)], by_tool=True)
            continue
        text = "\n".join(filter(None, map(text_in, blocks)))
        if (role := _ROLES.get(getattr(message, "role", message.type), "user")) != "user":
            yield _Turn(role, text)
        else:
            named = f"{message.name}: {text}" if has_several_users and message.name else text
            yield _Turn(role, named, [block for block in blocks if text_in(block) is None])


def _answer(text: str, about: Mapping[str, Any]) -> Iterator[_Turn]:
    """An earlier answer, after the work behind it if it was one of ours."""
    is_doubted = about.get("status") == "disputed"
    if isinstance(working := about.get("working"), str) and working:
        yield _Turn("user", working, by_tool=True, is_doubted=is_doubted)
    if text:
        yield _Turn("assistant", text, is_doubted=is_doubted)


def _place_of_question(turns: Sequence[_Turn], messages: Sequence[AnyMessage], *, on_a_thread: bool) -> int:
    spoken = [turn for turn in turns if turn.role != "system"]
    # Chat programs ask for a title or a summary by a system turn after the last answer.
    if turns and turns[-1].role == "system" and (not spoken or spoken[-1].role == "assistant"):
        return len(turns) - 1
    asking = [n for n, turn in enumerate(turns) if turn.role == "user" and not turn.by_tool]
    if not (asking and messages) or (on_a_thread and "candidates" in messages[-1].response_metadata):
        raise InputError("The question is empty. Give a question, or messages with a new one of the user's.")
    return asking[-1]


def _read_blocks(
    turn: _Turn, files: dict[str, Attachment], known: Mapping[str, Attachment], *, strictly: bool
) -> None:
    """A chat keeps a turn that was refused, so only the question's own attachments can be refused."""
    for block in turn.blocks:
        try:
            if isinstance(read := read_block(block), Image):
                turn.images.append(read.url)
                continue
            name = next(
                one for one in numbered(read.name) if one not in files or is_same(files[one], read.content)
            )
            files |= take_in({name: read.content}, {**known, **files})
            turn.files.append(name)
        except InputError as error:
            if strictly:
                raise
            turn.text = paragraphs(turn.text, history.unreadable(str(error)))


def _checked_images(asked: _Turn, turns: Sequence[_Turn], checked: set[str]) -> list[str]:
    """Leaves in each turn those of its images that are shown: the question's, and then the latest."""
    if len(asked.images) > MAX_IMAGES:
        raise InputError(
            f"{len(asked.images)} images are attached, and the limit is {MAX_IMAGES}. Send fewer."
        )
    asked.images = [
        url if url in checked else checked_url(url, f"Image {n}") for n, url in enumerate(asked.images, 1)
    ]
    room = MAX_IMAGES - len(asked.images)
    for turn in (turn for turn in reversed(turns) if turn is not asked):
        urls, turn.images = turn.images, []
        for url in urls:
            try:
                if len(turn.images) < room:
                    turn.images.append(url if url in checked else checked_url(url, "An image"))
                else:
                    turn.text = paragraphs(turn.text, history.IMAGE_DROPPED)
            except InputError as error:
                turn.text = paragraphs(turn.text, history.unreadable(str(error)))
        room -= len(turn.images)
    return [url for turn in turns for url in turn.images]
