"""One call with no strategy around it, for an agent that runs its own tools. The budgets hold as in a run."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from ..documents.blocks import File, read_block
from ..documents.files import take_in
from ..documents.images import MAX_IMAGES
from ..methods.files import show_file, untold
from ..models import gate
from ..models.call import Call
from ..models.names import default_model, require_model
from ..models.providers import identify
from ..models.sampling import for_call
from ..models.sight import image_urls
from ..models.temperature import default_temperature
from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.result import Stop, no_usage
from ..state.settings import Settings
from .budget import ALONE, LimitReached, allowance
from .shape import read_shape

_CAN_CALL_SINGLY = ("openai", "azure_openai", "anthropic")
"""The providers whose clients take `parallel_tool_calls`. Others fail on it."""
_IN_SHAPE = "When you answer and call no tool, reply only with JSON that fits this schema:\n{}"


async def plain_call(
    messages: Sequence[BaseMessage],
    settings: Settings,
    *,
    tools: Mapping[str, Any],
    schema: Mapping[str, Any] | None = None,
    reply_tokens: int | None = None,
) -> tuple[gate.Reply, Stop]:
    """The reply, with the limit that cut it short if one did. Raises LimitReached if there is no reply."""
    model = settings.model or default_model()
    prompt, schema_text = await asyncio.to_thread(_prepared, messages, schema, settings.text_only)
    own = {url for message in messages for url in image_urls(message)}
    await require_model(model, images=bool(own))
    allowed = allowance(settings, no_usage(), model, [*prompt, _unspoken(prompt, tools)], ALONE)
    usual = default_temperature(model, published=False, repeated=False)
    binding = dict(tools)
    if identify(model)[0] not in _CAN_CALL_SINGLY:
        binding.pop("parallel_tool_calls", None)
    call = Call.under(
        settings,
        model,
        prompt,
        temperature=usual if settings.temperature is None else settings.temperature,
        sampling=for_call(settings.sampling, 0),
        reply_tokens=min(filter(None, (reply_tokens, settings.reply_tokens)), default=None),
        schema=schema_text,
        tools=binding,
        spare_images=frozenset(url for message in prompt for url in image_urls(message)) - own,
    )
    tokens = allowed.tokens if allowed else None
    try:
        reply = await gate.send(call, allowance=tokens, seconds=settings.timeout, on_words=settings.on_words)
    except gate.OutOfTime as late:
        raise late.outage or LimitReached("time") from None
    if tools.get("parallel_tool_calls") is False:
        reply = replace(reply, tool_calls=reply.tool_calls[:1])
    return reply, allowed.set_by if allowed and reply.out_of_budget else "done"


def _prepared(
    messages: Sequence[BaseMessage], schema: Mapping[str, Any] | None, text_only: bool
) -> tuple[list[BaseMessage], str | None]:
    """Blocks."""
    if not messages:
        raise InputError("There is no message to reply to.")
    prompt = [_with_files_read(message, text_only) for message in messages]
    schema_text = None if schema is None else read_shape(schema, None, None).get("schema")
    if schema_text:
        # In words too, since some providers can't hold a reply to a schema, or not beside tools.
        prompt.insert(0, SystemMessage(_IN_SHAPE.format(schema_text)))
    return prompt, schema_text


def _with_files_read(message: BaseMessage, text_only: bool) -> BaseMessage:
    """As text, a file reaches any provider, and the budget can count it."""
    if isinstance(message.content, str):
        return message
    blocks: list[Any] = []
    for block in message.content:
        if (
            isinstance(block, dict)
            and block["type"] == "file"
            and isinstance(read := read_block(block), File)
        ):
            for name, file in take_in({read.name: read.content}).items():
                blocks += _blocks_of(name, file, text_only)
        else:
            blocks.append(block)
    return message.model_copy(update={"content": blocks})


def _blocks_of(name: str, file: Attachment, text_only: bool) -> list[dict[str, Any]]:
    """There are no readers here, so only as many pictures go as one call takes."""
    shown = [] if text_only else [*untold(file), *file.get("told", ())][:MAX_IMAGES]
    text = show_file(name, file, [place for place in untold(file) if place not in shown])
    urls = (url for place, url in file.get("pictures", {}).items() if place in shown)
    return [
        {"type": "text", "text": text},
        *({"type": "image_url", "image_url": {"url": url}} for url in urls),
    ]


def _unspoken(prompt: Sequence[BaseMessage], tools: Mapping[str, Any]) -> BaseMessage:
    """What is paid for though it is in no message's text: the tools' definitions, and the earlier calls."""
    calls = [[one.tool_calls, one.invalid_tool_calls] for one in prompt if isinstance(one, AIMessage)]
    return HumanMessage(json.dumps([tools, calls], ensure_ascii=False))
