"""Turns the files that come with a question into attachments, and those into files for programs."""

import base64
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..state.attachment import Attachment, as_bytes
from ..state.errors import InputError
from ..state.file_names import require_names
from . import images, limits
from .contents import unpacked
from .intake import Intake, size_of
from .paths import longer_name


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

    intake = Intake(len(contents), size)
    for name, content in contents.items():
        if known and name in known and is_same(known[name], content):
            # A mail's attachments come with it, unless they are given too.
            enclosed = (
                one for one in known[name].get("enclosed", ()) if one in known and one not in contents
            )
            for one in (name, *enclosed):
                intake.add(one, known[one])
        elif isinstance(content, str | bytes):
            intake.read(name, content)
        else:
            intake.add(name, _checked(name, content))
    _require_distinct_names(intake.taken)
    return intake.taken


def named_apart(files: Mapping[str, Attachment], earlier: Mapping[str, object]) -> dict[str, Attachment]:
    """A follow-up's files, each under a name that replaces only the earlier file from its own path."""
    known = {
        one["origin"]: name for name, one in earlier.items() if isinstance(one, dict) and "origin" in one
    }
    taken = set(known.values())
    enclosed = {name for file in files.values() for name in file.get("enclosed", ())}
    named: dict[str, Attachment] = {}
    for own, file in files.items():
        if own in enclosed:
            continue
        name = known.get(origin := file.get("origin", ""), own)
        while origin and origin not in known and (name in taken or (name != own and name in files)):
            if name == (name := longer_name(name, origin)):
                raise InputError(f"An earlier file is also named {name}. Rename this one.")
        taken.add(name)
        # A mail's attachments are named after it.
        for old in (own, *file.get("enclosed", ())):
            named[name + old.removeprefix(own)] = moved = files[old].copy()
            if "enclosed" in moved:
                moved["enclosed"] = [name + one.removeprefix(own) for one in moved["enclosed"]]
    return named


def replacing(earlier: Mapping[str, Any], files: Mapping[str, Attachment]) -> dict[str, Any]:
    """The earlier files with the new ones. A mail that is replaced takes its attachments with it."""
    replaced = (one for name, one in earlier.items() if name in files and isinstance(one, dict))
    gone = {name for one in replaced for name in one.get("enclosed", ())}
    return {name: one for name, one in earlier.items() if name not in gone} | dict(files)


def with_origins(files: dict[str, Attachment], origins: Mapping[str, str]) -> dict[str, Attachment]:
    """The files, with the path that each was read from."""
    for name, origin in origins.items():
        files[name]["origin"] = origin
        for enclosed in files[name].get("enclosed", ()):
            files[enclosed]["origin"] = origin + enclosed.removeprefix(name)
    return files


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


def source_of(file: Attachment) -> Attachment:
    """A web page as its markup. Any other file is itself."""
    if not file.get("has_source"):
        return file
    return Attachment(kind="text", text=as_bytes(_as_it_came(file)).decode(errors="replace"))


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
        return size_of(name, content)
    if "base64" in content:
        return len(content["base64"]) * 3 // 4 - content["base64"][-2:].count("=")
    return size_of(name, content["text"])


def _checked(name: str, file: Attachment) -> Attachment:
    """An attachment that was read before, or that a server's caller made up."""
    try:
        base64.b64decode(file.get("base64", ""), validate=True)
    except ValueError:
        raise InputError(f"{name} is not valid base64. Encode the file again.") from None
    if pictures := file.get("pictures"):
        limits.require_room_for_pictures(name, len(pictures))
        if not all(place.isprintable() and len(place) <= 40 for place in pictures):
            raise InputError(f"A picture of {name} has no place such as 'page 3'. Give the file itself.")
        for place, url in pictures.items():
            images.require_sendable(url, f"{name}, {place},")
    places = file.get("pictures", {}).keys()
    if not (
        places >= {*file.get("told", ()), *file.get("anchors", ())}
        and min(file.get("anchors", {}).values(), default=0) >= 0
    ):
        raise InputError(f"{name} speaks of a picture that it doesn't have. Give the file itself.")
    return file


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
