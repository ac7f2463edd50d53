"""Writes to the terminal. Text from a model or a user is shown, never obeyed."""

import json
from functools import cache
from typing import TYPE_CHECKING

from ..state.characters import ACTIVE
from ..state.characters import plain as plain
from ..state.money import dollars

if TYPE_CHECKING:
    from rich.console import Console

    from ..state.result import Usage


def plain_json(value: object) -> str:
    return ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def one_line(text: str, width: int = 70) -> str:
    line = plain(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 1] + "…"


@cache
def console(*, stderr: bool = True) -> "Console":
    """Standard error by default, since standard output carries only results."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def note(text: str, style: str = "dim") -> None:
    console().print(plain(text), style=style, soft_wrap=True)


def describe_usage(usage: "Usage") -> str:
    from ..state.result import describe_tokens

    calls = f"{usage['calls']:,} call{'' if usage['calls'] == 1 else 's'}"
    return f"{calls}, {describe_tokens(usage)}" + (f", {dollars(usage['cost'])}" if usage["cost"] else "")
