"""The folder of an evaluation or a batch: one writer at a time, and one set of settings."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..state.errors import InputError
from .drafts import PRIVATE, written_whole
from .log import FORMAT, SAMPLES, SETBACKS, Entry, read_log
from .review_log import ReviewLog

SETTINGS = "settings.json"
REPORT = "report.html"
LASTING_INPUTS = ("template", "system", "schema", "choices", "draft_column", "examples")


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Holds the folder against a second writer. The lock goes with the process, however that ends."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock", timeout=0, mode=PRIVATE).acquire()
    except Timeout:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it, or choose another --out."
        ) from None
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror}. Choose another --out.") from None
    with lock:
        yield


def lasting_settings(settings: dict[str, Any], **inputs: Any) -> Entry:
    """The settings and inputs that shape every answer, and so must stay the same for a folder."""
    # These load LangChain, which a review has no need of.
    from langchain_core.language_models import BaseChatModel

    from ..models.names import label
    from ..state.settings import Settings

    def name_of(expert: Any) -> Any:
        """Of a model, a tool or a function that a program gave. Its object may hold a key."""
        if isinstance(expert, str | BaseChatModel):
            return label(expert)
        return getattr(expert, "name", None) or getattr(expert, "__qualname__", type(expert).__name__)

    checked = Settings(**settings)
    objects = {name: name_of(one) for name, one in checked if isinstance(one, BaseChatModel)}
    objects["experts"] = {name: name_of(one) for name, one in checked.experts.items()}
    dumped = checked.model_copy(update=objects).model_dump(
        mode="json", exclude={"concurrency", "service_tier", "check", "data_class", "on_words", "mcp"}
    )
    dumped["mcp"] = checked.mcp and {server.name: server.digest for server in checked.mcp.servers}
    dumped["allow_tools"] = list(checked.mcp.allow_tools) if checked.mcp else []
    return dumped | dict.fromkeys(LASTING_INPUTS) | inputs


def read_settings(folder: Path) -> Entry:
    path = folder / SETTINGS
    if not path.exists():
        return {}
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        stored = json.loads(path.read_bytes())
        if stored["format"] == FORMAT:
            return stored["settings"]
    raise InputError(f"{path} was not written by this version of Ripieno. Choose another folder.")


def merge_settings(folder: Path, settings: Entry) -> Entry:
    """The folder's settings with these added. Refuses any that would change what its samples mean."""
    from .check_faults import check_needs_mending  # It loads LangGraph.

    stored = read_settings(folder)
    if not stored and (any(read_log(folder / SAMPLES)) or (folder / REPORT).exists()):
        raise InputError(
            f"{folder} holds other work: it has results, but no {SETTINGS}. Choose another --out."
        )
    if not any(read_log(folder / SAMPLES)) and not any(
        "result" in entry for _, entry in read_log(folder / SETBACKS)
    ):
        # Nothing was answered, perhaps because a setting was wrong.
        reshaped = [name for name in ("schema", "choices") if stored.get(name) != settings.get(name)]
        if stored and reshaped and ReviewLog(folder).verdicts:
            raise InputError(
                f"{folder} has answers that a person gave under another {reshaped[0]} setting. "
                "Use the same one to continue, or choose another --out."
            )
        return settings
    # A setting that is newer than the folder had its default there. Nothing was cross-checked then, though,
    # so the folder may go on with that or without.
    stored = lasting_settings({"cross_check": settings.get("cross_check", True)}) | stored
    for name, value in settings.items():
        if stored.get(name, value) != value:
            if name == "check" and value and check_needs_mending(folder):
                continue
            raise InputError(
                f"{folder} was run with other settings: {name} was {_brief(stored[name])} and is now "
                f"{_brief(value)}. Use the same settings to continue, or choose another --out."
            )
    return stored | settings


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 120 else f"{text[:120]}…"


def write_settings(folder: Path, settings: Entry) -> None:
    with written_whole(folder / SETTINGS, "Choose another --out.") as draft:
        draft.write_text(
            json.dumps({"format": FORMAT, "settings": settings}, indent=2) + "\n", encoding="utf-8"
        )
