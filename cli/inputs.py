"""Reads what `ripieno ask` is given: paths, and standard input as the question or as an attachment."""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import click

from ..documents import limits
from ..documents.contents import suffix_in
from ..documents.files import take_in, with_origins
from ..documents.formats import format_of
from ..documents.images import image_url, read_image
from ..documents.paths import describe_left_out, read_paths
from ..runtime.request import MAX_QUESTION
from ..state.errors import InputError
from ..state.file_names import numbered
from ..state.request import Example
from .piped import is_meant_for_us
from .terminal import note

STANDARD_INPUT = Path("-")


def question_from_standard_input() -> str:
    if sys.stdin is None:
        raise InputError("There is no question, and standard input is closed.")
    if sys.stdin.isatty():
        note("Type the question, then Ctrl-D.")
    try:
        question = click.open_file("-", encoding="utf-8-sig").read(MAX_QUESTION + 1)
    except UnicodeDecodeError:
        raise InputError(
            "Standard input is not UTF-8 text. Convert it, or give a question to ask about it."
        ) from None
    if len(question) > MAX_QUESTION:
        raise InputError(
            f"The question is over the limit of {MAX_QUESTION:,} characters. Use --file for data."
        )
    return question.strip()


def attachments(
    images: Sequence[Path], paths: Sequence[Path], *, beside_question: bool, taken: Collection[str]
) -> dict[str, Any]:
    """The inputs `images` and `files`, read once for both the checks before the run and the run itself.

    Piped input gets none of the names in `taken`, so that a follow-up can compare it with the last.
    """
    urls = [read_image(path) for path in images]
    files, left_out, origins = read_paths(path for path in paths if path != STANDARD_INPUT)
    if left_out:
        note(describe_left_out(left_out), style="yellow")
    piped = _piped(demanded=STANDARD_INPUT in paths, beside_question=beside_question)
    # It is there already after `--file /dev/stdin < FILE`.
    if piped.strip() and piped not in files.values():
        name = _name_for(piped, {*taken, *files})
        if format_of(name, piped) == "picture":
            urls.append(image_url(piped, "The piped image"))
            note("Attached the piped image.")
        else:
            files[name] = piped
            note(f"Attached standard input as {name} ({len(piped):,} bytes).")
    return {"images": urls, "files": with_origins(take_in(files), origins)}


def _piped(*, demanded: bool, beside_question: bool) -> bytes:
    if demanded and not beside_question:
        raise InputError("Standard input can't be both the question and a file. Give a QUESTION.")
    is_read = sys.stdin is not None if demanded else beside_question and is_meant_for_us()
    data = sys.stdin.buffer.read(limits.MAX_BYTES + 1) if is_read else b""
    limits.require_room("standard input", 1, len(data))
    if demanded and not data.strip():
        raise InputError("Standard input is empty, so --file - has nothing to attach.")
    return data


def _name_for(data: bytes, taken: Collection[str]) -> str:
    """Files are read by their suffix, and piped bytes come with none."""
    names = numbered(f"stdin{suffix_in(data) or '.txt'}")
    return next(name for name in names if name not in taken)


def examples_in(path: Path, inputs: dict[str, Any]) -> list[Example]:
    from ..runs.examples import Examples
    from ..runs.tables.source import TableOptions

    examples = Examples(path, TableOptions(), inputs)
    note(examples.remark)
    return examples.all
