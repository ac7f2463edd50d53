"""The parts of a Word file or a presentation, and the relationships between them."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

# python-docx has the same reader, but it fails on a picture whose part is missing.
from pptx.opc.package import OpcPackage, Part

from ...state.errors import InputError
from ..archives import damaged, require_archive, too_much_xml

Element = Any
"""An element of lxml, which has no type stubs."""

MAX_XML_BYTES = 50_000_000
"""Parsed XML takes some ten times its size in memory."""
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_STRICT_NAMESPACE = re.compile(rb"""http://purl\.oclc\.org/ooxml/(?<==["'].{27})(\w+)/""")


class Package:
    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self._bytes_read = 0
        links = OpcPackage.open(io.BytesIO(data)).iter_rels()
        [self.main] = [link.target_part for link in links if link.reltype.endswith("/officeDocument")]

    def read(self, part: Part) -> bytes:
        """Each use counts, since a small file can refer to one large part many times."""
        data = part.blob
        self._bytes_read += len(data)
        if self._bytes_read > MAX_XML_BYTES:
            raise too_much_xml(self._name, MAX_XML_BYTES)
        return data

    def root(self, part: Part) -> Element:
        """A Strict file has the same elements in other namespaces, and is given the usual ones."""
        xml = _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", self.read(part))
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True))


@contextmanager
def opened(name: str, data: bytes) -> Iterator[Package]:
    """Whatever is wrong in the file, here or inside the block, becomes an `InputError`."""
    require_archive(name, data, MAX_XML_BYTES)
    try:
        yield Package(name, data)
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        SyntaxError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        ArithmeticError,
    ):
        raise damaged(name) from None
    except RecursionError:
        raise InputError(f"{name} has tables or boxes nested too deeply. Save it as PDF.") from None


def related(part: Part, kind: str) -> list[Part]:
    links = part.rels.values()
    return [link.target_part for link in links if link.reltype.endswith(f"/{kind}") and not link.is_external]


def target(part: Part, identity: str | None) -> Part | None:
    """What lies outside the file is never fetched."""
    link = part.rels.get(identity or "")
    return None if link is None or link.is_external else link.target_part


def address(part: Part, identity: str | None) -> str:
    link = part.rels.get(identity or "")
    return link.target_ref if link is not None and link.is_external else ""


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def is_true(element: Element | None, attribute: str) -> bool:
    return element is not None and element.get(attribute) in ("1", "true")
