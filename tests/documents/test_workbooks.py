"""Workbooks as people save them."""

import csv
import io
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.comments import Comment

from ripieno.documents import tables
from ripieno.documents.tables import survey
from ripieno.documents.tables.workbook import attach_workbook
from ripieno.state.errors import InputError
from ripieno.state.file_names import is_safe_name

HEADER = ["date", "region", "amount"]
ROWS = [[date(2024, 1, 5), "West", 10.0], [date(2024, 1, 6), "West", 2.5], [date(2024, 2, 1), "East", 30]]
CLEAN = "date,region,amount\n2024-01-05,West,10\n2024-01-06,West,2.5\n2024-02-01,East,30\n"


def book_of(rows, merges=()):
    book = Workbook()
    book.active.title = "Sales"
    for row in rows:
        book.active.append(row)
    for merge in merges:
        book.active.merge_cells(merge)
    return book


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def edited(data, old, new):
    """With a change to the first sheet's XML, which openpyxl would not write."""
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(out := io.BytesIO(), "w") as target:
        for part in source.namelist():
            content = source.read(part)
            if part.endswith("sheet1.xml"):
                content = content.replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
                assert old in content
                content = content.replace(old, new)
            target.writestr(part, content)
    return out.getvalue()


def clean(rows, merges=()):
    return attach_workbook("book.xlsx", saved(book_of(rows, merges)))["sheets"]["book.xlsx.Sales.csv"]


def test_a_clean_workbook():
    data = saved(book_of([HEADER, *ROWS]))
    assert tables.is_workbook("in/Book.XLSX")
    assert attach_workbook("in/book.xlsx", data) == {
        "kind": "table",
        "text": f"Sheet 'Sales', which programs find as the clean table 'in/book.xlsx.Sales.csv'.\n{CLEAN}",
        "sheets": {"in/book.xlsx.Sales.csv": CLEAN},
    }


def test_a_workbook_as_people_save_it_gives_the_clean_table_and_loses_nothing():
    first, second, third = ROWS
    rows = [["Sales in 2024"], ["Prepared by", "Ann"], [], HEADER, first, second, [], HEADER]
    rows += [[*third[:2], "=10*3"], [], ["Source: the ledger"]]
    book = book_of([[], *([None, *row] for row in rows)], ["B2:D2", "C6:C7"])
    book.active["D6"].comment = Comment("Disputed by the buyer", "Ann")
    found = attach_workbook("book.xlsx", edited(saved(book), b"<v></v>", b"<v>30</v>"))
    assert found["sheets"] == {"book.xlsx.Sales.csv": CLEAN}
    for kept in ("Sales in 2024", "Prepared by,Ann", "Source: the ledger", "D6: 'Disputed by the buyer'"):
        assert kept in found["text"]


@pytest.mark.parametrize(
    ("rows", "merges", "expected"),
    [
        ([["Staff"], ["name", "city"], ["Ann", "Oslo"]], [], "name,city\nAnn,Oslo\n"),
        ([["Period:", "May"], ["name", "pay"], ["Ann", 1]], [], "name,pay\nAnn,1\n"),
        ([["Prices"], [], ["price"], [1], [2]], [], "price\n1\n2\n"),
        ([["Output"], ["land", 2023, 2024], ["Peru", 1, 2]], [], "land,2023,2024\nPeru,1,2\n"),
        ([["Title"], *[[]] * 300, ["a", "b"], [1, 2]], [], "a,b\n1,2\n"),
        ([["net\npay ", None, "tax"], [1, None, 2]], [], "net pay,tax\n1,2\n"),
        ([["Title"], [None, "a", "b"], ["x", 1, 2]], ["A1:C1"], ",a,b\nx,1,2\n"),
        (
            [["Title"], ["land", "Q1", None, "Q2"], [None, "in", "out", "in", "out"], ["Peru", 1, 2, 3, 4]],
            ["A1:E1", "A2:A3", "B2:C2", "D2:E2"],
            "land,Q1 in,Q1 out,Q2 in,Q2 out\nPeru,1,2,3,4\n",
        ),
    ],
)
def test_the_header_comes_first(rows, merges, expected):
    assert clean(rows, merges) == expected


