"""Surveys an .xlsb workbook, whose parts are runs of the records that Microsoft's [MS-XLSB] defines."""

from collections.abc import Iterator
from struct import iter_unpack, unpack_from

from ..markings import with_anchor
from .number_formats import BUILT_IN
from .parts import WorkbookParts
from .survey import Area, RichText, Style, Survey, in_runs

ROW, SHARED_TEXT_CELL, SHARED_TEXT, FONT, FORMAT, STYLE, COLUMNS = 0, 7, 19, 43, 44, 47, 60
SHEET, LINK, DRAWING, CELL_STYLES = 156, 494, 550, 617
FILLED_CELLS = range(2, 12)
_NO_TEXT = 0xFFFFFFFF


def survey_xlsb(package: WorkbookParts) -> dict[str, Survey]:
    styles, struck_fonts = _styles(b"".join(map(package.read, package.ending_in("/styles.bin"))))
    texts = _runs(b"".join(map(package.read, package.ending_in("sharedstrings.bin"))), struck_fonts)
    surveys, parts = {}, package.links(package.main)
    for kind, record in _records(package.read(package.main)):
        if kind == SHEET:
            link, end = _text(record, 8)
            if part := parts.get(link):
                sheet = _survey(package.read(part), styles, texts, package.addresses(part))
                surveys[_text(record, end)[0]] = sheet
    return surveys


def _survey(
    data: bytes, styles: list[Style], texts: dict[int, RichText], addresses: dict[str, str]
) -> Survey:
    survey, row = Survey(), 0
    styled = {number: survey.cells_of(style) for number, style in enumerate(styles) if style.matters}
    for kind, record in _records(data):
        if kind in FILLED_CELLS:
            column, style = unpack_from("<II", record)
            if (cells := styled.get(style := style & 0xFFFFFF)) is not None:
                cells.extend((row, column))
            if kind == SHARED_TEXT_CELL and (runs := texts.get(unpack_from("<I", record, 8)[0])):
                survey.add_runs((row, column), runs, styles[style].is_struck)
        elif kind == ROW:
            [row] = unpack_from("<I", record)
            if record[11] & 0x10:
                survey.hidden_rows.add(row)
        elif kind == COLUMNS and record[16] & 1:
            survey.hide_columns(*unpack_from("<II", record))
        elif kind == LINK:
            (top, bottom, left, right), (link, end) = unpack_from("<4I", record), _text(record, 16)
            if address := with_anchor(addresses.get(link, ""), _text(record, end)[0]):
                survey.links.append((Area(top, left, bottom, right), address))
        elif kind == DRAWING:
            survey.has_drawing = True
    return survey


def _styles(data: bytes) -> tuple[list[Style], list[bool]]:
    """The cells' styles, and whether each font is struck."""
    formats, struck_fonts, styles = dict(BUILT_IN), [], []
    for kind, record in _records(data):
        if kind == FORMAT:
            formats[unpack_from("<H", record)[0]] = _text(record, 2)[0]
        elif kind == FONT:
            struck_fonts.append(bool(record[2] & 8))
        elif kind == CELL_STYLES:
            styles.clear()  # Those before were the named styles.
        elif kind == STYLE:
            code, font = unpack_from("<HH", record, 2)
            styles.append(Style(formats.get(code, ""), any(struck_fonts[font : font + 1])))
    return styles, struck_fonts


def _runs(data: bytes, struck_fonts: list[bool]) -> dict[int, RichText]:
    """The shared texts that have several styles, by their number."""
    texts = {}
    for number, record in enumerate(record for kind, record in _records(data) if kind == SHARED_TEXT):
        if record[0] & 1:
            text, end = _text(record, 1)
            changes = iter_unpack("<HH", record[end + 4 : end + 4 + 4 * unpack_from("<I", record, end)[0]])
            texts[number] = in_runs(text, ((at, any(struck_fonts[font : font + 1])) for at, font in changes))
    return texts


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _number(data, at)
        size, at = _number(data, at)
        yield kind, data[at : at + size]
        at += size


def _number(data: bytes, at: int) -> tuple[int, int]:
    """Seven bits in each byte, whose top bit says that another follows. Also gives where it ends."""
    number = 0
    for shift in (0, 7, 14, 21):
        number, at = number | (data[at] & 0x7F) << shift, at + 1
        if data[at - 1] < 0x80:
            break
    return number, at


def _text(record: bytes, at: int) -> tuple[str, int]:
    """Also gives where it ends."""
    [length] = unpack_from("<I", record, at)
    end = at + 4 + (0 if length == _NO_TEXT else 2 * length)
    return record[at + 4 : end].decode("utf-16-le", "replace"), end
