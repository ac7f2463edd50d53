"""Turns the files that come with a question into attachments, and those into files for programs."""

import base64
from collections.abc import Mapping
from functools import cache

from pydantic import TypeAdapter, ValidationError

from ..state.attachment import Attachment, as_bytes
from ..state.errors import InputError
from ..state.file_names import require_names
from . import images, limits, tables
from .archives import require_archive
from .contents import unpacked
from .formats import format_of, why_unsupported


def take_in(
    files: Mapping[str, str | bytes | Attachment], known: Mapping[str, Attachment] | None = None
) -> dict[str, Attachment]:
    """Reads each file by its format, unless it is `known` by its name and content.

    It blocks, may be called from any thread, and opens no path.
    """
    contents: dict[str, str | bytes | Attachment] = {}
    size = 0
    for name, given in files.items():
        require_names([name])
        contents[name] = content = _content(name, given)
        size += _own_size(name, content)
        limits.require_room(name, len(contents), size)

    taken: dict[str, Attachment] = {}
    pictures = drawn = 0
    for name, content in contents.items():
        if known and name in known and is_same(known[name], content):
            file = known[name]
        elif isinstance(content, str):
            file = _of_text(name, content)
        elif isinstance(content, bytes):
            file = _of_bytes(name, content, pictures)
        else:
            file = _checked(name, content, pictures)
        pictures += len(file.get("pictures", ()))
        limits.require_room_for_pictures(name, pictures)
        texts = (file["text"], file.get("description", ""), *file.get("sheets", {}).values())
        drawn += sum(_size(name, text) for text in texts)
        if drawn > limits.MAX_UNPACKED_BYTES:
            most = limits.MAX_UNPACKED_BYTES // 10**6
            raise InputError(f"With {name}, the files unpack to more than {most} MB of text. Attach less.")
        taken[name] = file
    _require_distinct_names(taken)
    return taken


def is_same(file: Attachment, content: str | bytes | Attachment) -> bool:
    if not isinstance(content, str | bytes):
        return file == content
    return as_bytes(_as_it_came(file)) == as_bytes(content)


def for_programs(files: Mapping[str, Attachment]) -> dict[str, str | bytes]:
    """Each file as it came, with a document's text and a workbook's sheets beside it."""
    given: dict[str, str | bytes] = {}
    for name, file in files.items():
        given[name] = _as_it_came(file)
        given.update(_beside(name, file))
    return given


def text_name(name: str) -> str:
    """Where a program finds the text of a file that is not itself text."""
    return f"{name}.txt"


def is_only_pictures(file: Attachment) -> bool:
    return file["kind"] == "pages" and not file["text"].strip()


def _as_it_came(file: Attachment) -> str | bytes:
    return base64.b64decode(file["base64"]) if "base64" in file else file["text"]


def _content(name: str, given: str | bytes | Attachment) -> str | bytes | Attachment:
    if isinstance(given, str):
        return unpacked(given)
    if isinstance(given, bytes):
        return given
    try:
        return _attachments().validate_python(given, strict=True)
    except ValidationError:
        raise InputError(f"{name} must be given as its text, its bytes or a data URL.") from None


@cache
def _attachments() -> TypeAdapter[Attachment]:
    return TypeAdapter(Attachment)


def _own_size(name: str, content: str | bytes | Attachment) -> int:
    if isinstance(content, bytes):
        return len(content)
    if isinstance(content, str):
        return _size(name, content)
    if "base64" in content:
        return len(content["base64"]) * 3 // 4 - content["base64"][-2:].count("=")
    return _size(name, content["text"])


def _size(name: str, text: str) -> int:
    try:
        return len(text) if text.isascii() else len(text.encode())
    except UnicodeEncodeError:
        raise _not_text(name) from None


def _of_text(name: str, text: str) -> Attachment:
    if "\0" in text:
        raise _not_text(name)
    return tables.of_text(name, text) or {"kind": "text", "text": text}


def _of_bytes(name: str, data: bytes, pictures_so_far: int) -> Attachment:
    file: Attachment
    match format_of(name, data):
        case "text":
            return _of_text(name, _decoded(name, data))
        case "unsupported":
            raise InputError(why_unsupported(name))
        case "pdf":
            from .pdf.reader import read_pdf

            file = read_pdf(name, data, pictures_so_far)
        case "word":
            from .word.reader import read_word

            file = {"kind": "text", "text": read_word(name, data)}
        case "workbook":
            require_archive(name, data)
            file = tables.of_workbook(name, data)
        case "picture":
            file = {"kind": "pages", "text": "", "pictures": {"page 1": images.image_url(data, name)}}
    if "base64" not in file:
        file["base64"] = base64.b64encode(data).decode()
    return file


def _checked(name: str, file: Attachment, pictures_so_far: int) -> Attachment:
    """An attachment that was read before, or that a server's caller made up."""
    try:
        base64.b64decode(file.get("base64", ""), validate=True)
    except ValueError:
        raise InputError(f"{name} is not valid base64. Encode the file again.") from None
    if pictures := file.get("pictures"):
        limits.require_room_for_pictures(name, pictures_so_far + len(pictures))
        if not all(place.isprintable() and len(place) <= 40 for place in pictures):
            raise InputError(f"A picture of {name} has no place such as 'page 3'. Give the file itself.")
        file["pictures"] = {
            place: images.checked_url(url, f"{name}, {place},") for place, url in pictures.items()
        }
    return file


def _decoded(name: str, data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise _not_text(name) from None


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is binary, or text in another encoding. Save it as UTF-8 text.")


def _beside(name: str, file: Attachment) -> list[tuple[str, str]]:
    text = [(text_name(name), file["text"])] if "base64" in file and not is_only_pictures(file) else []
    return [*text, *file.get("sheets", {}).items()]


def _require_distinct_names(files: Mapping[str, Attachment]) -> None:
    names = set(files)
    for name, file in files.items():
        for beside, _ in _beside(name, file):
            if beside in names:
                raise InputError(
                    f"Programs are given the text of {name} as {beside}, and another file has that name. "
                    "Rename one."
                )
            names.add(beside)
    require_names(names)
