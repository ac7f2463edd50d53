"""Accepts the files that a sandbox says a program wrote. A program can forge that, so nothing is assumed."""

from collections.abc import Mapping
from typing import Any

from ...state.attachment import as_bytes
from ...state.errors import InputError
from ...state.file_names import NAME_RULE, require_names
from .workspace import MAX_OUTPUT_BYTES, MAX_OUTPUTS, NAMES_TOLD, is_hidden

RULE = (
    f"A program can return up to {MAX_OUTPUTS} regular files of {MAX_OUTPUT_BYTES >> 20} MB in all, "
    f"from its own folder, with names that have {NAME_RULE}."
)


def accept(reply: Mapping[str, Any], attached: Mapping[str, str | bytes]) -> tuple[dict[str, bytes], str]:
    """The files to return, and a sentence about any that can't be."""
    outputs: dict[str, bytes] = {}
    refused, room = [], MAX_OUTPUT_BYTES
    for name, data in sorted(reply.get("files", {}).items()):
        if name in attached and as_bytes(attached[name]) == data:
            continue
        if len(outputs) < MAX_OUTPUTS and len(data) <= room and _can_join(name, outputs):
            outputs[name] = data
            room -= len(data)
        else:
            refused.append(name)
    match reply:
        case {"left": int(left), "left_names": list(names)} if left > 0:
            return outputs, _note([*refused, *names], len(refused) + left)
    return outputs, _note(refused, len(refused)) if refused else ""


def _can_join(name: str, others: Mapping[str, bytes]) -> bool:
    try:
        require_names([name, *others])
    except InputError:
        return False
    return not is_hidden(name)


def _note(names: list[Any], count: int) -> str:
    told = [repr(str(name)[:80]) for name in names[:NAMES_TOLD]]
    more = f" and {count - len(told)} more" if count > len(told) else ""
    return f"Written but not returned: {', '.join(told)}{more}. {RULE}"
