"""A PowerPoint file as text and pictures, with one slide a page."""

from collections.abc import Iterator

from pptx.opc.package import Part

from ..state.attachment import Attachment
from ..state.errors import InputError
from .office.package import Element, Package, R, opened, related
from .office.paragraphs import text_of
from .office.pictures import Pictures
from .office.shapes import Shapes, placeholder, shapes_in

_TREE = "{*}cSld/{*}spTree"


def read_slides(name: str, data: bytes) -> Attachment:
    with opened(name, data) as package:
        root = package.root(package.main)
        if not root.tag.endswith("}presentation"):
            raise ValueError("This is no presentation.")
        slides = [
            package.main.related_part(one.get(f"{R}id")) for one in root.iterfind("{*}sldIdLst/{*}sldId")
        ]
        if not slides:
            raise InputError(f"{name} has no slides. Attach another file.")
        deck = _Deck(package)
        pages = ["\n".join(filter(None, deck.lines(slide))) for slide in slides]
        return deck.pictures.attachment("pages", "\f".join(pages))


class _Deck:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.pictures = Pictures()
        self._templates: dict[Part, Element] = {}
        self._told: set[Part] = set()

    def lines(self, slide: Part) -> Iterator[str]:
        root = self._package.root(slide)
        layouts = related(slide, "slideLayout")[:1]
        templates = layouts + [master for layout in layouts for master in related(layout, "slideMaster")[:1]]
        for part in templates:
            if part not in self._templates:
                self._templates[part] = self._package.root(part)

        if _is_off(root, "show"):
            yield "[Hidden slide]"
        for background in root.iterfind("{*}cSld/{*}bg//{*}blip"):
            yield self.pictures.mark(slide, background)
        roots = [self._templates[part] for part in templates]
        yield from Shapes(self._package, self.pictures, slide, roots).lines(root.find(_TREE))
        for above, part in zip([root, *roots], templates, strict=False):
            if _is_off(above, "showMasterSp"):
                break
            yield from self._template(part)
        yield from self._notes(slide)
        yield from self._comments(slide)

    def _template(self, part: Part) -> Iterator[str]:
        """The words that a layout or a master puts on its slides, with the first of those only."""
        if part not in self._told:
            self._told.add(part)
            for shape in shapes_in(self._templates[part].find(_TREE)):
                if placeholder(shape) is None:
                    texts = (text_of(part, body) for body in shape.iter("{*}txBody"))
                    yield from (f"[Template] {text}" for text in texts if text)

    def _notes(self, slide: Part) -> Iterator[str]:
        for part in related(slide, "notesSlide"):
            for shape in shapes_in(self._package.root(part).find(_TREE)):
                # The other placeholders are the header, date and number of the printed page.
                is_note = (found := placeholder(shape)) is None or found.get("type", "body") == "body"
                if is_note and (text := text_of(part, shape.find("{*}txBody"))):
                    yield f"[Speaker notes] {text}"

    def _comments(self, slide: Part) -> Iterator[str]:
        for part in related(slide, "comments"):
            for comment in self._package.root(part).iter("{*}cm", "{*}reply"):
                if text := comment.findtext("{*}text") or text_of(part, comment.find("{*}txBody")):
                    yield f"[Comment] {text}"


def _is_off(element: Element, attribute: str) -> bool:
    return element.get(attribute) in ("0", "false")
