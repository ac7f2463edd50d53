"""What a row asks: a text, an instruction with its input, or a chat."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from ...state.errors import InputError
from .records import Record
from .row_files import RowFile
from .table import INSTRUCTION, folded

ROLES = {"system": "system", "developer": "system", "user": "user", "human": "user", "assistant": "assistant"}

Turns = tuple[tuple[str, str], ...]
"""Each a role and a text."""


class Question(NamedTuple):
    text: str
    earlier: Turns = ()
    images: tuple[str, ...] = ()
    file: RowFile | None = None


def read_question(record: Record) -> Question:
    column = folded(record.table.question_column())
    *earlier, (role, text) = _turns(record.value(column)) or [("user", record.optional_text(column))]
    instruction = record.optional_text(INSTRUCTION) if column != INSTRUCTION else ""
    if role != "user":
        raise InputError(f"the turns in {column!r} must end with the user's. Remove those after it.")
    if not (instruction or text):
        raise InputError(f"there is no question text in {column!r}. Fill it in, or remove the row.")
    return Question("\n\n".join(filter(None, (instruction, text))), tuple(earlier))


def _turns(cell: Any) -> list[tuple[str, str]]:
    """Empty if the cell is no list of chat turns. In CSV, such a list is JSON text."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if not (isinstance(cell, list) and any(isinstance(turn, dict) and "role" in turn for turn in cell)):
        return []
    return [_turn(turn) for turn in cell]


def _turn(turn: Any) -> tuple[str, str]:
    match turn:
        case {"role": str(role), "content": str(text)} if role in ROLES:
            return ROLES[role], text.strip()
        case {"role": str(role), "content": list(parts)} if role in ROLES and all(map(_is_text, parts)):
            return ROLES[role], "\n".join(part["text"] for part in parts).strip()
    raise InputError("a turn must have the role system, user or assistant, and text for its content.")


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)
