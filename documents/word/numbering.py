"""The numbers that Word puts before clauses and list items. The file holds only the rules for them."""

import re

from ..office.counting import spelled
from ..office.package import Element
from ..office.spans import bullet
from .markup import W, child, children, is_on, number, value
from .styles import Styles

_LEVELS = 9


class Numbering:
    def __init__(self, numbering: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists = children(numbering, "num", "numId")
        self._definitions = children(numbering, "abstractNum", "abstractNumId")
        self._counts: dict[str, dict[int, int]] = {}
        """By definition, as its lists count on from each other, and then by level."""
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Element) -> str:
        """Counts the paragraph. Its label is indented by its level, and empty if it is in no list."""
        styles = self._styles.lineage(value(paragraph, "pPr", "pStyle"))
        sources = [child(source, "pPr", "numPr") for source in (paragraph, *styles.values())]
        name = next(filter(None, (value(source, "numId") for source in sources)), "0")
        if name not in self._lists:
            return ""
        definition = self._definition_of(name)
        overrides = children(self._lists[name], "lvlOverride", "ilvl")
        levels = children(self._definitions.get(definition), "lvl", "ilvl")
        levels |= {n: own for n, change in overrides.items() if (own := child(change, "lvl")) is not None}
        by_style = (n for style in styles for n, level in levels.items() if value(level, "pStyle") == style)
        stated = [value(sources[0], "ilvl"), *by_style, *(value(source, "ilvl") for source in sources)]
        depth = int(next(filter(None, stated), "0"))
        if (level := levels.get(str(depth))) is None or not 0 <= depth < _LEVELS:
            return ""

        counts = self._counts.setdefault(definition, {})
        restart = None if (name, depth) in self._begun else number(overrides.get(str(depth)), "startOverride")
        self._begun.add((name, depth))
        for n in range(depth):
            counts.setdefault(n, _start(levels.get(str(n))))
        counts[depth] = counts.get(depth, _start(level) - 1) + 1 if restart is None else restart
        for n in range(depth + 1, _LEVELS):
            after = number(levels.get(str(n)), "lvlRestart")
            if after is None or depth < after:
                counts.pop(n, None)
        return "  " * depth + _label(level, levels, counts)

    def _definition_of(self, name: str) -> str:
        definition = value(self._lists[name], "abstractNumId") or ""
        if link := value(self._definitions.get(definition), "numStyleLink"):
            linked = value(self._styles.lineage(link).get(link), "pPr", "numPr", "numId")
            return value(self._lists.get(linked or ""), "abstractNumId") or definition
        return definition


def _start(level: Element | None) -> int:
    return number(level, "start") or 0


def _label(level: Element, levels: dict[str, Element], counts: dict[int, int]) -> str:
    if value(level, "numFmt") == "bullet":
        fonts = child(level, "rPr", "rFonts")
        return bullet(value(level, "lvlText") or "", "" if fonts is None else fonts.get(f"{W}ascii", ""))

    def count_of(found: re.Match[str]) -> str:
        n = int(found[1]) - 1
        form = value(levels.get(str(n)), "numFmt")
        is_legal = is_on(level, "isLgl") and form != "decimalZero"
        return spelled(counts.get(n, 0), "decimal" if is_legal else form)

    return re.sub("%([1-9])", count_of, (value(level, "lvlText") or "")[:200])
