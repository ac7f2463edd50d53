"""How a sheet looks, in each format, and Parquet. LibreOffice saved the files in `workbooks`."""

import csv
import io
import zipfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from struct import pack

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from ripieno.documents.files import for_programs, take_in
from ripieno.documents.tables import parquet
from ripieno.documents.tables.workbook import attach_workbook
from ripieno.state.errors import InputError

SAVED = Path(__file__).parent / "workbooks"


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def looks():
    book = Workbook()
    sheet = book.active
    sheet.title = "Order"
    corrected = CellRichText(TextBlock(InlineFont(strike=True), "900"), "950")
    for row in (
        ["Order of May"],
        [],
        ["Item", "Price", "Off", "Postcode", "Old", "Rent", "When"],
        ["Desk", 1200, 0.075, 2134, 4, corrected, date(2024, 1, 4)],
        ["Chair", 1100.456, 0.075, 2134, 5, 30, date(2024, 1, 5)],
        ["Lamp", 150000, 0.075, 2134, 6, "#DIV/0!", date(2024, 1, 6)],
        [],
        ["Source: the ledger"],
    ):
        sheet.append([None, *row])
    sheet.insert_rows(1)
    for row, money in enumerate(["[$$-409]#,##0.00", "[$£-809]#,##0.00", "[$¥-411]#,##0"], 5):
        for column, code in zip("CDE", (money, "0.0%", "00000"), strict=True):
            sheet[f"{column}{row}"].number_format = code
    sheet["G6"].font, sheet["B7"].hyperlink = Font(strike=True), "https://shop.invalid/lamp"
    sheet["B5"].comment = Comment("Oak", "Ann")
    sheet.row_dimensions[6].hidden = sheet.column_dimensions["F"].hidden = True
    book.create_sheet("Secret").sheet_state = "hidden"
    book["Secret"]["A1"] = "x"
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_model_reads_a_sheet_as_it_is_shown_and_programs_get_both_forms(suffix):
    name = f"looks.{suffix}"
    files = take_in({name: looks() if suffix == "xlsx" else (SAVED / name).read_bytes()})
    heading, _, text = files[name]["text"].partition("\n")
    assert text.startswith(
        "Order of May,,,,,,\n\nItem,Price,Off,Postcode,Old (hidden column),Rent,When\n"
        'Desk,"$1,200.00",7.5%,02134,4,<del>900</del>950,2024-01-04\n'
        'Chair,"£1,100.46",7.5%,02134,5,<del>30</del>,2024-01-05,(hidden row)\n'
        'Lamp <https://shop.invalid/lamp>,"¥150,000",7.5%,02134,6,#DIV/0!,2024-01-06\n'
        "\nSource: the ledger,,,,,,\nComment on B5: 'Oak'\n\nSheet 'Secret' (hidden)"
    )
    for told in (f"'{name}.Order.shown.csv'", "2 cells", "1 row", "columns: 'Old'", "notes: 'Source: the"):
        assert told in heading
    assert "leaves out 1 row of titles" in heading
    given = for_programs(files)
    assert given[f"{name}.Order.csv"].splitlines()[1:3] == [
        "Desk,1200,0.075,2134,4,<del>900</del>950,2024-01-04",
        "Chair,1100.456,0.075,2134,5,30,2024-01-05",
    ]
    _, chair, *_ = csv.DictReader(io.StringIO(given[f"{name}.Order.shown.csv"]))
    assert (chair["Price"], chair["Postcode"], chair["hidden row"]) == ("£1,100.46", "02134", "yes")
    assert f"{name}.Secret.shown.csv" not in given


