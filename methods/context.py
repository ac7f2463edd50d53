"""How a question, its attachments and the conversation so far are put before a model."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from ..answers.forms.table import form_of
from ..models.beginnings import Block, shared_to_its_end, text_block
from ..state.request import Request, all_whole
from ..state.steps import ReaderNotes
from .examples import show_examples
from .files import defused, show_description, show_file, tagged, untold

SHORTENED = 300
RECENT_TURNS = 6
LAST_TURNS = 2
CACHEABLE = 2000
"""Characters. No provider caches a shorter beginning."""
WORTH_CACHING = 4000
"""Characters. Most providers cache a prompt's beginning only from about a thousand tokens on."""
COSTLY = 20_000
"""Characters. So many are most of a call's bill, so a prompt drops its example or schema to share them."""

_NOTES = (
    "These files are too long to show, so every part of them was read for this request, and here are the "
    "readers' notes. Neighbouring parts overlap a little. If the request needs the full wording, say so."
)
_NOTES_ON_PICTURES = "The files have too many pictures to show, so readers looked at each for this request."


class Pictured(NamedTuple):
    label: str
    url: str


@dataclass(frozen=True)
class Context:
    request: Request
    notes: Sequence[ReaderNotes] = ()
    """On the files that were read in parts."""
    with_rows: bool = False
    """Show even the tables that are left to programs."""
    verbatim: bool = False
    """For a reply in which no marks are looked for, and which may have to repeat a file exactly."""
    short: bool = False
    """The full prompt did not fit the model's window, so show as little as will do. No file is ever cut."""

    def shortened(self) -> "Context":
        return replace(self, with_rows=False, short=True)

    def without_files(self) -> "Context":
        """For a call that compares replies, and need not pay for what they were written from."""
        return Context({**self.request, "files": {}, "showing": all_whole()}, short=self.short)

    @property
    def described(self) -> list[str]:
        return [] if self.with_rows else self.request["showing"]["described"]

    @property
    def in_parts(self) -> set[str]:
        return {span["file"] for part in self.request["showing"]["parts"] for span in part}

    @cached_property
    def _all_files(self) -> str:
        return self.files(self.request["files"])

    @cached_property
    def _length_of_files(self) -> int:
        """A picture counts as the shortest text that is worth caching."""
        return len(self._all_files) + WORTH_CACHING * len(self.pictures(self.request["files"]))

    @property
    def _files_come_first(self) -> bool:
        """So that all the prompts about long files begin alike, and providers' caches apply."""
        return self.has_long_files or self.has_costly_files

    @property
    def has_long_files(self) -> bool:
        return len(self._all_files) >= WORTH_CACHING

    @property
    def has_costly_files(self) -> bool:
        return self._length_of_files >= COSTLY

    @property
    def is_costly(self) -> bool:
        """Counts only what no other question shares: the files, images, conversation and question."""
        said = sum(len(turn["text"]) for turn in self.request["conversation"] if turn["role"] != "system")
        shown = self._length_of_files + WORTH_CACHING * len(self.request["images"])
        return said + shown + len(self._own_words) >= COSTLY

    @property
    def is_as_written(self) -> bool:
        """Whether no words of the files had to be defused."""
        return self._all_files == replace(self, verbatim=True)._all_files

    @property
    def preamble(self) -> str:
        """The question's beginning, if it is long and a batch's other questions have it too."""
        length = self.request.get("preamble_length", 0)
        return self.request["question"][:length] if length >= CACHEABLE else ""

    @property
    def _own_words(self) -> str:
        return self.request["question"][len(self.preamble) :]

    @property
    def _short_files(self) -> str:
        return "" if self._files_come_first else self._all_files

    def question(self) -> str:
        """Without what `opening` puts first: the preamble, and long files."""
        # After the question, since a batch's questions begin alike and providers cache that beginning.
        examples = "" if self.short else show_examples(self.request.get("examples", ()))
        return paragraphs(self._own_words, self._short_files, self.request["sequel"], examples)

    def quoted_question(self) -> str:
        """For someone who is to judge an answer to it, and not to give one."""
        return paragraphs(tagged("request", self._own_words), self._short_files, self.request["sequel"])

    def files(self, names: Collection[str]) -> str:
        described = set(self.described)
        showing, files = self.request["showing"], self.request["files"]
        left_to_readers = self.in_parts - set(showing.get("pictures_in_parts", ()))
        shown = [
            show_description(name, files[name])
            if name in described
            else show_file(name, files[name], untold(files[name]) if showing.get("is_text_only") else ())
            for name in names
            if name not in left_to_readers
        ]
        notes = [one for one in self.notes if any(name in names for name in one["files"])]
        text = paragraphs(
            *shown, *([_NOTES if left_to_readers else _NOTES_ON_PICTURES, show_notes(notes)] if notes else [])
        )
        return text if self.verbatim else defused(text)

    def pictures(self, names: Iterable[str]) -> list[Pictured]:
        """The pages and pictures that go with these files' whole text."""
        shown = self.request["showing"].get("pictures", {})
        return [one for name in names for one in pictures_of(self.request, name, shown.get(name, ()))]

    @property
    def has_unsearchable_pictures(self) -> bool:
        """Whether a model is shown anything that no text holds."""
        request = self.request
        in_files = not request["showing"].get("is_text_only") and any(map(untold, request["files"].values()))
        return in_files or bool(request["images"])

    def last_turns(self) -> str:
        """For a call that only needs to know what the question refers to."""
        spoken = (turn for turn in self.request["conversation"] if not turn.get("is_work"))
        turns = [turn for turn in spoken if turn["role"] != "system"][-LAST_TURNS:]
        lines = "\n".join(f"{turn['role']}: {shorten(turn['text'])}" for turn in turns)
        return lines and tagged("conversation", lines)

    def own_rules(self) -> str:
        """The user's standing instructions."""
        earlier = (turn["text"] for turn in self.request["conversation"] if turn["role"] == "system")
        return paragraphs(*earlier, self.request["system"])

    def opening(self, text: str, system: str = "", example: Sequence[BaseMessage] = ()) -> list[BaseMessage]:
        """A prompt up to the first message about this question, which says `text`.

        What most prompts share comes first, and each long part of that is a block that says who shares it.
        """
        rules = paragraphs(system, self.own_rules(), form_of(self.request).shape())
        images = iter(self.request["images"])
        earlier: list[BaseMessage] = []
        for turn in self.request["conversation"]:
            said = shorten(turn["text"]) if self.short else turn["text"]
            if turn["role"] == "assistant":
                earlier.append(AIMessage(said))
            elif turn["role"] == "user":
                earlier.append(with_images(said, islice(images, turn["images"])))
        recent = earlier[-RECENT_TURNS:] if self.short else earlier
        asked = [at for at, turn in enumerate(recent) if turn.type == "human"]
        if asked and sum(len(turn.text) for turn in recent) >= CACHEABLE:
            recent[asked[-1]] = shared_to_its_end(recent[asked[-1]], "run")
        standing: list[BaseMessage] = [SystemMessage(rules)] if rules else []
        if len(rules) >= CACHEABLE:
            standing = [shared_to_its_end(standing[0], "batch" if self._is_one_of_many else "run")]
        return [*standing, *example, *recent, self._first_message(text, images)]

    @property
    def _is_one_of_many(self) -> bool:
        """A row's own chat may add to the standing instructions, which are then its own too."""
        has_own_rules = any(turn["role"] == "system" for turn in self.request["conversation"])
        return "preamble_length" in self.request and not has_own_rules

    def _first_message(self, text: str, images: Iterable[str]) -> HumanMessage:
        shown = _picture_blocks(images, self.pictures(self.request["files"]))
        blocks = [*([text_block(self.preamble, "batch")] if self.preamble else []), *shown]
        gap = ""
        if self._files_come_first and self._all_files:
            blocks.append(text_block(self._all_files, "run"))
            gap = "\n\n"
        # Images stand just before the question, and only a block of words can end what is shared.
        is_worth_a_block = len(question := self.question()) >= CACHEABLE or (shown and not gap)
        if question and is_worth_a_block and text.startswith(question):
            blocks.append(text_block(gap + question, "run"))
            gap, text = "", text[len(question) :]
        return _message(blocks, text and gap + text)


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(text for text in texts if text)


