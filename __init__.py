"""Better answers from the language model you already have."""

from typing import TYPE_CHECKING, Any

from .state.errors import InputError, RipienoError, ServiceError

if TYPE_CHECKING:
    from .api import aask, ask, read_mcp, save_outputs
    from .reviews.review import review
    from .runs.python.function import batch

__all__ = [
    "InputError",
    "RipienoError",
    "ServiceError",
    "aask",
    "ask",
    "batch",
    "read_mcp",
    "review",
    "save_outputs",
]


def __getattr__(name: str) -> Any:
    # LangGraph takes most of a second to import, and `ripieno --help` has no need of it.
    if name in ("ask", "aask", "read_mcp", "save_outputs"):
        from . import api

        return getattr(api, name)
    if name == "review":
        from .reviews.review import review

        return review
    if name == "batch":
        from .runs.python.function import batch

        return batch
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
