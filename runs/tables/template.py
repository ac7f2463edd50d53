"""A question with `{column}` in place of a row's cells."""

import re
from collections.abc import Callable

# No name begins with a quote, so a JSON example needs no escaping.
_NAME = r"""[ \t]*+[^\s{}"'][^{}\r\n]*+"""
_SLOT = re.compile(rf"\{{(?P<escaped>\{{{_NAME}\}})\}}|\{{(?P<name>{_NAME})\}}")


class Template:
    """`{{name}}` is the text `{name}`. Any other brace that is not around a name is text as it stands."""

    def __init__(self, text: str) -> None:
        self.text = text
        names = (slot["name"].strip() for slot in _SLOT.finditer(text) if slot["name"])
        self.names = list(dict.fromkeys(names))

    @property
    def has_words(self) -> bool:
        """Whether it says anything of its own, beside the cells."""
        return any(map(str.isalnum, self.fill(lambda name: "")))

    def fill(self, cell: Callable[[str], str]) -> str:
        """In one pass, so that braces in a cell are never read as a name."""
        return _SLOT.sub(lambda slot: slot["escaped"] or cell(slot["name"].strip()), self.text)
