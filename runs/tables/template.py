"""A question with `{column}` in place of a row's cells."""

import re
from collections.abc import Callable
from functools import cached_property

LONGEST_LEAD_IN = 500
_GAPS = ("\n\n", "\n", ". ", " ")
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

    @cached_property
    def preamble(self) -> str:
        """What every question begins with, short of the words that lead up to a row's cells or its file."""
        end = next((slot.start() for slot in _SLOT.finditer(self.text) if slot["name"]), len(self.text))
        fixed = Template(self.text[:end]).fill(str).replace("\r\n", "\n").rstrip()
        start = max(len(fixed) - LONGEST_LEAD_IN, 0)
        cuts = (at + len(gap) for gap in _GAPS if (at := fixed.rfind(gap, start)) >= 0)
        return fixed[: next(cuts, start)]

    def fill(self, cell: Callable[[str], str]) -> str:
        """In one pass, so that braces in a cell are never read as a name."""
        return _SLOT.sub(lambda slot: slot["escaped"] or cell(slot["name"].strip()), self.text)
