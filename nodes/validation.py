"""Holds an answer to the user's schema or choices."""

import asyncio
from collections.abc import Callable


async def validated(read: Callable[[str], str], text: str) -> tuple[str | None, str | None]:
    """The answer that `read` finds in the text, or else the reason why the text is not valid."""
    try:
        return await asyncio.to_thread(read, text), None  # A schema's patterns can take seconds.
    except ValueError as reason:
        return None, str(reason)
