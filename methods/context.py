"""How a question, its attachments and the conversation so far are put before a model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage, SystemMessage

from ..state.request import Request

WHOLE_FILE = 16_000
"""The most characters of a file that is shown whole, where a program can read the rest."""
WHOLE_DOCUMENT = 400_000
"""The same, for a model that must answer from its own reading."""
PREVIEW = 2000
SHORTENED = 300
RECENT_TURNS = 6
_READERS = {".csv": "csv.DictReader(open({!r})), whose values are strings", ".json": "json.load(open({!r}))"}


@dataclass(frozen=True)
class Context:
    request: Request
    conversation: Sequence[AnyMessage]
    """What came before the question."""
    file_length: int = WHOLE_FILE
    """The most characters of a file that is shown whole."""
    short: bool = False
    """The full prompt did not fit the model's window, so show as little as will do."""

    def shortened(self) -> "Context":
        return replace(self, file_length=PREVIEW, short=True)

    def previews_a_file(self) -> bool:
        return any(len(text) > self.file_length for text in self.request["files"].values())

    def question(self) -> str:
        return paragraphs(self.request["question"], show_files(self.request["files"], self.file_length))

    def opening(self, text: str, system: str = "", example: Sequence[BaseMessage] = ()) -> list[BaseMessage]:
        """A prompt up to the first message about this question, which says `text`."""
        own_rules = [message.text for message in self.conversation if message.type == "system"]
        rules = paragraphs(system, *own_rules)
        turns = [message for message in self.conversation if message.type in ("human", "ai") and message.text]
        earlier = [
            (HumanMessage if turn.type == "human" else AIMessage)(
                shorten(turn.text) if self.short else turn.text
            )
            for turn in (turns[-RECENT_TURNS:] if self.short else turns)
        ]
        first = with_images(text, self.request["images"])
        return [*([SystemMessage(rules)] if rules else []), *example, *earlier, first]


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(text for text in texts if text)


def with_images(text: str, images: Iterable[str]) -> HumanMessage:
    blocks = [{"type": "image_url", "image_url": {"url": url}} for url in images]
    return HumanMessage([*blocks, {"type": "text", "text": text}] if blocks else text)


def shorten(text: str, length: int = SHORTENED) -> str:
    """Both ends of a text: its subject and its conclusion."""
    if len(text) <= length:
        return text
    return f"{text[: length // 2]}\n[… shortened …]\n{text[-length // 2 :]}"


def show_files(files: Mapping[str, str], file_length: int) -> str:
    return paragraphs(*(_show_file(name, text, file_length) for name, text in files.items()))


def file_advice(files: Iterable[str]) -> str:
    """For whoever writes a program: data that is retyped costs tokens and loses rows."""
    calls = ", ".join(
        _READERS.get(PurePath(name).suffix.lower(), "open({!r})").format(name) for name in files
    )
    return f"The program must read its data with {calls}. Never type the data into it." if calls else ""


def _show_file(name: str, text: str, file_length: int) -> str:
    if len(text) <= file_length:
        return f"The file {name}:\n<file>\n{text.rstrip()}\n</file>"
    lines = text.count("\n") + (not text.endswith("\n"))
    heading = f"The file {name} has {lines:,} lines and {len(text):,} characters. This is only its beginning:"
    # The same length whatever the file's size.
    return f"{heading}\n<file>\n{text[: PREVIEW - len(heading)]}…\n</file>"
