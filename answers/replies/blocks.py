"""Finds the triple-quoted blocks that models write under a label, in one pass over the text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from .markdown import tidy

QUOTES = '"""'
MARKDOWN = " \t\r\n*_`#>"

# Triple quotes that are escaped, or that stand inside single quotes, neither open nor close a block.
_ACTIVE_QUOTES = re.compile(r'''(?<!\\)(?!(?<=')"""')"""''')


@dataclass
class Block:
    label: str
    start: int
    indent: int
    end: int = 0
    quotes: int = 0
    """How many triple quotes followed the opening ones. Docstrings add them in pairs."""
    closed: bool = False
    closed_on_own_line: bool = False

    def body(self, text: str) -> str:
        return tidy(text[self.start : self.end])


def label_of(line: str) -> str | None:
    """What a line that ends in a colon says, less any Markdown around it."""
    bare = line.strip(MARKDOWN)
    return bare[:-1].strip(MARKDOWN) if bare.endswith(":") else None


def find_blocks(
    text: str, wanted: Callable[[str], object], ends_text: Callable[[str], object] = lambda line: False
) -> tuple[list[Block], int]:
    """The blocks whose label is `wanted`, and where reading stopped.

    Reading stops at the first line outside a block for which `ends_text` holds. Only the last block can
    be unclosed, since it then takes in all that follows.
    """
    blocks: list[Block] = []
    current: Block | None = None
    offset, label_above, wanted_above = 0, None, False
    for line in text.split("\n"):
        outside = current is None or current.closed
        if outside and ends_text(line):
            return blocks, offset
        places = [match.start() for match in _ACTIVE_QUOTES.finditer(line)]
        if places and outside:
            before = line[: places[0]]
            inline = bool(before.strip(MARKDOWN))
            label = label_of(before) if inline else label_above
            if label and (wanted(label) if inline else wanted_above):
                current = Block(label, start=offset + places.pop(0) + len(QUOTES), indent=_indent(line))
                blocks.append(current)
            elif label and current and current.closed_on_own_line:
                current = None
        if places and current:
            _count_quotes(current, line, places, offset)
        offset += len(line) + 1
        if line.strip() and not line.lstrip().startswith("```"):
            label_above = label_of(line)
            wanted_above = label_above and wanted(label_above)
    return blocks, len(text)


def _count_quotes(block: Block, line: str, places: list[int], offset: int) -> None:
    before, after = line[: places[-1]].strip(), line[places[-1] + len(QUOTES) :]
    opens_string = before.endswith(("=", "(")) if before else _indent(line) > block.indent
    block.quotes += len(places)
    block.end = offset + places[-1]
    block.closed = block.quotes % 2 == 1 and not opens_string and not after.strip(MARKDOWN + ".")
    block.closed_on_own_line = block.closed and not before


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
