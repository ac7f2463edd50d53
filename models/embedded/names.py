"""What a `local` model name stands for, and whether it can be used."""

import re
from pathlib import Path
from typing import NamedTuple

from ...state.errors import InputError

DEFAULT_REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
"""Half as fast as SmolLM2-1.7B, but it gave 28 good replies of 30 to that one's 20 (model-labelled)."""
VISION_REPOSITORY = "HuggingFaceTB/SmolVLM-256M-Instruct"
CONTEXT_TOKENS = 8192
REPOSITORY = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
BEFORE_PROJECTOR = re.compile(r"(?<=\.gguf)\+", re.IGNORECASE)


class HubFile(NamedTuple):
    repository: str
    filename: str


class Checkpoint(NamedTuple):
    """A Hugging Face repository of safetensors, which we convert."""

    repository: str
    published: HubFile | None = None
    """The same model as a GGUF, a third of the download, which is taken wherever it can be had."""


class Files(NamedTuple):
    model: Path | HubFile
    projector: Path | HubFile | None = None


def require_embedded(name: str, *, images: bool) -> None:
    """Refuse a model that can't be used, without downloading anything."""
    source = parse(name)
    if images and not _sees(source):
        raise InputError(
            f"The model {name} can't see images. Use local:{VISION_REPOSITORY}, a vision GGUF with its "
            "projector (local:MODEL.gguf+PROJECTOR.gguf), or a hosted model."
        )


def takes_images(name: str) -> bool:
    return _sees(parse(name))


def parse(name: str) -> Checkpoint | Files:
    if name == "local":
        return Checkpoint(DEFAULT_REPOSITORY, HubFile("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"))
    target = name.removeprefix("local:")
    parts = BEFORE_PROJECTOR.split(target)
    if len(parts) <= 2 and all(part.lower().endswith(".gguf") for part in parts):
        return Files(*map(_file, parts))
    if REPOSITORY.fullmatch(target):
        return Checkpoint(target)
    raise InputError(
        f"Can't read the model name {name!r}. Write local, local:PATH.gguf, local:OWNER/REPO, "
        "local:OWNER/REPO/FILE.gguf or local:MODEL.gguf+PROJECTOR.gguf."
    )


def _file(text: str) -> Path | HubFile:
    path = Path(text)
    try:
        path = path.expanduser()
        with path.open("rb") as file:
            magic = file.read(4)
    except (OSError, RuntimeError, ValueError) as error:
        repository = "/".join(path.parts[:2])
        inside = len(path.parts) > 2 and ".." not in path.parts
        if inside and REPOSITORY.fullmatch(repository) and not Path(repository).exists():
            return HubFile(repository, "/".join(path.parts[2:]))
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Can't read the model file {text} ({cause}). Check its path.") from None
    if magic != b"GGUF":
        raise InputError(f"{text} is not a GGUF file. Download it again, or name another model.")
    return path.resolve()


def _sees(source: Checkpoint | Files) -> bool:
    if isinstance(source, Files):
        return source.projector is not None
    return has_projector(source.repository)


def has_projector(repository: str) -> bool:
    """Told from the name, since images are refused or accepted before any download."""
    return "smolvlm" in repository.lower()
