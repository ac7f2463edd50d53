"""Keys, endpoints and folders. They come from the environment or `.env`, never from a caller."""

import asyncio
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dotenv import dotenv_values
from platformdirs import user_cache_path, user_data_path

from .errors import InputError

SHORTEST_KEY = 8
"""A shorter value is often a placeholder, and may well be an ordinary word or a part of one."""
_SECRET_ENDINGS = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")


class Access(NamedTuple):
    key: str | None
    endpoint: str | None


@cache
def dotenv() -> dict[str, str]:
    """The working folder's `.env`, read once and kept out of `os.environ`."""
    # Interpolation would let the file copy a key from the shell: KEY=${KEY}.
    try:
        values = dotenv_values(".env", interpolate=False, encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"Can't read .env ({error}). Save it as UTF-8, or remove it.") from None
    return {name: value for name, value in values.items() if value}


async def load_dotenv() -> None:
    """Afterwards `variable` does not block."""
    if not dotenv.cache_info().currsize:
        await asyncio.to_thread(dotenv)


def variable(name: str) -> str | None:
    return os.environ.get(name) or dotenv().get(name)


def access(key_name: str, endpoint_name: str) -> Access:
    """A service's key and endpoint, such that a key from the shell never goes where `.env` points."""
    key, endpoint = variable(key_name), variable(endpoint_name)
    # Compared by value, because a server may have copied `.env` into the environment.
    if endpoint is None or endpoint != dotenv().get(endpoint_name):
        return Access(key, endpoint)
    if key and key_name not in dotenv():
        raise InputError(
            f"{key_name} comes from your shell, but {endpoint_name} comes from .env, so the key was not "
            "sent. Set both in the same place."
        )
    return Access(dotenv().get(key_name), endpoint)


def home() -> Path:
    """Where the command line keeps runs."""
    return Path(variable("RIPIENO_HOME") or user_data_path("ripieno")).expanduser()


def cache_folder() -> Path:
    """Where converted models and downloaded tasks are kept. Safe to delete."""
    return Path(variable("RIPIENO_CACHE") or user_cache_path("ripieno")).expanduser()


def redact(text: str, keys: Iterable[str | None] = ()) -> str:
    """The text without these keys, or any that the environment or `.env` holds."""
    secrets = {key.strip() for key in keys if key} - {""}
    for name, value in [*os.environ.items(), *dotenv().items()]:
        if name.endswith(_SECRET_ENDINGS) and value and len(value.strip()) >= SHORTEST_KEY:
            secrets.add(value.strip())
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_KEY:
            text = text.replace(secret, "[key]")
        else:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[key]", text)
    return text
