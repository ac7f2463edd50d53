"""The text of a shape or a table's cell on a slide."""

import re
from collections.abc import Iterator, Sequence

from pptx.opc.package import Part

from ..symbols import from_symbol_font
from .counting import spelled
from .package import Element, R, address, local_name
from .pictures import share
from .spans import StyledText, bullet, in_formula, joined

_BULLETS = ("{*}buNone", "{*}buAutoNum", "{*}buChar", "{*}buBlip")
_FORMS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_ENDINGS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_PRIVATE = re.compile("[\uf020-\uf0ff]+")


def text_of(part: Part, body: Element | None, inherited: Sequence[Element] = ()) -> str:
    """`inherited` has the list styles that the layout and the master give the shape, nearest first."""
    if body is None:
        return ""
    styles = [*body.iterfind("{*}lstStyle"), *inherited]
    counts: dict[int, tuple[dict[str, str], int]] = {}
    lines: list[str] = []
    for paragraph in body.iterfind("{*}p"):
        own = paragraph.findall("{*}pPr")
        depth = min(max(int(own[0].get("lvl", 0)), 0), 8) if own else 0
        levels = _found(styles, f"{{*}}lvl{depth + 1}pPr")
        if text := joined(_spans(part, paragraph, _found(levels, "{*}defRPr"))).strip():
            label = _label(own + levels, depth, counts)
            lines.append("  " * depth + (f"{label} {text}" if label else text))
    return "\n".join(lines)


def _found(sources: Sequence[Element], *tags: str) -> list[Element]:
    return [found for source in sources for found in source.iterchildren(*tags)]


def _setting(sources: Sequence[Element], name: str, default: str = "") -> str:
    return next((source.get(name) for source in sources if name in source.attrib), default)


def _label(sources: list[Element], depth: int, counts: dict[int, tuple[dict[str, str], int]]) -> str:
    """Counts the paragraph. `counts` has each level's rule for numbers, and its last number."""
    last_rule, last = counts.get(depth, ({}, 0))
    for level in range(depth, 9):
        counts.pop(level, None)
    kind = next(iter(_found(sources, *_BULLETS)), None)
    if kind is None or local_name(kind) == "buNone":
        return ""
    if local_name(kind) != "buAutoNum":
        return bullet(kind.get("char", ""), _setting(_found(sources, "{*}buFont"), "typeface"))
    rule = {"type": "", "startAt": "1", **kind.attrib}
    count = last + 1 if rule == last_rule else int(rule["startAt"])
    counts[depth] = rule, count
    form = next((form for ending, form in _ENDINGS.items() if rule["type"].endswith(ending)), "{}.")
    return form.format(spelled(count, _FORMS.get(rule["type"][:7])))


def _spans(part: Part, element: Element, defaults: list[Element]) -> Iterator[StyledText]:
    for inner in element[:1] if local_name(element) == "AlternateContent" else element:
        match local_name(inner):
            case "br":
                yield StyledText("\n")
            case "r" | "fld":
                yield _run(part, inner.findtext("{*}t", ""), inner.findall("{*}rPr") + defaults)
            case _:
                yield from in_formula(inner, list(_spans(part, inner, defaults)))


def _run(part: Part, text: str, sources: list[Element]) -> StyledText:
    # A run has one font for its letters, and another for what Insert Symbol puts in it.
    symbols = _setting(_found(sources, "{*}sym"), "typeface")
    letters = _setting(_found(sources, "{*}latin"), "typeface")
    pieces = zip(_PRIVATE.split(text), [*_PRIVATE.findall(text), ""], strict=True)
    text = "".join(from_symbol_font(a, letters) + from_symbol_font(b, symbols or letters) for a, b in pieces)
    height = share(_setting(sources, "baseline", "0"))
    return StyledText(
        text,
        is_struck=_setting(sources, "strike", "noStrike") != "noStrike",
        address=address(part, _setting(_found(sources, "{*}hlinkClick"), f"{R}id")),
        script="^" if height > 0 else "_" if height < 0 else "",
    )
