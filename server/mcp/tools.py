"""The two tools: what a client's model is told of them, and the arguments that they take."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, NotRequired

from mcp.types import Tool, ToolAnnotations
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from ...state.errors import InputError
from .replies import ToolResult

INSTRUCTIONS = (
    "Ripieno consults other language models, checks what they say, and tells how far to trust it. Use "
    "second_opinion on code, a summary or a figure before you rely on it, and ask for an independent answer. "
    "The models see nothing of your conversation, and each call costs the user money."
)
_ASK = """\
Put a question to other language models, and get one answer with how far to trust it. Figures are worked \
out by programs, code is tested in a sandbox, and claims about files are tied to quotes. Use it for a hard \
or disputed point, a design choice, or a question about long documents or tables. To check an answer that \
you already have, use second_opinion.

The models see only what you send, and remember no earlier call. Leave your own view out, or they will lean \
towards it. A call takes from seconds to minutes, and costs money. Read `status` and `doubts` before you \
use the answer."""
_SECOND_OPINION = """\
Have other language models check an answer that you already have. Python, SQL and regular expressions are \
run against tests by someone who saw only the request and the interface. A text is examined claim by claim \
against the files, or without files against independent replies. A value is worked out afresh. The draft is \
never rewritten: you get a status, and doubts that name the passage or the failing input.

Code is tested in a sandbox that has no network, and of your project only the files that you attach, so send \
a unit that stands alone. For a review in words, of a diff or of code in another language, use ask. A call \
takes from seconds to minutes, and costs money. Only `agreed` means that the draft was borne out."""
_ARGUMENTS = {
    "question": "The whole request, with every requirement and all that a stranger would need to know.",
    "files": "Paths of source files, documents, tables or folders that the answer should rest on.",
    "texts": 'Material that is in no file, such as a diff or a log, by a file name: {"change.diff": "…"}.',
    "images": "PNG, JPEG, WebP or GIF images, each a path or a data URL.",
    "form": "The kind of answer: one short value, prose, or a program. Left out, a further call decides.",
    "choices": "The possible answers, if it must be one of them.",
    "schema": "A JSON Schema that the answer must fit.",
    "max_calls": "Lowers the server's limit on model calls. Most answers take 2 to 6.",
    "max_cost": "Lowers the server's limit on US dollars.",
    "timeout": "Lowers the server's limit on seconds.",
    "draft": "The answer to check, and nothing else. Keep it out of the question and the files, which "
    "those who check it independently see. Give this or draft_file.",
    "draft_file": "The path of a text file that holds the answer to check, in place of draft.",
}

_Path = Annotated[str, Field(min_length=1)]


@with_config(ConfigDict(extra="forbid"))
class AskArguments(TypedDict):
    question: str
    files: NotRequired[list[_Path]]
    texts: NotRequired[dict[str, str]]
    images: NotRequired[list[_Path]]
    form: NotRequired[Literal["exact", "text", "code"]]
    choices: NotRequired[list[str]]
    schema: NotRequired[dict[str, Any]]
    max_calls: NotRequired[int]
    max_cost: NotRequired[float]
    timeout: NotRequired[float]


@with_config(ConfigDict(extra="forbid"))
class Arguments(AskArguments):
    draft: NotRequired[str]
    draft_file: NotRequired[_Path]


class _Definition(NamedTuple):
    title: str
    description: str
    arguments: TypeAdapter[Any]


_TOOLS = {
    "ask": _Definition("Ask other models", _ASK, TypeAdapter(AskArguments)),
    "second_opinion": _Definition("Get a second opinion", _SECOND_OPINION, TypeAdapter(Arguments)),
}


def listed_tools(folders: Sequence[Path]) -> list[Tool]:
    reply = TypeAdapter(ToolResult).json_schema()
    return [
        Tool(
            name=name,
            title=tool.title,
            description=f"{tool.description}\n\n{_about_paths(folders)}",
            input_schema=_described(tool.arguments.json_schema()),
            output_schema=reply,
            annotations=ToolAnnotations(read_only_hint=True, open_world_hint=True),
        )
        for name, tool in _TOOLS.items()
    ]


def is_tool(name: str) -> bool:
    return name in _TOOLS


def read_arguments(name: str, given: dict[str, Any]) -> Arguments:
    arguments = _TOOLS[name].arguments
    try:
        # Some clients send a null for each argument that their model left out.
        asked = arguments.validate_python({key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        argument = ".".join(map(str, problem["loc"]))
        if problem["type"] != "extra_forbidden":
            raise InputError(f"The argument {argument:.100} is wrong: {problem['msg'].lower()}.") from None
        raise InputError(
            f"{name} has no argument {argument!r:.100}. Models and all other settings are the operator's. "
            f"It takes: {', '.join(arguments.json_schema()['properties'])}."
        ) from None
    if name == "second_opinion" and ("draft" in asked) == ("draft_file" in asked):
        raise InputError("Give the answer that is to be checked as either draft or draft_file.")
    return asked


def _described(schema: dict[str, Any]) -> dict[str, Any]:
    properties = {name: one | {"description": _ARGUMENTS[name]} for name, one in schema["properties"].items()}
    return schema | {"properties": properties}


def _about_paths(folders: Sequence[Path]) -> str:
    if not folders:
        return "This server opens no paths. Send the contents of files as `texts`."
    return (
        f"Paths must lie within {' or '.join(map(str, folders))}, and a relative one starts at {folders[0]}. "
        "Hidden files and keys are refused."
    )
