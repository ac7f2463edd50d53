"""The kinds of answer. A form owns how one is asked for, read and compared."""

from typing import Protocol

from ..state.request import FormName
from .replies.markdown import PYTHON, fences, tidy
from .replies.marks import YOUR_ANSWER, final_block, read_answer
from .replies.programs import defined_in, only_sets_up
from .values.equality import same_vote

_OUTPUT = ("", "text", "txt", "plaintext", "output", "console")
"""A fence with one of these labels shows a program's output, if another fence names a language."""


class Form(Protocol):
    voted_on: bool
    """Whether two good answers should be the same, so that attempts can agree or disagree."""
    has_sources: bool
    """Whether quotes from the documents are asked for."""

    def instruction(self) -> str: ...

    def read(self, reply: str) -> str | None: ...

    def read_marked(self, text: str) -> str | None:
        """The answer in a text that a conductor has marked as final."""
        ...

    def same(self, first: str, second: str) -> bool: ...


class Exact:
    """A short value: a number, a name, a choice or a list."""

    voted_on = True
    has_sources = True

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
    has_sources = True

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

    has_sources = False

    def instruction(self) -> str:
        return (
            "Give the complete code in one fenced block. That block alone is saved, so put anything that its "
            "user must know into comments."
        )

    def read(self, reply: str) -> str | None:
        marked = read_answer(reply)
        if marked and defined_in(marked):
            return marked
        found = fences(reply)
        blocks = [fence for fence in found if fence.language not in _OUTPUT] or found
        if parts := _python_module([fence.code for fence in blocks if fence.language in ("", *PYTHON)]):
            return "\n\n\n".join(parts)
        # The longest block is the code. Shorter ones show how it is installed or used.
        return max((fence.code for fence in reversed(blocks)), key=len, default=marked or tidy(reply)) or None


def _python_module(blocks: list[str]) -> list[str]:
    """The blocks up to the last that defines something, less those that a later one corrects."""
    kept: list[str] = []
    defined: set[str] = set()
    for block in reversed(blocks):
        names = defined_in(block)
        if not names <= defined or (kept and only_sets_up(block)):
            kept.append(block)
        defined |= names
    return kept[::-1]


FORMS: dict[FormName, Form] = {"exact": Exact(), "text": Text(), "code": Code()}
