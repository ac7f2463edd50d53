"""What the parts of one Word file share: styles, lists, pictures and the marks of notes."""

from collections import Counter

from ..office.counting import spelled
from ..office.package import Element, Package, related
from ..office.pictures import Pictures
from .numbering import Numbering
from .styles import Styles


class Document:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.styles = Styles(self._root("styles"))
        self.numbering = Numbering(self._root("numbering"), self.styles)
        self.pictures = Pictures()
        self.marks: dict[tuple[str, str], str] = {}
        """The mark of each note that the text refers to, by its kind and id."""
        self._notes: Counter[str] = Counter()

    def mark(self, kind: str, identity: str) -> str:
        if (kind, identity) not in self.marks:
            self._notes[kind] += 1
            form = "lowerRoman" if kind == "endnote" else "decimal"
            self.marks[kind, identity] = f"[{kind.capitalize()} {spelled(self._notes[kind], form)}]"
        return self.marks[kind, identity]

    def _root(self, kind: str) -> Element | None:
        return next(map(self.package.root, related(self.package.main, kind)), None)
