"""What the author of a reply had to go on, and the looking up of what the reply takes from it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...documents.markings import has_struck, without_struck
from ...documents.quotes import find_quote
from ...state.attachment import Attachment
from ...state.steps import Doubt
from ..values.numbers import plain_digits
from .figure_index import FigureIndex
from .figures import Figure, figures_in
from .wording import stems_in

SHARED_WORDING = 0.4
"""A sentence with a smaller share of its words in the files is taken for advice or general knowledge.

Fitted on recorded summaries: see benchmarks/lookups.py.
"""
SENTENCE_REACH = 300
WORDS_OF_A_FIELD = 8

_SENTENCE_END = re.compile(r"[.!?] |\n")


@dataclass(frozen=True)
class Grounds:
    files: Mapping[str, Attachment]
    asked: Sequence[str] = ()
    """The question, the conversation and the standing instructions."""
    found_out: Sequence[str] = ()
    """What programs and tools gave."""
    described: Sequence[str] = ()
    """The files of which the author saw only a description."""
    hearsay: str = ""
    """What other models told the author: readers' notes, or the replies of the user's own expert models."""
    has_pictures: bool = False
    """Whether some of the material can't be searched. What is not found may then still be there."""

    @cached_property
    def figures(self) -> FigureIndex:
        return FigureIndex(self._texts)

    @cached_property
    def live(self) -> "Grounds":
        """Without what is struck out. A text may speak of that, but no value may be taken from it."""
        if not any(has_struck(file["text"]) for file in self.files.values()):
            return self
        files: dict[str, Attachment] = {
            name: {**file, "text": without_struck(file["text"])} for name, file in self.files.items()
        }
        return replace(self, files=files)

    def doubt_about(self, figure: Figure, about: str, subject: str) -> Doubt:
        where = "is not in the files" if self.files else "neither the question nor a program gave"
        alike = self.figures.look_alike(figure)
        text = f"{subject} has {figure.written[:60]}, which {where}." + (
            f" Compare {alike}." if alike else ""
        )
        return Doubt(kind="value", about=about, text=text)

    def unfounded_in(self, prose: str) -> Iterator[Figure]:
        """The figures that a text seems to take from the grounds, and that they don't have."""
        text = plain_digits(prose)
        for figure in figures_in(text):
            if self.figures.has(figure):
                continue
            # A single digit is mostly the writer's own count, unless the files count the same thing.
            if len(figure.written) == 1 and not (figure.power or self.figures.counts(figure.next_word)):
                continue
            if self.figures.look_alike(figure) or self._retells(_sentence_at(text, figure.start)):
                yield figure

    def has_passage(self, passage: str) -> bool:
        said = {"": Attachment(kind="text", text="\n".join((*self.asked, *self.found_out)))}
        return bool(find_quote(passage, self.files, even_struck=True) or find_quote(passage, said))

    def has_words(self, passage: str) -> bool:
        """Whether a few words are each there, whole, in any order."""
        words = [word for word in passage.split() if any(map(str.isalnum, word))]
        return len(words) <= WORDS_OF_A_FIELD and all(find_quote(word, self.files) for word in words)

    def _retells(self, sentence: str) -> bool:
        stems = stems_in(sentence)
        shows_working = "=" in sentence
        return not shows_working and sum(map(self._stems.__contains__, stems)) >= SHARED_WORDING * len(stems)

    @cached_property
    def _stems(self) -> set[str]:
        return {stem for text in self._texts for stem in stems_in(text)}

    @cached_property
    def _texts(self) -> list[str]:
        texts = [*self.asked, *self.found_out, *self.files]
        for name, file in self.files.items():
            texts.append(file.get("description", "") if name in self.described else file["text"])
            if file["kind"] in ("table", "data"):
                texts.append(texts[-1].replace(",", ";"))  # Here a comma may part two numbers.
        return texts


def _sentence_at(text: str, place: int) -> str:
    before = _SENTENCE_END.split(text[max(place - SENTENCE_REACH, 0) : place])[-1]
    return before + _SENTENCE_END.split(text[place : place + SENTENCE_REACH])[0]
