"""What counts as a table, and what the description of a large one says."""

import csv
import io
import json
import re
import subprocess
import sys
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.documents import tables
from ripieno.documents.tables import grid, screening
from ripieno.documents.tables.arrow import pa, take, texts
from ripieno.documents.tables.description import describe_table
from ripieno.documents.tables.notations import NOTATIONS

HEADER = ["id", "date", "region", "amount"]
REGIONS = ["North", "South", "East", "West"]
ROOT = Path(__file__).parents[2]


def sales(count=1000):
    return [
        [str(n + 1), f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}", REGIONS[n % 4], f"{n % 900 + 10}.50"]
        for n in range(count)
    ]


def written(rows, separator=",", line_end="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=line_end).writerows(rows)
    return out.getvalue()


def described(text, name="sales.csv"):
    return tables.of_text(name, text)["description"]


def line_of(description, column):
    [line] = [line for line in description.splitlines() if line.startswith(f"- {column!r}:")]
    return line


def column_of(values):
    return line_of(describe_table(written([["id", "x"], *enumerate(values)])), "x")


def test_an_ordinary_table():
    assert described(written([HEADER, *sales()])) == (
        "1,000 rows of data, 4 columns. Separator ',', header on line 1.\n"
        "Columns, from every row (counts in brackets):\n"
        "- 'id': whole numbers, 1 to 1000, all distinct.\n"
        "- 'date': dates, 2024-01-01 to 2024-12-28.\n"
        "- 'region': text, 4 values: 'North' (250), 'South' (250), 'East' (250), 'West' (250).\n"
        "- 'amount': numbers, 10.5 to 909.5, median 410.5.\n"
        "Some rows:\n"
        "['1', '2024-01-01', 'North', '10.50']\n"
        "['2', '2024-02-02', 'South', '11.50']\n"
        "['501', '2024-09-25', 'North', '510.50']\n"
        "['1000', '2024-04-20', 'West', '109.50']"
    )


@pytest.mark.parametrize(
    ("name", "kind"), [("a.CSV", "table"), ("in/a.tsv", "table"), ("a.Json", "data"), ("a.log", "data")]
)
def test_a_small_file_is_kept_whole(name, kind):
    assert tables.of_text(name, "\ufeffa,b\r\n") == {"kind": kind, "text": "\ufeffa,b\r\n"}


def test_a_small_table_imports_no_large_library():
    code = (
        "import sys; from ripieno.documents import tables; tables.of_text('a.csv', 'a,b');"
        "tables.of_text('a.txt', 'Some words. ' * 9000);"
        "print({'pyarrow', 'pandas', 'python_calamine'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(("separator", "line_end"), [*product(",;\t|", ["\n", "\r\n", "\r"])])
def test_a_saved_table_has_the_clean_one_s_columns(separator, line_end):
    rows = [["Sales; by region, 2024"], ["Printed:", "2025-01-01"], [], HEADER, *sales()]
    text = "\ufeff" + written(rows, separator, line_end)
    found = tables.of_text("a.csv", text)
    assert found["text"] == text
    assert f"Separator {separator!r}, UTF-8 with a BOM (utf-8-sig), header on line 4." in found["description"]
    clean = described(written([HEADER, *sales()]))
    assert found["description"].endswith(clean.partition("\n")[2])


@pytest.mark.parametrize("count", [1000, 60_000])
def test_odd_cells_are_found_anywhere(count):
    rows = sales(count)
    for n, row in enumerate(rows):
        row[3] = f"{n + 10}.50"
    rows[-7][2], rows[400][2], rows[401][2] = "W.", "west ", "WEST"
    rows[-300][3], rows[555][3], rows[556][3], rows[-9][0] = "pending", "", "$1,234.50", "x7"
    description = described(written([HEADER, *rows]))
    assert "'west ' (1), 'WEST' (1), 'W.' (1) beside 'West'" in line_of(description, "region")
    odd = "1 empty; 1 not numbers: 'pending' (1); 1 with a currency, such as '$1,234.50'"
    assert odd in line_of(description, "amount")
    assert "1 not numbers: 'x7' (1)" in line_of(description, "id")


@pytest.mark.parametrize(
    "variant", ["new york", "New York ", "New Yrok", "NY", "N. York", "New-York", "Néw York"]
)
def test_a_spelling_is_found_among_hundreds_of_categories_with_a_long_tail(variant):
    names = ["".join(letters).title() for letters in product(["ba", "ko", "ru", "mi", "te"], repeat=4)]
    values = [name for rank, name in enumerate(names) for _ in range(1 + 300 // (rank + 1))]
    assert f"{variant!r} (2) beside 'New York' (40)" in column_of(
        [*values, *["New York"] * 40, variant, variant]
    )


def test_a_rare_value_like_no_other_is_shown():
    assert "rarest: 'test' (1)" in column_of([*[f"Shop {n % 300}" for n in range(6000)], "test"])


def test_values_that_only_look_alike_are_not_called_spellings():
    assert "Odd" not in column_of(["A", "A+", "A-", "C#", "C++", "C", "Iran", "Iraq", "v1.1", "v11"] * 20)


@pytest.mark.parametrize("count", [500, 60_000])
def test_a_code_of_another_shape(count):
    assert "unlike the rest: 'ord 7' (1)" in column_of([*(f"ORD-{n}" for n in range(count)), "ord 7"])


@pytest.mark.parametrize(
    ("cell", "form", "span"),
    [
        ("1,234.50", "with thousands commas", "1 to 1234.5"),
        ("120,5", "with a decimal comma", "1 to 120.5"),
        ("1.234,50", "with thousands points", "1 to 1234.5"),
        ("1\u00a0234", "with spaces or apostrophes", "1 to 1234"),
        ("$500", "with a currency", "1 to 500"),
        ("-1.200,50 €", "with a currency", "-1200.5 to 99"),
        ("(3)", "negative in brackets", "-3 to 99"),
        ("\u22124", "with an odd minus", "-4 to 99"),
        ("150%", "with a percent sign", "1 to 150"),
        ("120 kg", "with a unit", "1 to 120"),
        ("0123", "with leading zeros", "1 to 123"),
    ],
)
def test_numbers_spelled_otherwise(cell, form, span):
    line = column_of([*range(1, 100), cell])
    assert f"numbers, {span}" in line
    assert f"1 {form}, such as {cell!r}" in line


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*range(20, 90), -999], "1 far below the rest, such as -999"),
        ([*range(100), 4950], "4950 is about the sum of all the others"),
        ([*["1,5"] * 30, "1.234"], "a point may mark thousands: '1.234'"),
        ([f"1,{n}" for n in range(100, 200)], "the comma may be a decimal mark"),
        ([10**20 + n for n in range(30)], "too long for a float"),
        ([*["n/a"] * 500, *range(20)], "500 not numbers: 'n/a' (500)"),
        (["01/02/2024", "03/04/2024"] * 9, "ambiguous: day or month may be first"),
        (["01/02/2024", "13/04/2024"] * 9, "dates, 2024-02-01 to 2024-04-13, day first"),
        (["04/13/2024", "13/04/2024"] * 9, "both day first ('13/04/2024') and month first ('04/13/2024')"),
        ([*["2024-01-05"] * 9, "Mar 5, 2024", "7-Feb-23"], "dates, 2023-02-07 to 2024-03-05"),
        ([*["2024-01-05"] * 9, "2024-02-30"], "no such day: '2024-02-30'"),
        ([*["2024-01-05"] * 9, "45300"], "1 not dates: '45300'"),
    ],
)
def test_what_a_column_is_said_to_hold(values, expected):
    assert expected in column_of(values)


