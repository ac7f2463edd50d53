"""Checks an Office file, which is a zip archive, before a library unpacks it in memory."""

import io
import zipfile
import zlib

from ..state.errors import InputError
from ..state.file_names import suffix_of
from . import limits

MAX_MEMBERS = 20_000
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def require_archive(name: str, data: bytes, max_xml_bytes: int | None = None) -> None:
    if data.startswith(_OLE_SIGNATURE):
        raise InputError(
            f"{name} is protected by a password, or is an older Office file under a new name. "
            "Open it, and save a copy without a password."
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _require_size(name, archive.infolist(), max_xml_bytes)
            for member in archive.infolist():
                if member.flag_bits & 1:
                    raise locked(name)
                _verify(archive, member)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError):
        raise damaged(name) from None


def damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged, or is no {suffix_of(name)} file. Open it, and save it again.")


def locked(name: str) -> InputError:
    return InputError(f"{name} is protected by a password. Save a copy without one.")


def too_much_xml(name: str, most: int) -> InputError:
    return InputError(f"{name} unpacks to more than {most // 10**6} MB of XML. Split it.")


def _require_size(name: str, members: list[zipfile.ZipInfo], max_xml_bytes: int | None) -> None:
    if len(members) > MAX_MEMBERS:
        raise InputError(f"{name} unpacks to more than {MAX_MEMBERS:,} parts. Split it.")
    limits.require_unpacked_size(name, sum(member.file_size for member in members))
    xml = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
    if max_xml_bytes and xml > max_xml_bytes:
        raise too_much_xml(name, max_xml_bytes)


def _verify(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    """An archive can understate a size, and not every library stops at the stated one."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError
    stated = member.file_size
    member.file_size += 1  # So that zipfile reads past the stated end, if there is more.
    with archive.open(member) as file:
        if sum(map(len, iter(lambda: file.read(1 << 20), b""))) != stated:
            raise zipfile.BadZipFile
