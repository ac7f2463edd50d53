"""Keeps each image or file of a saved run once, however many checkpoints mention it."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from ...state.errors import InputError
from ..drafts import written_whole

LARGE = 10_000
# No attached file can have this name, so no input looks like a reference.
_REFERENCE = "/attachment"


class AttachmentSerializer(JsonPlusSerializer):
    """Stores a large text under its hash, and the hash in the checkpoint."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        return super().dumps_typed(_rewrite(obj, self._put))

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return _rewrite(super().loads_typed(data), self._get)

    def _put(self, value: Any) -> Any:
        if not isinstance(value, str) or len(value) < LARGE:
            return value
        content = value.encode(errors="surrogatepass")
        path = self.folder / hashlib.sha256(content).hexdigest()
        if not path.exists():
            with written_whole(path, "Make room, or set RIPIENO_HOME elsewhere.") as draft:
                draft.write_bytes(content)
        return {_REFERENCE: path.name}

    def _get(self, value: Any) -> Any:
        if not isinstance(value, dict) or _REFERENCE not in value:
            return value
        try:
            return (self.folder / value[_REFERENCE]).read_bytes().decode(errors="surrogatepass")
        except FileNotFoundError:
            raise InputError(f"This run's attachments are gone from {self.folder}. Ask again.") from None


def _rewrite(value: Any, change: Callable[[Any], Any]) -> Any:
    value = change(value)
    if type(value) is dict:
        return {key: _rewrite(item, change) for key, item in value.items()}
    return [_rewrite(item, change) for item in value] if type(value) is list else value
