"""A mail as its headers and body, and the files that are attached to it."""

import base64
import codecs
import email
import email.policy
import io
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect, InvalidBase64LengthDefect
from email.message import EmailMessage
from typing import NamedTuple, cast

from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.file_names import own_name, suffix_of
from . import limits
from .contents import suffix_for, suffix_in
from .formats import TEXT_FORMATS, format_of
from .web import text_of_page

LOGO_PIXELS = 400
"""A picture in the body that is no larger on either side is taken for part of a signature."""
_HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
# Mail programs write these names for the wider sets that hold them.
_WIDER = {
    "ascii": "utf-8",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}
# An attached mail is written out again, and its headers should stay as they were.
_POLICY = email.policy.default.clone(refold_source="none")


class Enclosure(NamedTuple):
    name: str
    content: bytes
    fault: str = ""
    """Why it can't be read, if that is plain already."""
    is_logo: bool = False


def read_mail(name: str, data: bytes) -> tuple[str, list[Enclosure]]:
    message = _parsed(name, data)
    # Read as plain words, since the parser of addresses drops those that it finds malformed.
    headers = [
        f"{key}: {_POLICY.header_fetch_parse('Subject', value)}"
        for key in _HEADERS
        for given, value in message.raw_items()
        if given.lower() == key.lower()
    ]
    bodies, enclosures, logos = [], [], set[bytes]()
    for part in _parts(message):
        is_text = part.get_content_type() in ("text/plain", "text/html")
        if is_text and not (part.is_attachment() or part.get_filename()):
            text = _text(name, part)
            bodies.append(text_of_page(text) if part.get_content_subtype() == "html" else text.strip())
        elif not ((enclosure := _enclosure(part)).is_logo and enclosure.content in logos):
            enclosures.append(enclosure)
            logos.update([enclosure.content] * enclosure.is_logo)
            limits.require_room(name, len(enclosures), 0)
    if any(map(_is_cut, message.walk())):
        bodies.append("[This mail is cut short, so its end is missing.]")
    text = "\n\n".join(filter(None, ["\n".join(headers), *bodies]))
    return text.replace("\r\n", "\n").encode(errors="replace").decode(), enclosures


def read_archived_page(name: str, data: bytes) -> Attachment:
    """A browser saves a page with its frames, styles and pictures in the form of a mail."""
    pages = [part for part in _parsed(name, data).walk() if part.get_content_type() == "text/html"]
    if not pages:
        raise InputError(f"{name} is damaged, or is no saved web page. Save the page again.")
    texts = (text_of_page(_text(name, page)) for page in pages)
    return Attachment(kind="text", text="\n\n".join(filter(None, texts)))


def _parsed(name: str, data: bytes) -> EmailMessage:
    try:
        message = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY)
    except RecursionError:
        raise InputError(f"{name} has parts nested too deeply. Attach the mail that matters.") from None
    for part in message.walk():
        # The library knows no encoding that a space follows, and would pass base64 on as the text.
        if encoding := part.get("Content-Transfer-Encoding"):
            part.replace_header("Content-Transfer-Encoding", getattr(encoding, "cte", encoding))
    return cast(EmailMessage, message)


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """What a mail program shows or lists, in order."""
    if part.get_content_maintype() != "multipart":
        yield part
    elif not part.is_multipart():  # Its boundary is missing, so all that there is to show is its text.
        part.set_type("text/plain")
        yield part
    else:
        inner = cast(list[EmailMessage], list(part.iter_parts()))
        if part.get_content_subtype() == "alternative":
            # The last wording is the richest. Another kind of part, such as an invitation, says more.
            wordings = [one for one in inner if one.get_body(("related", "html", "plain")) is not None]
            chosen = next(filter(_has_words, reversed(wordings)), None)
            inner = [one for one in inner if one is chosen or one not in wordings]
        for one in inner:
            yield from _parts(one)


def _has_words(wording: EmailMessage) -> bool:
    if wording.get_content_type() != "text/html":
        return True
    return bool(text_of_page(cast(bytes, wording.get_payload(decode=True)).decode(errors="replace")))


def _is_logo(part: EmailMessage, content: bytes) -> bool:
    from PIL import Image

    if part.is_attachment() or "Content-ID" not in part:
        return False
    try:
        return max(Image.open(io.BytesIO(content)).size) <= LOGO_PIXELS
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def _enclosure(part: EmailMessage) -> Enclosure:
    name = own_name(part.get_filename() or "")
    if part.is_multipart():
        inner = cast(list[EmailMessage], part.get_payload())
        is_mail = part.get_content_subtype() in ("rfc822", "global")
        suffix = ".eml" if is_mail else ".txt"
        content = b"".join(one.as_bytes() for one in inner)
        if part.get("Content-Transfer-Encoding", "").lower() == "base64":
            content = base64.b64decode(content + b"==")
        return Enclosure(name if suffix_of(name) == suffix else name + suffix, content)
    content = cast(bytes, part.get_payload(decode=True))
    # What follows a dot, as in `Prices 02.09.2024`, need not be a suffix.
    if not suffix_of(name)[1:2].isalpha():
        name += suffix_for(part.get_content_type()) or suffix_in(content)
    if any(isinstance(defect, InvalidBase64LengthDefect) for defect in part.defects):
        return Enclosure(name, b"", f"{name} is damaged in the mail. Have it sent again.")
    if part.get_content_charset() and format_of(name, content) in TEXT_FORMATS:
        try:
            content = _text(name, part).encode()
        except InputError as error:
            return Enclosure(name, b"", str(error))
    return Enclosure(name, content, is_logo=_is_logo(part, content))


def _text(name: str, part: EmailMessage) -> str:
    charset = part.get_content_charset() or "utf-8"
    try:
        # Python spells Thai's set with cp, and Hebrew's without the mark of its direction.
        known = codecs.lookup(charset.replace("windows-", "cp").removesuffix("-i")).name
        wider = _WIDER.get(known, known)
        return cast(bytes, part.get_payload(decode=True)).decode(wider)
    except (LookupError, ValueError):
        raise InputError(
            f"{name} has text that can't be read as {charset!r:.40}. Save it as UTF-8."
        ) from None


def _is_cut(part: EmailMessage) -> bool:
    return any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in part.defects)