@pytest.mark.parametrize(
    "rows",
    [
        [["Ann", ""], ["Bob", "3"], ["Cy", "4"]],
        [["Ann", "1", ""], ["name", "pay", "tax"], ["Bob", "3", "4"]],
        [["fruit"], ["apple"], [], ["pear"], ["plum"]],
        [["amount"], [], ["n/a"], ["1"], ["2"]],
        [["name", "city", ""], ["Ann", "Oslo", ""], [], ["item", "price", "tax"], ["pen", "1", "2"]],
        [["name", "pay"], ["Ann", "1"], [], ["Bob Smith", ""]],
        [["name", "pay"], ["Ann", "1"], [], ["Total", "1"]],
        [["name", "pay", "", ""], ["Ann", "none", "left", "May"], ["Bob", "3", "", ""], ["Cy", "4", "", ""]],
        [["Source", "Target"], ["a", "b"], ["c", "d"]],
        [["Period", "Sales"], ["Spring", "closed"], *[["Summer", "3"]] * 9],
    ],
)
def test_no_row_of_data_is_taken_for_a_title_or_a_note(rows):
    assert list(csv.reader(io.StringIO(clean(rows)))) == [row for row in rows if row]


def test_values_are_written_plainly():
    rows = [
        ["sum", "big", "flag", "when", "clock", "span", "error"],
        [0.1 + 0.2, 1e15, True, datetime(2024, 1, 5, 9, 30), time(9, 30), timedelta(hours=26), "#DIV/0!"],
        [-1.0, "007", False, date(2024, 1, 6)],
    ]
    assert clean(rows).splitlines()[1:] == [
        "0.3,1000000000000000,TRUE,2024-01-05 09:30:00,09:30:00,26:00:00,#DIV/0!",
        "-1,007,FALSE,2024-01-06 00:00:00,,,",
    ]


@pytest.mark.parametrize("stored", [b"<v></v>", b"", b"<v>0</v>"])
def test_a_formula_that_was_never_calculated_is_marked(stored):
    data = edited(saved(book_of([["a", "b"], [1, 2], ["=A2*2", "=B2*2"]])), b"<v></v>", stored)
    found = attach_workbook("book.xlsx", data)
    assert found["sheets"]["book.xlsx.Sales.csv"] == "a,b\n1,2\n#UNCALCULATED =A2*2,#UNCALCULATED =B2*2\n"
    assert "stores no value for 2 formulas" in found["text"]


def test_a_formula_whose_value_is_no_text_is_empty():
    data = edited(saved(book_of([["a", "b"], [1, '=""']])), b'<c r="B2"', b'<c r="B2" t="str"')
    assert attach_workbook("book.xlsx", data)["sheets"] == {"book.xlsx.Sales.csv": "a,b\n1,\n"}


def test_every_sheet_is_read_under_a_safe_name_of_its_own():
    book = book_of([HEADER, *ROWS])
    for title in ("a<b", "A>b", "..", "Blank"):
        sheet = book.create_sheet(title)
        sheet["A1"] = None if title == "Blank" else f"in {title}"
    book[".."].sheet_state = "veryHidden"
    for name in ("book.xlsx", f"in/{'é' * 122}.xlsx"):
        found = attach_workbook(name, saved(book))
        assert list(found["sheets"].values()) == [CLEAN, "in a<b\n", "in A>b\n", "in ..\n"]
        assert all(map(is_safe_name, found["sheets"]))
        assert len(set(map(str.casefold, found["sheets"]))) == 4
    assert "Sheet '..' (hidden)" in found["text"]
    assert "Sheet 'Blank' has no cells." in found["text"]


def test_a_large_workbook_is_described_sheet_by_sheet():
    book = book_of([["Amounts in thousands"], HEADER, *ROWS * 400, [date(2024, 3, 1), "W.", "=C3"]])
    book.create_sheet("Rates").append(["VAT", 0.2])
    description = attach_workbook("book.xlsx", saved(book))["description"]
    for expected in (
        "'book.xlsx.Sales.csv'",
        "'Amounts in thousands'",
        "1,201 rows of data",
        "'W.' (1) beside 'West' (800)",
        "1 not numbers: '#UNCALCULATED =C3'",
        "['VAT', '0.2']",
    ):
        assert expected in description


