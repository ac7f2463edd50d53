"""How much of a LangGraph server's own API a caller with a key may use.

A state written by hand, or a jump past `begin`, could reset a run's usage or name any model, and a webhook
would make the server fetch a URL. So only what is listed here gets in, whatever a server may add later.
"""

import re
from collections.abc import Collection
from typing import Any

from pydantic_core import from_json

from ..state.errors import InputError
from ..state.settings import Settings
from .refusal import Refusal

_THREAD = "/threads/[^/]+"
_START_RUN = f"({_THREAD})?/runs(/stream|/wait)?"
ROUTES = {
    "GET": "/(v1|assistants|threads)(/.*)?|/(info|docs|openapi.json|metrics)",
    "POST": (
        f"/v1/(chat/completions|responses)|/(assistants|threads)/(search|count)|/threads|{_START_RUN}"
        f"|{_THREAD}/(history|state/checkpoint|runs/[^/]+/cancel)"
    ),
    "PATCH": _THREAD,
    "DELETE": f"{_THREAD}(/runs/[^/]+)?",
}
THREAD_FIELDS = ("thread_id", "metadata", "if_exists", "ttl")
RUN_FIELDS = (
    *("assistant_id", "input", "context", "config", "metadata", "checkpoint_id", "durability"),
    *("stream_mode", "stream_subgraphs", "stream_resumable", "interrupt_before", "interrupt_after"),
    *("multitask_strategy", "if_not_exists", "on_disconnect", "on_completion", "raise_error"),
)
CONFIG_FIELDS = ("configurable", "tags", "metadata", "recursion_limit")


def screen(schema: type[Settings], method: str, path: str, body: bytes) -> None:
    if method not in ROUTES or not re.fullmatch(ROUTES[method], path):
        raise Refusal(403, "not_allowed", f"This server does not allow {method} {path!r:.100}.")
    if (method, path) == ("POST", "/threads"):
        _only(THREAD_FIELDS, _parse(body))
    elif method == "POST" and re.fullmatch(_START_RUN, path):
        run = _only(RUN_FIELDS, _parse(body))
        config = _only(CONFIG_FIELDS, run.get("config"))
        try:
            # The graph checks these too, but the server would drop a misspelt setting and queue the run.
            schema(**_object(run.get("context")))
            schema(**_object(config.get("configurable")))
        except InputError as error:
            raise Refusal.of(error) from None


def _parse(body: bytes) -> Any:
    try:
        return from_json(body or b"{}")
    except ValueError as error:
        raise Refusal(400, "invalid_value", f"The body is not JSON: {error}.") from None


def _object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise Refusal(400, "invalid_value", "The body, its config and its context must be JSON objects.")
    return value or {}


def _only(allowed: Collection[str], value: Any) -> dict[str, Any]:
    fields = _object(value)
    for name, given in fields.items():
        if given and name not in allowed:
            raise Refusal(403, "not_allowed", f"This server does not allow {name!r:.100}.", param=name[:100])
    return fields