def pictures_of(request: Request, name: str, places: Iterable[str]) -> list[Pictured]:
    urls = request["files"][name].get("pictures", {})
    return [Pictured(f"[A picture of {name}, {place}:]", urls[place]) for place in places]


def with_images(text: str, images: Iterable[str], pictures: Iterable[Pictured] = ()) -> HumanMessage:
    return _message(_picture_blocks(images, pictures), text)


def _message(blocks: list[Block], text: str) -> HumanMessage:
    return HumanMessage([*blocks, *([text_block(text)] if text else [])] if blocks else text)


def _picture_blocks(images: Iterable[str], pictures: Iterable[Pictured]) -> list[Block]:
    blocks: list[Block] = [{"type": "image_url", "image_url": {"url": url}} for url in images]
    for label, url in pictures:
        blocks += [text_block(label), {"type": "image_url", "image_url": {"url": url}}]
    return blocks


def shorten(text: str, length: int = SHORTENED, joint: str = "\n[… shortened …]\n") -> str:
    """Both ends of a text: its subject and its conclusion."""
    if len(text) <= length + len(joint):
        return text
    return f"{text[: length // 2]}{joint}{text[-length // 2 :]}"


def show_notes(notes: Sequence[ReaderNotes]) -> str:
    return tagged("notes", paragraphs(*(f"On {one['place']}:\n{one['text'].strip()}" for one in notes)))
