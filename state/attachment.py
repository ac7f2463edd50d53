"""A file that came with a question, once it has been read. Plain JSON, so that any checkpointer keeps it."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

FileKind = Literal["text", "pages", "table", "data"]
"""`pages` has a form feed between its pages. `data` is made for programs, as JSON and logs are."""


class Attachment(TypedDict):
    kind: FileKind
    text: str
    """What a model reads. For a text file, this is the file itself, with its line ends as they were."""
    base64: NotRequired[str]
    """The file's own bytes, where it is no text file."""
    description: NotRequired[str]
    """Of a large table or large data: what a programmer is shown in its place."""
    sheets: NotRequired[dict[str, str]]
    """A workbook's tables as clean CSV, by the name of the file in which a program finds each."""
    pictures: NotRequired[dict[str, str]]
    """The pages that are only a picture, as data URLs, by their place, such as `page 3`."""


def as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
