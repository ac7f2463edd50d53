"""Fetches the task files of the Meta-Prompting paper into the cache."""

import hashlib
from pathlib import Path

from ...runs.drafts import written_whole
from ...state.environment import cache_folder
from ...state.errors import ServiceError

COMMIT = "40422564938d772c3e3e6b9614b1df48b8dd6a08"
PUBLISHER = f"https://raw.githubusercontent.com/suzgunmirac/meta-prompting/{COMMIT}/data"
CACHE_ADVICE = "Set RIPIENO_CACHE to another folder."


def cached_table(name: str) -> Path:
    return cache_folder() / "tasks" / f"{name}.jsonl"


def paper_file(name: str, sha256: str) -> Path:
    """The file, downloaded unless the cache holds a sound copy."""
    path = cached_table(name)
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
        return path
    url = f"{PUBLISHER}/{name}.jsonl"
    content = _fetch(url)
    if hashlib.sha256(content).hexdigest() != sha256:
        raise ServiceError(
            f"{url} is not the published file: its checksum differs. Try again, or use --data."
        )
    with written_whole(path, CACHE_ADVICE) as draft:
        draft.write_bytes(content)
    return path


def _fetch(url: str) -> bytes:
    import httpx

    try:
        return httpx.get(url, follow_redirects=True, timeout=60).raise_for_status().content
    except httpx.HTTPError as error:
        cause = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else error
        raise ServiceError(f"Can't download {url} ({cause}). Try again, or use --data FILE.") from None