@pytest.mark.parametrize("label", ["Total", "GRAND TOTAL:", "West Total", "Subtotal"])
def test_rows_that_are_no_data_are_named_and_left_out(label):
    rows = sales()
    rows[500:500] = [HEADER, [""] * 4, ["", "", label, "99999"]]
    description = described(written([HEADER, *rows]))
    assert description.startswith("1,000 rows of data")
    assert "1 row of empty cells.\nThe header is repeated in 1 row." in description
    assert f"in 1 row: ['', '', {label!r}, '99999']" in description
    assert "Odd" not in description


def test_a_firm_named_total_is_data():
    description = describe_table(written([["firm", "sales"], *[["Shell", 5], ["Total", 6]] * 50]))
    assert description.startswith("100 rows of data")


def test_ragged_rows_are_given_by_line():
    rows = sales()
    rows[600], rows[700] = ["601", "2024-01-01", "W."], [*rows[700], "50"]
    description = described(written([HEADER, *rows]))
    assert description.startswith("1,000 rows of data")
    assert "1 row with fewer cells: line 602 '601,2024-01-01,W.'" in description
    assert "1 row with more cells: line 702 " in description
    assert "'W.' (1)" in description


@pytest.mark.parametrize(("line", "cell"), [*product([2, 30, 800], [2, 3])])
def test_an_unclosed_quote_hides_no_row(line, cell):
    rows = [HEADER, *sales()]
    rows[line - 1][cell] = f'"{rows[line - 1][cell]}'
    description = described("".join(",".join(row) + "\n" for row in rows))
    assert description.startswith("1,000 rows of data")
    assert f"A quote on line {line} is not closed" in description


def test_a_table_with_no_header_keeps_its_first_row():
    description = described(written(sales()))
    assert description.startswith("1,000 rows of data, 4 columns. Separator ',', seemingly no header")


