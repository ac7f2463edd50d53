"""A web page or a text that a program has put into a Word file as it is. Word converts it on opening."""

from pptx.opc.package import Part

from ...state.errors import InputError
from ..mail import read_archived_page
from ..office.package import Package
from ..web import text_of_page

LEFT_OUT = "[An embedded document is left out here.]"
_PAGES, _ARCHIVED_PAGE = ("text/html", "application/xhtml+xml"), "message/rfc822"


def text_of_embedded(package: Package, part: Part | None) -> str:
    if part is None or part.content_type not in (*_PAGES, _ARCHIVED_PAGE, "text/plain"):
        return LEFT_OUT
    data = package.read(part)
    try:
        if part.content_type == _ARCHIVED_PAGE:
            text = read_archived_page(part.partname, data)["text"]
        else:
            text = data.decode("utf-8-sig")
    except (InputError, UnicodeDecodeError):
        return LEFT_OUT
    return (text_of_page(text) if part.content_type in _PAGES else text).replace("\0", "")
