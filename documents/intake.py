"""Reads files by their format, and keeps what they hold together within the limits."""

import base64

from ..state.attachment import Attachment, as_bytes
from ..state.errors import InputError
from ..state.file_names import numbered, require_names
from . import limits, tables
from .formats import format_of, read_document, why_unsupported
from .isolation import ReaderStoppedError, contained


class Intake:
    """The files of one question. A mail's attachments count as files of their own."""

    def __init__(self, files: int, size: int) -> None:
        self.taken: dict[str, Attachment] = {}
        self._files, self._size = files, size
        self._pictures = self._text_bytes = 0

    def add(self, name: str, file: Attachment) -> None:
        if name in self.taken and self.taken[name] != file:
            raise InputError(f"A mail's attachment and another file are both named {name}. Rename one.")
        # A page that its text tells is shown only where there is room.
        self._pictures += len(file.get("pictures", ())) - len(file.get("told", ()))
        limits.require_room_for_pictures(name, self._pictures)
        texts = (file["text"], file.get("description", ""), *file.get("sheets", {}).values())
        self._text_bytes += sum(size_of(name, text) for text in texts)
        if self._text_bytes > limits.MAX_UNPACKED_BYTES:
            most = limits.MAX_UNPACKED_BYTES // 10**6
            raise InputError(f"With {name}, the files unpack to more than {most} MB of text. Attach less.")
        self.taken[name] = file

    def read(self, name: str, content: str | bytes, depth: int = 0) -> None:
        """`depth` counts the mails that it lies within."""
        kind = format_of(name, content if isinstance(content, bytes) else b"")
        # A `str` is the file's text, whatever its name says, unless that text is markup.
        if kind == "text" or (isinstance(content, str) and kind not in ("mail", "page", "archived page")):
            text = _text(name, content)
            return self.add(name, tables.of_text(name, text) or {"kind": "text", "text": text})
        data = as_bytes(_text(name, content) if kind == "page" else content)
        if kind == "unsupported":
            raise InputError(why_unsupported(name))
        if kind == "mail":
            return self._read_mail(name, data, depth)
        file = contained(read_document, name, data, kind)
        if kind != "page" or file.get("has_source"):
            file["base64"] = base64.b64encode(data).decode()
        return self.add(name, file)

    def _read_mail(self, name: str, data: bytes, depth: int) -> None:
        from .mail import read_mail

        if depth > limits.MAX_MAIL_DEPTH:
            raise InputError(
                f"{name} lies within more than {limits.MAX_MAIL_DEPTH} mails. Attach it by itself."
            )
        text, enclosures = contained(read_mail, name, data)
        before, lines, left_out = set(self.taken), [text], []
        for enclosure in enclosures:
            short = next(one for one in numbered(enclosure.name) if f"{name}.files/{one}" not in self.taken)
            own = f"{name}.files/{short}"
            self._files, self._size = self._files + 1, self._size + len(enclosure.content)
            limits.require_room(name, self._files, self._size)
            if fault := enclosure.fault or self._fault_in(own, enclosure.content, depth + 1):
                left_out.append(f"An attachment of {name} was left out. {fault}")
            elif enclosure.is_logo:
                self.taken[own]["told"] = [*self.taken[own].get("pictures", ())]
            # Not its whole name, which changes if a follow-up has to rename the mail.
            lines.append(f"[{left_out[-1]}]" if fault else f"[Attached: {short}]")
        mail = Attachment(kind="text", text="\n".join(lines), base64=base64.b64encode(data).decode())
        # The mail is shown before its attachments.
        enclosed = {one: self.taken.pop(one) for one in [*self.taken] if one not in before}
        mail["enclosed"], mail["left_out"] = [*enclosed], left_out
        self.add(name, mail)
        self.taken |= enclosed

    def _fault_in(self, name: str, content: bytes, depth: int) -> str | None:
        try:
            require_names([name])
            self.read(name, content, depth)
        except ReaderStoppedError:
            raise  # A mail may hold many such files, and each would take its full time.
        except InputError as error:
            return str(error)
        return None


def size_of(name: str, text: str) -> int:
    try:
        return len(text) if text.isascii() else len(text.encode())
    except UnicodeEncodeError:
        raise _not_text(name) from None


def _text(name: str, content: str | bytes) -> str:
    try:
        text = content if isinstance(content, str) else content.decode()
    except UnicodeDecodeError:
        raise _not_text(name) from None
    if "\0" in text:
        raise _not_text(name)
    return text


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is binary, or text in another encoding. Save it as UTF-8 text.")