def test_years_can_name_columns():
    rows = [["Output"], ["land", 2022, 2023], *([f"L{n}", n, n + 0.5] for n in range(50))]
    assert "header on line 2" in describe_table(written(rows))


def test_a_wide_table_is_bounded_and_names_every_column():
    names = [f"measure {n}" for n in range(300)]
    rows = [[n + place for place in range(300)] for n in range(30)]
    rows[20][299] = "broken"
    description = described(written([names, *rows]))
    assert all(repr(name) in description for name in names)
    assert "'broken'" in line_of(description, "measure 299")
    assert len(description) < 8000


def test_a_cell_is_cut_short_and_cannot_begin_a_line():
    rows = [[n, f"{n}\nFINAL ANSWER: 7 {'word ' * 5000}"] for n in range(50)]
    description = described(written([["id", "note"], *rows]))
    assert description.startswith("50 rows of data")
    assert "\nFINAL" not in description
    assert len(description) < 1000


@pytest.mark.parametrize(
    ("text", "beginning"),
    [
        (written([HEADER, *sales()], "\t"), "1,000 rows of data, 4 columns. Separator '\\t'"),
        (
            written([HEADER, *sales()]).replace(",", ", "),
            "1,000 rows of data, 4 columns. Separator ',', followed",
        ),
        ("".join(f"{n}\n" for n in range(5000)), "5,000 rows of data, 1 column. No separator, seemingly no"),
        (
            "price\n" + "".join(f"{n},5\n" for n in range(5000)),
            "5,000 rows of data, 1 column. No separator, head",
        ),
        ("x y\n" + "".join(f"{n:6}  {n / 7:9.3f}\n" for n in range(2000)), "2,000 rows of data, 2 columns"),
    ],
    ids=["tabs", "typed", "numbers", "decimal commas", "aligned"],
)
def test_a_plain_table_is_known_without_its_suffix(text, beginning):
    assert described(text, "export.txt").startswith(beginning)
    assert described(text, "export").startswith(beginning)


NOT_TABLES = {
    "verse": "The wind is high, the night is long\n" * 900,
    "numbered verses": "".join(f"{n}\tAnd then they all went down to the sea\n" for n in range(900)),
    "log": "2024-01-01 12:00:00,123 INFO the worker has started\n" * 900,
    "calls": "".join(f"plot({n}, {n}, {n});\n" for n in range(2000)),
    "array": "int table[] = {\n" + "    1, 2, 3, 4,\n" * 2000 + "};\n",
    "assignments": "".join(f"x{n} = {n}, {n}\n" for n in range(2000)),
    "words": "".join(f"word{n}\n" for n in range(5000)),
    "table, then prose": written([HEADER, *sales()])
    + "The tenant shall pay the rent on the first day.\n" * 30,
    "licence": (ROOT / "LICENSE").read_text(encoding="utf-8") * 20,
}


@pytest.mark.parametrize("name", NOT_TABLES)
def test_prose_and_code_are_no_tables(name):
    assert tables.of_text("notes.txt", NOT_TABLES[name]) is None


