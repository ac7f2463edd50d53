"""Names and values in a Word file's XML."""

from collections.abc import Iterator

from ..office.package import Element, local_name

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
OFF = ("0", "false", "off")
_UNSEEN = {"del", "moveFrom", "rt", "rPr", "pPr", "sdtPr", "sectPr", "tblPr", "tcPr", "trPr"}


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = None if element is None else next(element.iterchildren(W + name), None)
    return element


def value(element: Element | None, *path: str) -> str | None:
    found = child(element, *path)
    return None if found is None else found.get(f"{W}val")


def number(element: Element | None, *path: str) -> int | None:
    text = value(element, *path)
    return None if text is None else int(text)


def is_on(element: Element | None, *path: str) -> bool:
    return child(element, *path) is not None and value(element, *path) not in OFF


def children(element: Element | None, name: str, key: str) -> dict[str, Element]:
    """The children with this name, by the value of their attribute `key`."""
    return {} if element is None else {found.get(W + key): found for found in element.iterfind(W + name)}


def seen(element: Element) -> Iterator[Element]:
    """Every child that is not known to be unseen, so that whatever Word adds next is read."""
    if local_name(element) == "AlternateContent":  # The same content, for newer and for older programs.
        return iter(element[:1])
    return (inner for inner in element if local_name(inner) not in _UNSEEN)


def within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names."""
    for inner in seen(element):
        if local_name(inner) in names:
            yield inner
        else:
            yield from within(inner, *names)
