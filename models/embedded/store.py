"""Getting a model's GGUF files: downloaded and converted once, then found without a network."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from huggingface_hub import hf_hub_download, snapshot_download

from ...state.errors import InputError
from .llama import convert_text_model, obstacle
from .names import Checkpoint, Files, HubFile, has_projector
from .projector import convert_projector

# Raise this when conversion changes, so that files converted the old way are not used.
FORMAT_VERSION = 1
SMALL_FILES = ["*config.json", "tokenizer.json", "chat_template.*"]


def obtain(source: Checkpoint | Files, cache: Path) -> list[Path]:
    """The model's file, then its projector's if it has one."""
    if isinstance(source, Files):
        return [_download(file) if isinstance(file, HubFile) else file for file in source if file]
    folder = cache / "models" / f"v{FORMAT_VERSION}" / source.repository
    converters = {folder / "model.gguf": convert_text_model}
    if has_projector(source.repository):
        converters[folder / "projector.gguf"] = convert_projector
    for path, convert in converters.items():
        if not path.exists():
            _convert_once(source.repository, convert, path)
    return list(converters)


def _convert_once(repository: str, convert: Callable[[Path, Path], None], path: Path) -> None:
    partial = path.with_suffix(".partial")
    with FileLock(path.with_name("lock")):
        if not path.exists():
            convert(_download_checkpoint(repository), partial)
            partial.replace(path)


def _download_checkpoint(repository: str) -> Path:
    folder = Path(snapshot_download(repository, allow_patterns=SMALL_FILES))
    if reason := obstacle(folder):
        raise InputError(f"Can't convert {repository}: {reason}. Name a GGUF: local:OWNER/REPO/FILE.gguf.")
    return Path(snapshot_download(repository, revision=folder.name, allow_patterns="model*.safetensors"))


def _download(file: HubFile) -> Path:
    return Path(hf_hub_download(*file))
