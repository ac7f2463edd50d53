"""How a prompt says where its shared beginning ends. No provider is sent these blocks as they are."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from langchain_core.messages import BaseMessage

Block = dict[str, Any]
Sharers = Literal["run", "batch"]
"""Whose prompts may be the same up to the end of a block: those of one question, or of many."""

SHARED_BY = "shared_by"


def text_block(text: str, shared_by: Sharers | None = None) -> Block:
    return {"type": "text", "text": text, **({SHARED_BY: shared_by} if shared_by else {})}


def blocks_of(message: BaseMessage) -> list[Block]:
    content = [message.content] if isinstance(message.content, str) else message.content
    return [text_block(one) if isinstance(one, str) else one for one in content]


def with_blocks(message: BaseMessage, blocks: Iterable[Block]) -> BaseMessage:
    return message.model_copy(update={"content": [*blocks]})


def shared_to_its_end(message: BaseMessage, by: Sharers) -> BaseMessage:
    """Not all clients pass a mark on a picture on, so only a message that ends in words can say so."""
    *earlier, last = blocks_of(message)
    return with_blocks(message, [*earlier, text_block(last["text"], by)]) if last.get("text") else message


def says_what_is_shared(message: BaseMessage) -> bool:
    return not isinstance(message.content, str) and any(SHARED_BY in one for one in blocks_of(message))


def joined(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The prompt as any server takes it, with one text wherever it was cut for a cache."""
    return [_joined(one) if says_what_is_shared(one) else one for one in messages]


def _joined(message: BaseMessage) -> BaseMessage:
    blocks: list[Block] = []
    for block in blocks_of(message):
        if "text" not in block:
            blocks.append(block)
        else:
            before = blocks.pop()["text"] if blocks and "text" in blocks[-1] else ""
            blocks.append(text_block(before + block["text"]))
    return message.model_copy(update={"content": blocks[0]["text"] if len(blocks) == 1 else blocks})
