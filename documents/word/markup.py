"""Names and values in a Word file's XML."""

from typing import Any

Element = Any
"""An element of lxml, which has no type stubs."""

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def child(element: Element | None, *path: str) -> Element | None:
    return None if element is None else element.find("/".join(W + name for name in path))


def value(element: Element | None, *path: str) -> str | None:
    found = child(element, *path)
    return None if found is None else found.get(f"{W}val")


def number(element: Element | None, *path: str) -> int | None:
    text = value(element, *path)
    return None if text is None else int(text)


def is_on(element: Element | None, *path: str) -> bool:
    return child(element, *path) is not None and value(element, *path) not in ("0", "false", "off")


def children(element: Element | None, name: str, key: str) -> dict[str, Element]:
    """The children with this name, by the value of their attribute `key`."""
    return {} if element is None else {found.get(W + key): found for found in element.iterfind(W + name)}


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
