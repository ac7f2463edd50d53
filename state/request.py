"""The question being answered, with all that belongs to it."""

from typing import Literal

from typing_extensions import TypedDict

FormName = Literal["exact", "text", "code"]


class Request(TypedDict):
    question: str
    images: list[str]
    files: dict[str, str]
    check: str | None
    checked: bool
    """Whether there is a check, as source here or as a function in the settings."""
    form: FormName | None
    """The form that the user named, or that their tests imply."""
