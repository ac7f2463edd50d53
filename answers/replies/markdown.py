"""The Markdown around an answer: code fences, emphasis and code spans."""

import re
import textwrap
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

PYTHON = ("python", "python3", "py")
LONGEST_STYLED_LINE = 2000

BULLET = re.compile(r"\s*(?:[-*•]|\d{1,4}[.)]) +")
_FENCE_MARK = re.compile(r"`{3,}+|~{3,}+")
_LANGUAGE = re.compile(r"[ {.]{0,3}([\w+#-]*+)")
_STRING_OR_COMMENT = re.compile(r"""\\.|\"\"\"|'''|["'#]""")


class Fence(NamedTuple):
    language: str
    code: str
    start: int
    end: int


class _Opening(NamedTuple):
    mark: str
    language: str
    start: int
    code_start: int


def tidy(text: str) -> str:
    """Drop the blank margin, and keep the indentation of the lines relative to each other."""
    return textwrap.dedent(text.replace("\r\n", "\n")).lstrip("\n").rstrip()


def fences(text: str) -> list[Fence]:
    """The closed code fences.

    A CommonMark parser won't do: models open a fence after a word, close it on the code's last line, and
    put fences in a program's strings.
    """
    found: list[Fence] = []
    opening, open_string, nested, offset = None, "", 0, 0
    for line in text.split("\n"):
        if opening is None:
            opening = _opening_in(line, offset)
        else:
            if opening.language in PYTHON:
                open_string = _string_left_open(line, open_string)
            code = line.rstrip().rstrip(opening.mark[0])
            closes = not open_string and line[len(code) :].startswith(opening.mark)
            if opening.language in ("markdown", "md") and re.match(rf" *{opening.mark}\w", line):
                nested += 1
            elif closes and nested:
                nested -= 1
            elif closes:
                body = tidy(text[opening.code_start : offset + len(code)])
                found.append(Fence(opening.language, body, opening.start, offset + len(line)))
                opening = None
        offset += len(line) + 1
    return found


def unfence(text: str) -> str:
    """The code alone, where the whole text is one fenced block."""
    text = tidy(text)
    found = fences(text)
    return found[0].code if found and (found[0].start, found[0].end) == (0, len(text)) else text


def without_code(reply: str) -> str:
    """The reply with its fences blanked out, and every other character in its place."""
    parts, resume = [], 0
    for fence in fences(reply):
        parts += [reply[resume : fence.start], "`" * (fence.end - fence.start)]
        resume = fence.end
    return "".join([*parts, reply[resume:]])


def without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := BULLET.match(line)) else line


def without_style(line: str) -> str:
    """The line without emphasis and code spans. Stars inside a word stay, as in `2*3*4` and `a**2 + b**2`."""
    if len(line) > LONGEST_STYLED_LINE or not ("*" in line or "`" in line):
        return line
    parts: list[str] = []
    kept: list[bool] = []
    for token in _inline_parser().parseInline(line)[0].children or ():
        if token.nesting == 1:
            inside_word = bool(parts) and not parts[-1].endswith((" ", "$"))
            kept.append(inside_word or "_" in token.markup)
        if token.nesting == 0:
            part = token.content
        else:
            part = token.markup if (kept[-1] if token.nesting == 1 else kept.pop()) else ""
        parts += filter(None, [part])
    return "".join(parts)


@cache
def _inline_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # No escapes, links or entities: they would change LaTeX and code.
    return MarkdownIt("zero").enable(["emphasis", "backticks"])


def _opening_in(line: str, offset: int) -> _Opening | None:
    if not (mark := _FENCE_MARK.search(line)):
        return None
    before, title = line[: mark.start()], line[mark.end() :].strip()
    language = named[1].lower() if (named := _LANGUAGE.match(title)) else ""
    # In a sentence, a mark with more words after it is only being spoken of.
    mentioned = before.strip(" \t>*-") and title.lower() != language and "=" not in title
    if mentioned or mark[0] in title:
        return None
    return _Opening(mark[0], language, offset + mark.start(), offset + len(line) + 1)


def _string_left_open(line: str, quotes: str) -> str:
    """The triple quotes that are open after this line of Python, given those that were open before it."""
    for token in _STRING_OR_COMMENT.finditer(line):
        if not quotes and token[0] == "#":
            break
        if not quotes and token[0][0] != "\\":
            quotes = token[0]
        elif quotes and token[0].startswith(quotes):
            quotes = ""
    return quotes if len(quotes) == 3 else ""