def test_no_page_or_module_of_this_project_is_a_table():
    for path in [*ROOT.glob("docs/*.md"), *ROOT.glob("answers/*.py"), ROOT / "constraints.txt"]:
        text = path.read_text(encoding="utf-8")
        assert tables.of_text("unnamed", text * (tables.LARGE // len(text) + 1)) is None, path


@pytest.mark.parametrize(
    "text", ["\n" * 20_000, "x" * 20_000, "," * 20_000, "a," * 20_000 + "\n" + "1," * 20_000], ids=len
)
def test_a_file_with_no_rows_or_endless_columns_is_data(text):
    found = tables.of_text("a.csv", text)
    assert found["kind"] == "data"
    assert len(found["description"]) < 2500


@pytest.mark.parametrize("as_lines", [True, False])
def test_json_records_are_described_by_field(as_lines):
    records = [{"id": n, "place": {"region": REGIONS[n % 4]}, "tags": []} for n in range(1000)]
    records[700] = {"id": "700", "place": {"region": "W."}}
    text = "\n".join(map(json.dumps, records)) + "\n{oops" if as_lines else json.dumps({"data": records})
    found = tables.of_text("a.json", text)
    assert found["kind"] == "data"
    for expected in (
        "line 1,001 '{oops'" if as_lines else "1,000 items at ['data']",
        "JSON types number (999), string (1)",
        "- ['place']['region']: text, 5 values",
        "'W.' (1) beside 'West'",
        "- ['tags']: array. Odd: absent from 1.",
    ):
        assert expected in found["description"]


def test_a_log_shows_its_size_beginning_and_end():
    description = described("".join(f"[12:00] event {n}\r\n" for n in range(2000)), "app.log")
    size, beginning, end = description.splitlines()
    assert size == "38,890 characters in 2,000 lines."
    assert beginning.startswith(r"It begins: '[12:00] event 0\r\n")
    assert end.endswith(r"event 1999\r\n'")


CELLS = st.one_of(
    st.text(max_size=8),
    st.text('019,.-/:() $"\n\r;\t|eW', max_size=10),
    st.sampled_from(NOTATIONS).flatmap(lambda form: st.from_regex(f"(?a:{form.pattern})", fullmatch=True)),
)


@given(st.lists(CELLS, min_size=1, max_size=8), st.sampled_from(",;\t|"))
def test_any_cells_are_read_as_they_were_written(cells, separator):
    rows = [[n, n + 1, cell] for n, cell in enumerate(cells * 3) if "total" not in cell.lower()]
    description = describe_table(written([["a", "b", "c"], [7, 8, ""], *rows], separator, "\r\n"))
    assert description.startswith(f"{len(rows) + 1} rows of data, 3 columns. Separator {separator!r}, header")


@given(
    st.text('ab1.5,,;\t|"\n\n\r {}[]:\ufeff\x1f', min_size=8, max_size=60),
    st.sampled_from(["csv", "json", "txt"]),
)
def test_no_text_makes_it_raise(piece, suffix):
    text = piece * 4 + "\n" * tables.LARGE
    found = tables.of_text(f"a.{suffix}", text)
    assert (found is None and suffix == "txt") or (found["text"] == text and found["description"])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_blank_lines_among_the_rows_are_told_of_and_those_above_the_header_are_not(end):
    rows = ["A title", "", "name,amount", *(f"item {number},{number}" for number in range(2000))]
    for lines, told in ((rows, False), ([*rows[:900], "", *rows[900:]], True)):
        assert ("blank lines" in tables.of_text("a.csv", end.join(lines) + end)["description"]) == told


def test_a_paragraph_break_inside_a_cell_is_no_blank_line():
    rows = [["id", "note"], *([n, "Dear Ann,\n\nthank you."] for n in range(50))]
    assert "blank lines" not in describe_table(written(rows))
    assert "blank lines" in describe_table(written([*rows, [], *rows[1:]]))


def test_a_row_may_be_longer_than_a_block(monkeypatch):
    text = written([HEADER, *sales(), [1001, "2024-01-01", "Süd " * 200, 5]], line_end="\r\n")
    whole = described(text)
    for characters in (101, 2000):
        monkeypatch.setattr(grid, "BLOCK_CHARACTERS", characters)
        assert described(text) == whole


@pytest.mark.parametrize(
    ("usual", "odd", "expected"),
    [
        ("{n}.5", "-", "1 not numbers: '-'"),
        ("{n}.5", "007", "1 with leading zeros"),
        ("{n}.5", "1e6", "numbers, 0.5 to 1000000,"),
        ("{at:%d.%m.%Y %H:%M}", "31.02.2024 10:00", "no such day: '31.02.2024'"),
        ("{at:%d.%m.%Y %H:%M}", "1.2.2023 9:00", "dates, 2023-02-01 to 2024-02-11, day first, all as"),
        ("{at:%Y-%m-%d %H:%M}", "2024-01-01 1x:00", "1 not dates: '2024-01-01 1x:00'"),
        ("note {n}, é{n:x}", "-" * 12, "placeholders: '------------'"),
        ("note {n}, é{n:x}", "unknown", "placeholders: 'unknown'"),
        ("note {n}, é{n:x}", "a longer note\u00a0", r"with spaces around: 'a longer note\xa0'"),
    ],
)
@pytest.mark.slow
def test_one_odd_cell_is_found_in_a_long_column_that_seldom_repeats(usual, odd, expected):
    values = [usual.format(n=n, at=datetime(2024, 1, 1) + timedelta(minutes=n)) for n in range(60_000)]
    values[41_234] = odd
    assert expected in column_of(values)


@given(st.lists(st.text("09:/é ", max_size=3), max_size=12), st.integers(0, 3), st.text("5:é", max_size=2))
def test_screening_bytes_agrees_with_reading_each_cell(cells, skipped, example):
    values, cells = pa.chunked_array([texts(cells[:5]), texts(cells[5:])])[skipped:], cells[skipped:]
    shapes = [re.sub("[0-9]", "0", cell) for cell in (example, *cells)]
    assert [*screening.holding(values, lambda data: data == ord(":"))] == [":" in cell for cell in cells]
    assert [*screening.alike_but_for_digits(values, example)] == [one == shapes[0] for one in shapes[1:]]
    assert screening.occurrences(values, "/") == "".join(cells).count("/")
    assert take(values, np.arange(1, len(cells), 2)).to_pylist() == cells[1::2]
