"""A web page as the text that a browser shows."""

import re
from dataclasses import dataclass, field
from itertools import islice

from ..state.attachment import Attachment
from .markings import MERGED, linked, struck
from .office.counting import spelled
from .symbols import from_symbol_font

_UNSEEN = {"script", "style", "template", "noscript", "iframe", "datalist", "rp"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "nav"),
    *("ol", "p", "pre", "section", "summary", "table", "text", "title", "tr", "ul", "option", "textarea"),
    *(f"h{level}" for level in range(1, 7)),
}
_HIDDEN = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_SPREAD = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)", re.IGNORECASE)
_FONT = re.compile(r"font-family\s*:[\s\"']*([^\"',;]+)", re.IGNORECASE)
_LIST_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_BETWEEN_OPERANDS = {"mfrac": "/", "msup": "^", "msub": "_"}
_SPACES = re.compile(r"[ \t\r\n\f]+")
_KEPT_SPACE = "\xa0"
_WIDEST_SPAN = 1_000
_MOST_RULES = 200


def read_page(name: str, data: bytes) -> Attachment:
    """`data` is UTF-8. A page that shows nothing until its scripts have run is left as its source."""
    source = data.decode()
    if (text := text_of_page(source)) and text != _title_in(source):
        return Attachment(kind="text", text=text, has_source=True)
    return Attachment(kind="text", text=source)


def _title_in(html: str) -> str:
    title = re.search(r"<title\b[^<]*+", html, re.IGNORECASE)
    return text_of_page(title[0]) if title else ""


def text_of_page(html: str) -> str:
    """Its parser is native code, so call this in a reader that is `contained`."""
    from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

    if not html.strip():
        return ""
    # With a target no tree is built, whose depth would be limited: old pages leave thousands of tags open.
    parser = etree.HTMLParser(target=_Page(), encoding="utf-8", huge_tree=True)
    text = etree.fromstring(html.encode(errors="replace"), parser)
    return "\n".join(line.replace(_KEPT_SPACE, " ").rstrip() for line in _lines(text))


@dataclass
class _Open:
    """An element whose end has not come yet."""

    tag: str
    attributes: dict[str, str]
    start: int = 0
    is_unseen: bool = False
    is_struck: bool = False
    is_verbatim: bool = False
    font: str = ""
    classes: frozenset[str] = frozenset()
    """Its own, and those of the elements around it, as far as a style sheet strikes by them."""
    children: int = 0
    number: int = 0
    """Of a list, its next item's. Of a row, how many tables had begun before it."""
    cells: list[tuple[str, int, int]] = field(default_factory=list)
    """Of a row: each cell's text, columns and rows."""
    spans: dict[int, int] = field(default_factory=dict)
    """Of a table: for how many more rows each column is filled from above."""


