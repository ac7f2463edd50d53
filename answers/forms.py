"""The kinds of answer. A form owns how one is asked for, read and compared."""

from typing import Protocol

from ..state.request import FormName
from .equality import same_vote
from .markdown import fences, tidy
from .programs import defined_in
from .reading import YOUR_ANSWER, final_block, read_answer


class Form(Protocol):
    voted_on: bool
    """Whether two good answers should be the same, so that attempts can agree or disagree."""

    def instruction(self) -> str: ...

    def read(self, reply: str) -> str | None: ...

    def read_marked(self, text: str) -> str | None:
        """The answer in a text that a conductor has marked as final."""
        ...

    def same(self, first: str, second: str) -> bool: ...


class Exact:
    """A short value: a number, a name, a choice or a list."""

    voted_on = True

    def instruction(self) -> str:
        request = "End your reply with the answer alone, whole, in exactly this form:"
        return f"{request}\n\n{final_block(YOUR_ANSWER)}"

    def read(self, reply: str) -> str | None:
        return read_answer(reply)

    def read_marked(self, text: str) -> str | None:
        return text

    def same(self, first: str, second: str) -> bool:
        return same_vote(first, second)


class Text:
    """The whole reply. Nothing is asked for: told to end with the answer alone, models give a summary."""

    voted_on = False

    def instruction(self) -> str:
        return ""

    def read(self, reply: str) -> str | None:
        return reply.strip() or None

    def read_marked(self, text: str) -> str | None:
        return self.read(text)

    def same(self, first: str, second: str) -> bool:
        return first == second


class Code(Text):
    """The content of one file, ready to save."""

    def instruction(self) -> str:
        return (
            "Give the complete code in one fenced block. That block alone is saved, so put anything that its "
            "user must know into comments."
        )

    def read(self, reply: str) -> str | None:
        marked = read_answer(reply)
        if marked and defined_in(marked):
            return marked
        blocks = [fence.code for fence in fences(reply)]
        if definitions := _latest_definitions(blocks):
            return "\n\n\n".join(definitions)
        # The others show how it is installed or used, or what it prints.
        return (max(reversed(blocks), key=len) if blocks else marked or tidy(reply)) or None


def _latest_definitions(blocks: list[str]) -> list[str]:
    """The blocks of Python that define something, less those that a later one corrects."""
    kept: list[str] = []
    defined: set[str] = set()
    for block in reversed(blocks):
        if (names := defined_in(block)) and not names <= defined:
            kept.append(block)
        defined |= names
    return kept[::-1]


FORMS: dict[FormName, Form] = {"exact": Exact(), "text": Text(), "code": Code()}
