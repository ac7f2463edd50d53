"""How the state's large values are stored: as changes, so that a thread's checkpoints grow linearly."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, Self, TypeVar, cast

from langgraph.channels import DeltaChannel

from .request import Request

_Item = TypeVar("_Item")
_LISTS = ("conversation", "images")


class ChatChannel(DeltaChannel[Any]):
    """Absent until a caller gives `messages`, so that a question's result stays plain JSON."""

    __slots__ = ()

    def from_checkpoint(self, checkpoint: Any) -> Self:
        restored = super().from_checkpoint(checkpoint)
        return restored if restored.value else self.copy()

    def replay_writes(self, writes: Sequence[Any]) -> None:
        if writes and not self.is_available():
            self.value = []
        super().replay_writes(writes)


def extend(items: list[_Item], updates: Sequence[list[_Item]]) -> list[_Item]:
    return [*items, *(item for update in updates for item in update)]


def changes_to(earlier: Request | None, request: Request) -> dict[str, Any]:
    """The request with None for each file, turn and image that the thread's earlier request already holds."""
    if not earlier:
        return dict(request)
    files = {
        name: None if file == earlier["files"].get(name) else file for name, file in request["files"].items()
    }
    lists = {
        key: [None if new == old else new for new, old in zip_longest(request[key], earlier[key]) if new]
        for key in _LISTS
    }
    return {**request, "files": files, **lists}


def apply_changes(request: Request, updates: Sequence[dict[str, Any]]) -> Request:
    for update in updates:
        files = {
            name: request["files"][name] if one is None else one for name, one in update["files"].items()
        }
        lists = {key: [one or request[key][n] for n, one in enumerate(update.get(key, ()))] for key in _LISTS}
        request = cast(Request, {**update, "files": files, **lists})
    return request