class _Page:
    """Takes the parser's events."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._open = [_Open("", {})]
        self._by_tag: dict[str, list[_Open]] = {}
        self._styles: list[str] = []
        self._struck_by: set[tuple[str, ...]] = set()
        self._tables = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        outer, style = self._open[-1], attributes.get("style", "")
        element = _Open(tag, attributes, len(self._pieces))
        is_hidden = attributes.get("hidden", "until-found") != "until-found" or bool(_HIDDEN.search(style))
        is_hidden |= tag == "dialog" and "open" not in attributes
        font = _FONT.search(style)
        element.font = font[1] if font else attributes.get("face", outer.font)
        own = attributes.get("class", "").split()
        element.classes = outer.classes | {one for rule in self._struck_by for one in rule if one in own}
        element.is_unseen = outer.is_unseen or tag in _UNSEEN or is_hidden
        element.is_verbatim = outer.is_verbatim or tag in ("pre", "textarea")
        element.is_struck = (
            outer.is_struck
            or tag in ("s", "del", "strike")
            or "line-through" in style.lower()
            or any(rule[-1] in own and element.classes.issuperset(rule) for rule in self._struck_by)
        )
        self._tables += tag == "table"
        element.number = self._tables if tag == "tr" else _number(attributes.get("start"), 1)
        self._open.append(element)
        self._by_tag.setdefault(tag, []).append(element)
        if not element.is_unseen:
            self._pieces.append(_between_children(outer) if outer.children else "")
            element.start, outer.children = len(self._pieces), outer.children + 1
            self._pieces.append("\n" * (tag in _BLOCKS or tag == "br") + self._opening(element))

    def data(self, text: str) -> None:
        if (element := self._open[-1]).tag == "style":
            self._styles.append(text)
        elif not element.is_unseen:
            text = text.replace(" ", _KEPT_SPACE) if element.is_verbatim else _SPACES.sub(" ", text)
            self._pieces.append(from_symbol_font(text, element.font))

    def end(self, tag: str) -> None:
        element = self._open.pop()
        self._by_tag[tag].pop()
        if tag == "style":
            self._struck_by |= _striking_rules("".join(self._styles))
            self._styles.clear()
        if element.is_unseen:
            return
        is_outermost = not self._open[-1].is_struck
        if element.is_struck and (is_outermost or tag in ("td", "th")) and not element.cells:
            lines = self._cut(element).split("\n")
            self._pieces.append("\n".join(struck(line) if line.strip() else line for line in lines))
        if tag == "a" and (address := element.attributes.get("href", "")).startswith(
            ("http", "mailto:", "tel:")
        ):
            words = self._cut(element)
            shown = words.rstrip()
            self._pieces.append((linked(shown, address) if shown else "") + words[len(shown) :])
        elif tag == "blockquote":
            lines = filter(str.strip, self._cut(element).split("\n"))
            self._pieces += (f"\n> {line}" for line in lines)
        elif tag in ("mrow", "msqrt"):
            is_operand = self._open[-1].tag in _BETWEEN_OPERANDS and element.children > 1
            words = self._cut(element)
            self._pieces.append(f"√({words})" if tag == "msqrt" else f"({words})" if is_operand else words)
        elif tag in ("sup", "sub") and (words := self._cut(element).strip()):
            self._pieces.append(("^" if tag == "sup" else "_") + (f"({words})" if " " in words else words))
        elif tag in ("td", "th") and (row := self._innermost("tr")):
            spans = (max(_number(element.attributes.get(f"{way}span"), 1), 1) for way in ("col", "row"))
            row.cells.append((self._cut(element), min(next(spans), _WIDEST_SPAN), next(spans)))
        elif tag == "tr":
            self._pieces.append(self._row(element))
        self._pieces.append(
            "\n" if tag in _BLOCKS else " " * (tag in ("td", "th", "button", "mfrac", "math"))
        )

    def close(self) -> str:
        return "".join(self._pieces)

    def _opening(self, element: _Open) -> str:
        given = element.attributes
        match element.tag:
            case "li" if (items := self._open[-2]).tag == "ol":
                items.number = _number(given.get("value"), items.number) + 1
                form = _LIST_FORMS.get(items.attributes.get("type", ""))
                return f"{spelled(items.number - 1, form)}.{_KEPT_SPACE}"
            case "li":
                return f"-{_KEPT_SPACE}"
            case "mfrac":
                return " "
            case "img" | "svg" if words := given.get("alt", given.get("aria-label", "")).strip():
                return f" [Picture: {words}] "
            case "input" if given.get("type", "").lower() in ("checkbox", "radio"):
                return " ☒ " if "checked" in given else " ☐ "
            case "input" if given.get("type", "").lower() not in ("hidden", "password"):
                return f" {given.get('value', '')} "
            case "option":
                return "☒ " if "selected" in given else "☐ "
        return ""

    def _row(self, row: _Open) -> str:
        spans = (self._innermost("table") or row).spans
        above = set(spans)
        for column in above:
            if left := spans.pop(column) - 1:
                spans[column] = left
        # Such a table lays the page out, and holds no data of its own.
        if self._tables > row.number or (len(row.cells) == 1 and not above and row.cells[0][1:] == (1, 1)):
            return "\n".join(text for text, _, _ in row.cells)
        cells: list[str] = []
        for text, columns, rows in row.cells:
            while len(cells) in above:
                cells.append(MERGED)
            if rows > 1:
                spans.update(dict.fromkeys(range(len(cells), len(cells) + columns), rows - 1))
            cells += [" ".join(text.split()), *[MERGED] * (columns - 1)]
        return " | ".join(cells) if any(cells) else ""

    def _cut(self, element: _Open) -> str:
        text = "".join(self._pieces[element.start :])
        del self._pieces[element.start :]
        return text

    def _innermost(self, tag: str) -> _Open | None:
        return elements[-1] if (elements := self._by_tag.get(tag)) else None


def _between_children(element: _Open) -> str:
    is_spread = _SPREAD.search(element.attributes.get("style", ""))
    return _BETWEEN_OPERANDS.get(element.tag, " " if is_spread else "")


def _lines(text: str) -> list[str]:
    text = re.sub(rf"(?m)^ *(-|\d+\.){_KEPT_SPACE}[ \n]+", rf"\1{_KEPT_SPACE}", text)  # An item's paragraph.
    return [re.sub(" {2,}", " ", line.strip(" ")) for line in text.split("\n") if line.strip()]


def _number(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def _striking_rules(sheet: str) -> set[tuple[str, ...]]:
    """The classes in each selector that strikes out and asks for nothing else, from the outermost in."""
    rules = (rule.rpartition("{") for rule in re.sub(r"(?s)/\*.*?(?:\*/|$)", "", sheet).split("}"))
    selectors = (one for listed, _, style in rules if "line-through" in style for one in listed.split(","))
    plain = (one for one in selectors if re.fullmatch(r"(?:[\s>]*+\w*+\.[\w-]++)++\s*+", one))
    return {tuple(re.findall(r"\.([\w-]+)", one)) for one in islice(plain, _MOST_RULES)}
