"""The shapes of a slide as text."""

from collections.abc import Iterator, Sequence

from pptx.opc.package import Part

from ..markings import AS_ABOVE, MERGED, linked
from .graphics import graphic
from .order import PlacedText, in_order
from .package import Element, Package, R, address, is_true, local_name
from .paragraphs import text_of
from .pictures import Pictures, described

_SHAPES = ("sp", "pic", "graphicFrame", "grpSp", "cxnSp", "contentPart")
_MASTERS_KIND = {"ctrTitle": "title", **{kind: kind for kind in ("title", "dt", "ftr", "hdr", "sldNum")}}
"""Every other placeholder takes after the master's body."""
_MEDIA = ("{*}videoFile", "{*}audioFile", "{*}quickTimeFile", "{*}wavAudioFile")


class Shapes:
    def __init__(
        self, package: Package, pictures: Pictures, part: Part, templates: Sequence[Element]
    ) -> None:
        """`templates` has the slide's layout and its master."""
        self._package = package
        self._pictures = pictures
        self._part = part
        self._templates = templates
        self._words: dict[str, str] = {}
        """The start of each shape's text, by its id."""

    def lines(self, tree: Element) -> list[str]:
        return [*self._group(tree), *self._connections(tree)]

    def _group(self, group: Element) -> Iterator[str]:
        boxes: list[PlacedText] = []
        for shape in shapes_in(group):
            lineage = self._lineage(shape)
            if not (text := self._text(shape, lineage)):
                continue
            if _masters_kind(shape) == "title":
                yield f"# {' '.join(text.split())}"
            else:
                boxes.append(_box(text, lineage))
        yield from in_order(boxes)

    def _lineage(self, shape: Element) -> list[Element]:
        """The shape, and the placeholders from which it takes its place and its style."""
        lineage = [shape]
        if placeholder(shape) is not None:
            for template, key in zip(self._templates, (_index, _masters_kind), strict=False):
                others = shapes_in(template.find("{*}cSld/{*}spTree"))
                lineage += [other for other in others if key(other) == key(lineage[-1])][:1]
        return lineage

    def _text(self, shape: Element, lineage: list[Element]) -> str:
        properties = shape.find("*/{*}cNvPr")
        match local_name(shape):
            case "grpSp":
                text = "\n".join(self._group(shape))
            case "graphicFrame":
                text = self._frame(shape.find("{*}graphic/{*}graphicData/*"))
            case "contentPart":
                text = "[Handwriting is left out here.]"
            case _ if next(shape.iter(*_MEDIA), None) is not None:
                text = "[A video or a sound is left out here.]"
            case _:
                styles = [style for other in lineage[1:] for style in other.iterfind("{*}txBody/{*}lstStyle")]
                for master in self._templates[1:]:
                    styles += master.iterfind(f"{{*}}txStyles/{{*}}{_masters_kind(shape)}Style")
                words = text_of(self._part, shape.find("{*}txBody"), styles)
                if properties is not None:
                    self._words[properties.get("id")] = words.strip().partition("\n")[0][:200]
                fills = [
                    *shape.iterfind("{*}blipFill/{*}blip"),
                    *shape.iterfind("{*}spPr/{*}blipFill/{*}blip"),
                ]
                text = " ".join(
                    filter(None, [*(self._pictures.mark(self._part, fill) for fill in fills), words])
                )
        text = (described(properties) + text).rstrip()
        link = shape.find("*/{*}cNvPr/{*}hlinkClick")
        leads_to = "" if link is None else address(self._part, link.get(f"{R}id"))
        return linked(text or "[Link]", leads_to) if leads_to else text

    def _frame(self, content: Element | None) -> str:
        if content is None:
            return ""
        match local_name(content):
            case "tbl":
                return "\n".join(filter(None, map(self._row, content.iterfind("{*}tr"))))
            case "chart" | "relIds":
                return graphic(self._package, self._part, content)
            case _:
                marks = [self._pictures.mark(self._part, blip) for blip in content.iter("{*}blip")]
                return " ".join([*marks, "[An embedded object is left out here.]"])

    def _row(self, row: Element) -> str:
        cells = [
            AS_ABOVE
            if is_true(cell, "vMerge")
            else MERGED
            if is_true(cell, "hMerge")
            else " ".join(text_of(self._part, cell.find("{*}txBody")).replace(" | ", "; ").split())
            for cell in row.iterfind("{*}tc")
        ]
        return " | ".join(cells).strip() if any(cells) else ""

    def _connections(self, tree: Element) -> Iterator[str]:
        for line in tree.iter("{*}cxnSp"):
            ends = [self._words.get(end.get("id")) for end in line.iter("{*}stCxn", "{*}endCxn")]
            if len(ends) == 2 and all(ends) and not is_true(line.find("*/{*}cNvPr"), "hidden"):
                tips = {
                    local_name(tip) for tip in line.iterfind("*/{*}ln/*[@type]") if tip.get("type") != "none"
                }
                arrow = "—→←↔"[("tailEnd" in tips) + 2 * ("headEnd" in tips)]
                yield f"[Line] {ends[0]} {arrow} {ends[1]}"


def shapes_in(group: Element) -> Iterator[Element]:
    """Those that are not hidden."""
    for inner in group:
        if local_name(inner) == "AlternateContent" and len(inner):  # For newer programs, and then for older.
            yield from shapes_in(inner[0])
        elif local_name(inner) in _SHAPES and not is_true(inner.find("*/{*}cNvPr"), "hidden"):
            yield inner


def placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _index(shape: Element) -> str | None:
    return None if (found := placeholder(shape)) is None else found.get("idx", "0")


def _masters_kind(shape: Element) -> str:
    return "other" if (found := placeholder(shape)) is None else _MASTERS_KIND.get(found.get("type"), "body")


def _box(text: str, lineage: list[Element]) -> PlacedText:
    for shape in lineage:
        for path in ("{*}xfrm", "*/{*}xfrm"):
            corner, size = shape.find(f"{path}/{{*}}off"), shape.find(f"{path}/{{*}}ext")
            if corner is not None and size is not None:
                return PlacedText(
                    text,
                    (int(corner.get("x")), int(corner.get("y"))),
                    (int(size.get("cx")), int(size.get("cy"))),
                )
    return PlacedText(text, (0, 0), (0, 0))
