"""Getting a model's GGUF files: downloaded and converted once, then found without a network."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import RemoteEntryNotFoundError, RepositoryNotFoundError

from ...state.errors import InputError, RipienoError, ServiceError
from .llama import convert_text_model, obstacle
from .names import Checkpoint, Files, HubFile, has_projector
from .projector import convert_projector

# Raise this when conversion changes, so that files converted the old way are not used.
FORMAT_VERSION = 1
SMALL_FILES = ["*config.json", "tokenizer.json", "chat_template.*"]
USE_A_GGUF = "Name a GGUF of it instead: local:OWNER/REPO/FILE.gguf."


def obtain(source: Checkpoint | Files, cache: Path) -> list[Path]:
    """The model's file, then its projector's if it has one."""
    models = cache / "models" / f"v{FORMAT_VERSION}"
    try:
        if isinstance(source, Checkpoint):
            return _published_or_converted(source, models)
        return [_downloaded(file, models) if isinstance(file, HubFile) else file for file in source if file]
    except OSError as error:
        raise InputError(f"Can't keep the model in {cache} ({error}). Set RIPIENO_CACHE.") from None


def _published_or_converted(source: Checkpoint, models: Path) -> list[Path]:
    folder = models / source.repository
    if source.published and not (folder / "model.gguf").exists():
        with suppress(RipienoError):  # A mirror of the hub may hold only the safetensors.
            return [_downloaded(source.published, models)]
    return _converted(source.repository, folder)


def _converted(repository: str, folder: Path) -> list[Path]:
    converters = {folder / "model.gguf": convert_text_model}
    if has_projector(repository):
        converters[folder / "projector.gguf"] = convert_projector
    if all(path.exists() for path in converters):
        return list(converters)
    with _scratch_folder(folder) as scratch:
        for path, convert in converters.items():
            if not path.exists():
                _download_checkpoint(repository, scratch)
                with _reading(repository):
                    convert(scratch, scratch / path.name)
                (scratch / path.name).replace(path)
    return list(converters)


def _download_checkpoint(repository: str, scratch: Path) -> None:
    with _downloading(repository):
        snapshot_download(repository, allow_patterns=SMALL_FILES, local_dir=scratch)
    with _reading(repository):
        reason = obstacle(scratch)
    if reason:
        raise InputError(f"Can't convert {repository}: {reason}. {USE_A_GGUF}")
    with _downloading(repository):
        snapshot_download(repository, allow_patterns="model*.safetensors", local_dir=scratch)
    if not any(scratch.glob("model*.safetensors")):
        raise InputError(f"Can't convert {repository}: it has no safetensors. {USE_A_GGUF}")


def _downloaded(file: HubFile, models: Path) -> Path:
    folder = models / file.repository
    path = folder / "published" / file.filename
    if not path.exists():
        with _scratch_folder(folder) as scratch:
            if not path.exists():
                with _downloading("/".join(file)):
                    complete = Path(hf_hub_download(*file, local_dir=scratch))
                path.parent.mkdir(parents=True, exist_ok=True)
                complete.replace(path)
    return path


@contextmanager
def _scratch_folder(folder: Path) -> Iterator[Path]:
    """A place for unfinished files, for one process at a time. Finished downloads outlast a failure."""
    scratch = folder / "scratch"
    with FileLock(folder / "lock"):
        for abandoned in list(scratch.rglob("*.incomplete")):
            abandoned.unlink()
        yield scratch
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _downloading(what: str) -> Iterator[None]:
    try:
        yield
    except (RepositoryNotFoundError, RemoteEntryNotFoundError):
        raise InputError(
            f"{what} is neither a file here nor open to you on huggingface.co. Check the name, or set "
            "HF_TOKEN if the model is private or gated."
        ) from None
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ServiceError(
            f"Can't download {what} ({cause}). Check the connection and the free disk space, then try again."
        ) from None


@contextmanager
def _reading(repository: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, NotImplementedError) as error:
        raise InputError(f"Can't convert {repository}: {error!r}. {USE_A_GGUF}") from None
