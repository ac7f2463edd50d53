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
    """Its pages and pictures, as data URLs, by their place, such as `page 3` or `picture 2`."""
    anchors: NotRequired[dict[str, int]]
    """Where in the text each of those belongs, so that it is read with its part. The default is the start."""
    told: NotRequired[list[str]]
    """The places of the pictures that add nothing to the text. They are shown only where there is room."""
    has_source: NotRequired[bool]
    """It is a web page: `text` is what a browser shows, and `base64` holds its markup."""
    enclosed: NotRequired[list[str]]
    """Of a mail: the names under which its attachments, and theirs, are files of their own."""
    left_out: NotRequired[list[str]]
    """Of a mail: a sentence for each attachment that could not be read, with its name and the reason."""
    origin: NotRequired[str]
    """The path that it was read from, by which a follow-up knows it again."""


def as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content
