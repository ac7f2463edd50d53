"""How a batch's folder knows its check again."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .upgrades.checks import check_digests


def check_digest(check: str | Callable[..., Any], stored: str | None) -> str:
    """If an older Ripieno began the batch with this check, the digest that it `stored` is kept."""
    digests = check_digests(check if isinstance(check, str) else _source_of(check))
    return stored if stored is not None and stored in digests else digests[0]


def _source_of(check: Callable[..., Any]) -> str:
    # A lambda's source is its whole line, which may also hold the call's other arguments.
    if inspect.isfunction(check) and check.__name__ == "<lambda>":
        code = check.__code__
        return repr([code.co_code, code.co_names, [one for one in code.co_consts if not inspect.iscode(one)]])
    with suppress(OSError, TypeError):
        return inspect.getsource(check)
    return getattr(check, "__qualname__", type(check).__name__)
