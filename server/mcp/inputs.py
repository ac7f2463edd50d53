"""Turns a call's arguments into a graph's input. No other part of this server opens a caller's path."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from ...documents.images import MAX_IMAGES, read_image
from ...documents.paths import describe_left_out, read_paths
from ...documents.privacy import permitted_path
from ...state.errors import InputError
from ...state.state import Input
from ...tools.text_files import read_text
from .tools import Arguments


class Opened(NamedTuple):
    given: Input
    remarks: list[str]
    """On what a folder held that was not sent."""


def open_inputs(asked: Arguments, folders: Sequence[Path]) -> Opened:
    """It blocks, so call it in a thread."""
    files, left_out, _ = read_paths([_permitted(path, folders) for path in asked.get("files", ())])
    texts, images = asked.get("texts", {}), asked.get("images", [])
    if clashing := files.keys() & texts.keys():
        raise InputError(f"A file and a text are both named {min(clashing)}. Rename the text.")
    if len(images) > MAX_IMAGES:
        raise InputError(f"There are {len(images)} images, and the limit is {MAX_IMAGES}. Send fewer.")
    given: dict[str, Any] = {name: asked[name] for name in asked.keys() & {"choices", "schema", "draft"}}
    given |= {
        "question": asked["question"],
        "files": {**files, **texts},
        "images": [
            one if one.startswith("data:") else read_image(_permitted(one, folders)) for one in images
        ],
    }
    if "draft_file" in asked:
        given["draft"] = read_text(_permitted(asked["draft_file"], folders))
    return Opened(cast(Input, given), [describe_left_out(left_out)] if left_out else [])


def _permitted(path: str, folders: Sequence[Path]) -> Path:
    if not folders:
        raise InputError(
            "This server opens no paths, since it was started without --folder. Send a file's contents "
            "instead, as texts or draft, and an image as a data URL."
        )
    return permitted_path(folders[0] / path, folders)