def test_shared_texts_may_be_partly_struck_and_a_formula_may_link():
    with zipfile.ZipFile(io.BytesIO(looks())) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    runs = '<r><rPr><strike/></rPr><t>dog</t></r><r><rPr><strike val="0"/></rPr><t>cat</t></r>'
    link = '<c r="B1" t="str"><f>HYPERLINK("https://a.invalid","pay")</f><v>pay</v></c>'
    row = f'<row r="1"><c r="A1" t="s"><v>0</v></c>{link}</row>'
    parts["xl/sharedStrings.xml"] = f"<sst><si>{runs}</si></sst>"
    for number in "12":
        parts[f"xl/worksheets/sheet{number}.xml"] = f"<worksheet><sheetData>{row}</sheetData></worksheet>"
    assert "\n<del>dog</del>cat,pay <https://a.invalid>\n" in attach_workbook("a.xlsx", zipped(parts))["text"]


def record(kind, *parts):
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128, value >> 7])

    body = b"".join(
        pack("<I", len(one)) + one.encode("utf-16-le") if isinstance(one, str) else one for one in parts
    )
    return number(kind) + number(len(body)) + body


def binary_workbook():
    def links(**targets):
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
        listed = "".join(
            f'<Relationship Id="{kind}" Type="{kinds}{kind}" Target="{target}"'
            + ' TargetMode="External"' * (kind == "hyperlink")
            + "/>"
            for kind, target in targets.items()
        )
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{listed}</Relationships>'

    def group(kind, *items, end=None):
        return record(kind, pack("<I", len(items))) + b"".join(items) + record(end or kind + 1)

    def row(number, flags, *cells):
        written = (
            record(7, pack("<III", column, style, value))
            if style == 0
            else record(5, pack("<IId", column, style, value))
            for column, (style, value) in enumerate(cells)
        )
        return record(0, pack("<IIHBBBI", number, 0, 300, 0, flags, 0, 0)) + b"".join(written)

    fonts = [record(43, pack("<HHH", 220, flags, 400), bytes(15), "Arial") for flags in (0, 8)]
    styles = [record(47, pack("<HHH", 0, *pair), bytes(8), b"\x3f\0") for pair in ((0, 0), (164, 0), (9, 1))]
    texts = [record(19, b"\0", text) for text in ("Postcode", "Off", "Rent")]
    texts.append(record(19, b"\1", "900950", pack("<IHHHH", 2, 0, 1, 3, 0)))
    rows = row(0, 0, (0, 0), (0, 1), (0, 2)) + row(1, 0x10, (1, 2134), (2, 0.5), (0, 3))
    parts = {
        "_rels/.rels": links(officeDocument="xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": links(
            worksheet="worksheets/sheet1.bin", styles="styles.bin", sharedStrings="sharedStrings.bin"
        ),
        "xl/worksheets/_rels/sheet1.bin.rels": links(hyperlink="https://a.invalid/"),
        "xl/workbook.bin": record(131)
        + record(143)
        + record(156, pack("<II", 0, 1), "worksheet", "Order")
        + record(144)
        + record(157, bytes(26))
        + record(132),
        "xl/styles.bin": record(278)
        + group(615, record(44, pack("<H", 164), "00000"))
        + group(611, *fonts)
        + group(626, styles[0])
        + group(617, *styles)
        + record(279),
        "xl/sharedStrings.bin": record(159, pack("<II", 4, 4)) + b"".join(texts) + record(160),
        "xl/worksheets/sheet1.bin": record(129)
        + record(148, pack("<4I", 0, 1, 0, 2))
        + record(390)
        + record(60, pack("<4IH", 1, 1, 2000, 0, 1))
        + record(391)
        + record(145)
        + rows
        + record(146)
        + record(494, pack("<4I", 1, 1, 0, 0), "hyperlink", "", "", "")
        + record(130),
    }
    return zipped(parts)


def test_a_binary_workbook_is_read_as_it_is_shown():
    found = attach_workbook("a.xlsb", binary_workbook())
    assert found["text"].splitlines()[1:] == [
        "Postcode,Off (hidden column),Rent",
        "02134 <https://a.invalid/>,<del>50%</del>,<del>900</del>950,(hidden row)",
    ]
    assert found["sheets"]["a.xlsb.Order.csv"] == "Postcode,Off,Rent\n2134,0.5,<del>900</del>950\n"


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "xlsb"])
def test_dates_and_durations_of_another_project(shared_data, suffix):
    data = (shared_data / f"files/public/date.{suffix}").read_bytes()
    assert attach_workbook(f"a.{suffix}", data)["text"].endswith(
        "2021-01-01,15\n2021-01-02,16\n255:10:10,17\n"
    )


