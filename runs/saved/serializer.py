"""Keeps large texts out of checkpoints, which would otherwise repeat them."""

from collections.abc import Callable
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from .attachments import REFERENCE, Attachments

LARGE = 10_000


class AttachmentSerializer(JsonPlusSerializer):
    """Stores a large text as an attachment, and its name in the checkpoint."""

    def __init__(self, attachments: Attachments, run_id: str) -> None:
        super().__init__()
        self.attachments = attachments
        self.run_id = run_id

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        return super().dumps_typed(_rewrite(obj, self._put))

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return _rewrite(super().loads_typed(data), self._get)

    def _put(self, value: Any) -> Any:
        if isinstance(value, str) and len(value) >= LARGE:
            return {REFERENCE: self.attachments.put(value, self.run_id)}
        return value

    def _get(self, value: Any) -> Any:
        if isinstance(value, dict) and REFERENCE in value:
            return self.attachments.get(value[REFERENCE])
        return value


def _rewrite(value: Any, change: Callable[[Any], Any]) -> Any:
    value = change(value)
    if type(value) is dict:
        return {key: _rewrite(item, change) for key, item in value.items()}
    if isinstance(value, BaseMessage) and isinstance(value.content, list):
        # Only inside blocks, where images are: a message whose whole content was a reference would not load.
        return value.model_copy(update={"content": _rewrite(value.content, change)})
    return [_rewrite(item, change) for item in value] if type(value) is list else value
