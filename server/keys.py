"""Callers' keys. A caller is known by a digest of its key, so the key itself is never stored."""

import os
from hashlib import blake2b
from hmac import compare_digest

from ..state.environment import variable


def server_keys() -> list[str]:
    return listed("RIPIENO_API_KEY")


def listed(name: str) -> list[str]:
    """The entries of a variable, separated by commas."""
    return [entry.strip() for entry in (variable(name) or "").split(",") if entry.strip()]


def in_studio() -> bool:
    """Whether this is `langgraph dev` with no key, where the only caller is the operator."""
    return os.environ.get("LANGSMITH_LANGGRAPH_API_VARIANT") == "local_dev" and not server_keys()


def caller(authorization: str) -> str | None:
    """Who sent this Authorization header, if it holds one of the server's keys."""
    scheme, _, key = authorization.partition(" ")
    presented = _digest(key.strip())
    # Digests are of one length, and every one is compared, so timing tells nothing of a key.
    matches = [compare_digest(presented, _digest(known)) for known in server_keys()]
    return presented if scheme.lower() == "bearer" and any(matches) else None


def _digest(key: str) -> str:
    return blake2b(key.encode(errors="replace"), digest_size=16).hexdigest()
