"""A web page or a text that a program has put into a Word file as it is. Word converts it on opening."""

import email
import email.policy

from pptx.opc.package import Part

from ..office.package import Package
from ..web import text_of_page

LEFT_OUT = "[An embedded document is left out here.]"


def text_of_embedded(package: Package, part: Part | None) -> str:
    if part is None:
        return LEFT_OUT
    try:
        match part.content_type:
            case "text/html" | "application/xhtml+xml":
                text = text_of_page(package.read(part).decode("utf-8-sig"))
            case "message/rfc822":  # A page that is saved as one file.
                message = email.message_from_bytes(package.read(part), policy=email.policy.default)
                page = message.get_body(("html",))
                if page is None or not isinstance(html := page.get_payload(decode=True), bytes):
                    return LEFT_OUT
                text = text_of_page(html.decode("utf-8-sig"))
            case "text/plain":
                text = package.read(part).decode("utf-8-sig")
            case _:
                return LEFT_OUT
    except UnicodeDecodeError:
        return LEFT_OUT
    return text.replace("\0", "")