def test_many_sheets_have_a_bounded_description_that_names_their_columns():
    book = Workbook()
    for number in range(60):
        sheet = book.create_sheet(f"Week {number}")
        for row in [HEADER, *ROWS * 10]:
            sheet.append(row)
    description = attach_workbook("book.xlsx", saved(book))["description"]
    assert all(f"'book.xlsx.Week {number}.csv'" in description for number in range(60))
    assert all("'region'" in part for part in description.split("\n\n")[1:])
    assert len(description) < 20_000


def test_a_vast_range_is_refused_but_formatting_far_away_is_not():
    book = book_of([HEADER, *ROWS])
    book.active["XFD1048576"].number_format = "0.00"
    assert attach_workbook("book.xlsx", saved(book))["sheets"] == {"book.xlsx.Sales.csv": CLEAN}
    book.active["XFD1048576"] = "stray"
    with pytest.raises(
        InputError, match=r"book\.xlsx: the sheet 'Sales' reaches from A1 to XFD1048576.*Delete"
    ):
        attach_workbook("book.xlsx", saved(book))


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(survey, "MAX_CELLS", 11)
    with pytest.raises(InputError, match=r"book\.xlsx has more than 11 filled cells. Save"):
        clean([HEADER, *ROWS])


def test_a_long_text_in_many_cells_is_refused_before_it_is_copied(monkeypatch):
    monkeypatch.delattr("ripieno.documents.tables.sheets.CalamineWorkbook")
    data = saved(book_of([["x"]]))
    data = edited(data, b"</sheetData>", b'<row><c t="s"><v>0</v></c></row>' * 2000 + b"</sheetData>")
    with zipfile.ZipFile(out := io.BytesIO(data), "a") as archive:
        archive.writestr("xl/more/sharedStrings.xml", f"<sst><si><t>{'x' * 30_000}</t></si></sst>")
    with pytest.raises(InputError, match=r"book\.xlsx holds more than 50,000,000 characters"):
        attach_workbook("book.xlsx", out.getvalue())


def test_a_damaged_workbook_is_refused():
    data = saved(book_of([HEADER, *ROWS]))
    for damaged in (
        b"",
        b"a,b\n",
        data[:-200],
        edited(data, b"</sheetData>", b""),
        edited(data, b'"B2"', b'"2B"'),
    ):
        with pytest.raises(InputError, match=r"book\.xlsx is damaged.*save it again"):
            attach_workbook("book.xlsx", damaged)


@given(
    st.lists(st.lists(st.sampled_from([None, "a", "b c", "Note: x", 1, 2.5]), max_size=4), max_size=7),
    st.lists(st.sampled_from(["A1:B1", "C2:D2", "A3:A5", "B4:C6"]), unique=True),
)
def test_any_layout_keeps_its_rows_of_numbers(rows, merges):
    book = book_of(rows, merges)
    numbers = [row for row in book.active.values if sum(cell in (1, 2.5) for cell in row) > 1]
    text = "".join(attach_workbook("book.xlsx", saved(book))["sheets"].values())
    assert text.count("2.5") >= sum(row.count(2.5) for row in numbers)
    assert all(any(row) for row in csv.reader(io.StringIO(text)))


def test_a_row_that_may_be_a_note_or_a_total_is_kept_and_named():
    rows = [["item", "price"], ["pen", 1], ["ink", 2], ["Total", 3], [], ["A fountain pen with a gold nib"]]
    found = attach_workbook("book.xlsx", saved(book_of(rows)))
    assert found["sheets"]["book.xlsx.Sales.csv"].endswith("Total,3\nA fountain pen with a gold nib,\n")
    assert "perhaps only notes: 'A fountain pen with a gold nib'" in found["text"]
    assert "double a sum: 'Total 3'" in found["text"]


def test_labelled_values_above_a_long_table_are_titles():
    rows = [["Bericht", "Umsatz"], ["Autor", "Ann"], [], ["name", "pay"], *[["Bob", 1]] * 12]
    assert clean(rows).startswith("name,pay\nBob,1\n")


def test_the_description_tells_of_each_currency_in_a_column():
    book = book_of([HEADER, *ROWS * 400])
    for row in range(2, 1202):
        book.active[f"C{row}"].number_format = '"£"0.00' if row == 902 else '"$"0.00'
    description = attach_workbook("book.xlsx", saved(book))["description"]
    assert "As shown: 'amount' like " in description and "'£10.00'" in description and "'$" in description
