"""The parts of a workbook's zip archive, and the links between them."""

import posixpath
from typing import IO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile


class WorkbookParts:
    """Parts are named in lower case, since writers differ and Excel doesn't mind."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.parts = {part.lower().replace("\\", "/"): part for part in archive.namelist()}
        self.main = next((part for part in self.links("").values() if "workbook" in part), "xl/workbook.xml")

    def open(self, part: str) -> IO[bytes]:
        return self.archive.open(self.parts[part])

    def read(self, part: str) -> bytes:
        return self.archive.read(self.parts[part])

    def xml(self, part: str) -> Element:
        return fromstring(self.read(part))

    def ending_in(self, ending: str) -> list[str]:
        return [part for part in self.parts if part.endswith(ending)]

    def addresses(self, part: str) -> dict[str, str]:
        """What the part links to, as it is written, by the link's id."""
        folder, file = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        links = self.xml(listing) if listing in self.parts else []
        return {link.attrib["Id"]: link.attrib["Target"] for link in links}

    def links(self, part: str) -> dict[str, str]:
        """The parts that this one links to, by the link's id."""
        return {
            id: posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target))[1:].lower()
            for id, target in self.addresses(part).items()
        }