def test_a_cell_that_repeats_without_end_is_refused():
    with zipfile.ZipFile(SAVED / "looks.ods") as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    endless = b'<table:table-row table:number-rows-repeated="99999999" '
    parts["content.xml"] = parts["content.xml"].replace(b"<table:table-row ", endless, 2)
    with pytest.raises(InputError, match=r"a\.ods has more than 5,000,000 filled cells"):
        attach_workbook("a.ods", zipped(parts))


@given(st.integers(0, 7), st.integers(0, 400), st.binary(max_size=4))
def test_a_damaged_binary_workbook_is_read_or_refused(part, place, noise):
    with zipfile.ZipFile(io.BytesIO(binary_workbook())) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = list(parts)[part % len(parts)]
    parts[name] = parts[name][:place] + noise + parts[name][place + 2 :]
    try:
        said = take_in({"a.xlsb": zipped(parts)})["a.xlsb"]["kind"]
    except InputError as error:
        said = str(error)
    assert said.startswith(("table", "a.xlsb"))


@pytest.mark.parametrize("name", ["a.xls", "a.xlsb", "a.ods", "a.parquet"])
def test_a_file_of_another_kind_is_refused(name):
    with pytest.raises(InputError, match=f"{name} is damaged"):
        take_in({name: b"<html><table></table></html>"})


def as_parquet(columns):
    pq.write_table(pa.table(columns), out := io.BytesIO())
    return out.getvalue()


def test_parquet_rows_reach_the_model_and_programs_as_csv():
    columns = {
        "id": [2**60 + 1, None],
        "name": pa.array(['a, "b"', "02134"]).dictionary_encode(),
        "share": pa.array([0.1, 2], pa.float32()),
        "price": [Decimal("1.50"), None],
        "when": [datetime(2024, 1, 5, 9, 30), None],
        "tags": [["é"], None],
    }
    rows = (
        "id,name,share,price,when,tags\n"
        '1152921504606846977,"a, ""b""",0.1,1.50,2024-01-05 09:30:00,"[""é""]"\n,02134,2,,,\n'
    )
    files = take_in({"a.parquet": as_parquet(columns)})
    assert files["a.parquet"]["text"] == f"Programs find these rows as 'a.parquet.csv'.\n{rows}"
    assert for_programs(files)["a.parquet.csv"] == rows


@given(st.lists(st.text('a,"\n ', max_size=4), min_size=1), st.integers(1, 2))
def test_any_parquet_text_is_read_back(cells, width):
    found = parquet.attach_parquet("a.parquet", as_parquet(dict.fromkeys("xy"[:width], cells)))
    assert [row["x"] for row in csv.DictReader(io.StringIO(found["sheets"]["a.parquet.csv"]))] == cells


def test_a_large_parquet_file_is_described_and_a_vast_one_refused(monkeypatch):
    data = as_parquet({"2023": range(30_000), "kind": ["a", "b"] * 15_000})
    description = parquet.attach_parquet("a.parquet", data)["description"]
    assert "30,000 rows of data" in description and "'2023': whole numbers, 0 to 29999" in description
    monkeypatch.setattr(parquet, "MAX_TEXT_BYTES", 100_000)
    with pytest.raises(InputError, match=r"a\.parquet unpacks to more than"):
        parquet.attach_parquet("a.parquet", data)
    monkeypatch.setattr(parquet, "MAX_CELLS", 59_999)
    with pytest.raises(InputError, match=r"a\.parquet has more than 59,999 cells"):
        parquet.attach_parquet("a.parquet", data)
