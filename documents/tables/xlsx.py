"""Surveys an .xlsx workbook: its styles, shared texts and comments, and then each sheet."""

import re
from itertools import islice
from xml.etree.ElementTree import Element, iterparse

from .number_formats import BUILT_IN
from .parts import WorkbookParts
from .survey import Room, Style, Survey
from .xlsx_sheet import Scanner, Shared, is_on, runs_of

LONG_TEXT_CHARACTERS = 50


def survey_xlsx(name: str, package: WorkbookParts) -> dict[str, Survey]:
    """A survey of each sheet, by its name."""
    book, targets = package.xml(package.main), package.links(package.main)
    sheets = book.findall("{*}sheets/{*}sheet")
    room, shared = Room(name, len(sheets)), _shared(package)
    scanners: dict[str, Scanner] = {}
    for sheet in sheets:
        if not (link := next((value for key, value in sheet.items() if key.endswith("}id")), "")):
            continue  # A sheet of macros has no part.
        title, part = sheet.attrib["name"], targets[link]
        scanners[title] = scanner = Scanner(title, room, shared, package.addresses(part))
        with package.open(part) as xml:
            scanner.scan(xml)
        for other in package.links(part).values():
            if other in package.parts and re.search(r"/comments?\d*\.xml$", other):
                scanner.survey.comments += _comments(package.xml(other))
            elif other in package.parts and re.search(r"/drawing\d*\.xml$", other):
                # LibreOffice gives an empty drawing to every sheet that has comments.
                scanner.survey.has_drawing &= _has_content(package, other)
    # Some libraries store 0 for every formula, and ask Excel to calculate them on opening.
    asks_to_calculate = any(is_on(item.get("fullCalcOnLoad")) for item in book.findall("{*}calcPr"))
    if asks_to_calculate and not any(scanner.has_results for scanner in scanners.values()):
        for scanner in scanners.values():
            scanner.survey.uncalculated |= scanner.zeros
    return {title: scanner.survey for title, scanner in scanners.items()}


def _has_content(package: WorkbookParts, part: str) -> bool:
    with package.open(part) as xml:
        return any(islice(iterparse(xml, ["start"]), 1, None))


def _shared(package: WorkbookParts) -> Shared:
    shared = Shared({}, {}, {})
    for part in package.ending_in("/styles.xml"):
        shared.styles.update(_styles(package.xml(part)))
    for part in package.ending_in("sharedstrings.xml"):
        with package.open(part) as xml:
            items = (item for _, item in iterparse(xml) if item.tag.rpartition("}")[2] == "si")
            for number, item in enumerate(items):
                if (length := sum(map(len, item.itertext()))) > LONG_TEXT_CHARACTERS:
                    shared.lengths[str(number)] = length
                if any(map(len, item)) and (runs := runs_of(item)):
                    shared.runs[str(number)] = runs
                item.clear()
    return shared


def _styles(root: Element) -> dict[str, Style]:
    formats = BUILT_IN | {
        int(item.attrib["numFmtId"]): item.get("formatCode", "")
        for item in root.iterfind("{*}numFmts/{*}numFmt")
    }
    struck_fonts = {
        str(number)
        for number, font in enumerate(root.iterfind("{*}fonts/{*}font"))
        if any(is_on(strike.get("val", "1")) for strike in font.iterfind("{*}strike"))
    }
    styles = (
        Style(formats.get(int(item.get("numFmtId", 0)), ""), item.get("fontId") in struck_fonts)
        for item in root.iterfind("{*}cellXfs/{*}xf")
    )
    return {str(number): style for number, style in enumerate(styles) if style.matters}


def _comments(root: Element) -> list[tuple[str, str]]:
    found = root.iterfind("{*}commentList/{*}comment")
    return [
        (item.get("ref", ""), "".join(run.text or "" for run in item.iterfind(".//{*}t"))) for item in found
    ]
