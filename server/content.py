"""Reads what a message says. Clients mix the parts of the two APIs, so either takes both."""

from collections.abc import Iterable
from typing import Annotated, Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.messages.tool import invalid_tool_call, tool_call
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError

from .exchange import Json
from .validators import UNSUPPORTED, one_of, refused

MAX_MESSAGES = 2048
SPEAKERS: dict[str, type[BaseMessage]] = {
    "system": SystemMessage,
    "developer": SystemMessage,
    "user": HumanMessage,
    "assistant": AIMessage,
}
_OBJECT = TypeAdapter(Json)


def _inline(url: str) -> str:
    # Some providers' clients would fetch a link, or open a path, on this machine.
    if not url.startswith("data:"):
        raise PydanticCustomError(UNSUPPORTED, "No link is fetched, so it must be a data URL")
    return url


DataUrl = Annotated[str, AfterValidator(_inline)]
NoUpload = Annotated[None, refused("Nothing is stored or fetched here, so send the contents as a data URL")]


class Part(BaseModel):
    """On its own, it is a model's earlier thinking, which no later call needs."""

    def blocks(self) -> list[Json]:
        """In the shape of Chat Completions, which LangChain takes for every provider."""
        return []


class TextPart(Part):
    text: str

    def blocks(self) -> list[Json]:
        return [{"type": "text", "text": self.text}]


class Declined(TextPart):
    text: str = Field(alias="refusal")


class Link(BaseModel):
    url: DataUrl
    detail: str | None = None


class ImagePart(Part):
    file_id: NoUpload = None
    image_url: Annotated[Link, BeforeValidator(lambda link: {"url": link} if isinstance(link, str) else link)]
    detail: str | None = None

    def blocks(self) -> list[Json]:
        detail = self.detail or self.image_url.detail
        link = {"url": self.image_url.url} | ({"detail": detail} if detail else {})
        return [{"type": "image_url", "image_url": link}]


class FilePart(Part):
    file_id: NoUpload = None
    file_url: NoUpload = None
    file_data: str
    filename: str | None = None

    def blocks(self) -> list[Json]:
        return [{"type": "file", "file": self.model_dump(exclude_none=True)}]


class WrappedFile(Part):
    file: FilePart

    def blocks(self) -> list[Json]:
        return self.file.blocks()


PARTS: dict[str, type[Part]] = {
    **dict.fromkeys(("text", "input_text", "output_text"), TextPart),
    **dict.fromkeys(("image_url", "input_image"), ImagePart),
    "file": WrappedFile,
    "input_file": FilePart,
    "refusal": Declined,
    **dict.fromkeys(("reasoning", "thinking"), Part),
}


def _as_parts(content: Any) -> Any:
    if content is None:
        return []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


Content = Annotated[list[Annotated[Part, one_of(PARTS)]], BeforeValidator(_as_parts)]


def content_of(parts: Iterable[Part]) -> str | list[Any]:
    blocks = [block for part in parts for block in part.blocks()]
    if all(block["type"] == "text" for block in blocks):
        return "\n".join(block["text"] for block in blocks)
    return blocks


def add_call(turn: AIMessage, call_id: str, name: str, arguments: str) -> None:
    """A call whose arguments are no JSON object is kept too, since a result answers it."""
    try:
        turn.tool_calls.append(
            tool_call(id=call_id, name=name, args=_OBJECT.validate_json(arguments or "{}"))
        )
    except ValidationError:
        turn.invalid_tool_calls.append(invalid_tool_call(id=call_id, name=name, args=arguments))
