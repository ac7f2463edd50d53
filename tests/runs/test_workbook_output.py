"""What an .xlsx output holds."""

import json
import random
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import openpyxl
from python_calamine import CalamineWorkbook

from ripieno.documents.tables.sheets import read_sheets
from ripieno.runs.output.output import Output
from ripieno.runs.output.workbook import writing
from ripieno.runs.output.workbook.cells import cell_of, digest
from ripieno.runs.output.workbook.marks import CORRECTED, DOUBTFUL
from support.batches import cells_of, column_of, doubt, editing, result, run_batch, type_in

TYPES = {"n": "number", "long": "integer", "paid": "boolean", "zip": "string", "tags": "array"}
DATE = {"type": "string", "format": "date"}
SCHEMA = {"properties": {name: {"type": kind} for name, kind in TYPES.items()} | {"due": DATE, "old": DATE}}


def as_read(sheet=0):
    return (
        CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(sheet, load_merged_cells=False).to_python()
    )


def colour_of(cell):
    return f"#{cell.fill.fgColor.rgb[2:]}" if cell.fill.fill_type else None


def test_fields_are_typed_by_the_schema():
    given = {"n": 12.5, "long": 10**19 + 1, "paid": True, "zip": "02134", "tags": ["a"]}
    run_batch({"a": result(given | {"due": "2024-02-29", "old": "1850-01-01"})}, "out.xlsx", schema=SCHEMA)
    (line,) = cells_of("out.xlsx")
    assert [line[name].value for name in (*SCHEMA["properties"], "confidence", "calls")] == [
        *(12.5, "10000000000000000001", True, "02134", '["a"]', datetime(2024, 2, 29), "1850-01-01", 0.9, 2)
    ]
    sheet = line["n"].parent
    assert (sheet.freeze_panes, sheet.auto_filter.ref[:3]) == ("A2", "A1:")


def test_a_workbooks_own_cells_keep_their_types():
    book = openpyxl.Workbook()
    values = [
        "a",
        2134,
        "02134",
        "7",
        1200.5,
        datetime(2024, 1, 5),
        datetime(2024, 1, 5, 9, 30),
        time(9, 30),
        False,
    ]
    book.active.append(["question", *"bcdefghi"])
    book.active.append(values)
    book.active["B2"].number_format, book.active["E2"].number_format = "00000", '"$"#,##0.00'
    book.save("in.xlsx")
    run_batch({"a": "A"}, "out.xlsx", "in.xlsx")
    cells = list(cells_of("out.xlsx")[0].values())
    assert [cell.value for cell in cells[:9]] == values
    assert (cells[1].number_format, cells[4].number_format) == ("00000", '"$"#,##0.00')


def test_the_cells_of_json_lines_and_parquet_keep_their_types_and_digits():
    import pyarrow
    import pyarrow.parquet

    Path("in.jsonl").write_text('{"question": "a", "n": 5, "x": 0.12345678901234567891, "s": "2024-01-05"}')
    run_batch({"a": "A"}, "out.xlsx", "in.jsonl")
    assert as_read()[1][1:4] == [5, "0.12345678901234567891", "2024-01-05"]
    columns = {"question": ["a"], "day": [date(2024, 1, 5)], "sum": [Decimal("1.50")]}
    pyarrow.parquet.write_table(pyarrow.table(columns), "in.parquet")
    run_batch({"a": "A"}, "out.xlsx", "in.parquet")
    assert as_read()[1][1:3] == [date(2024, 1, 5), 1.5]


def test_text_stays_text():
    texts = [
        "=1+1",
        "{=A1}",
        "http://example.org",
        "007",
        "<r>a</r>",
        "a\x00\x1b\r\nb",
        "_x0041_x0042_",
        "_x0041\x01",
    ]
    run_batch({f"{n}?": text for n, text in enumerate(texts)}, "out.xlsx")
    assert [row[1] for row in as_read()[1:]] == texts
    assert {(line["answer"].data_type, line["answer"].hyperlink) for line in cells_of("out.xlsx")} == {
        ("s", None)
    }


def test_any_value_is_read_back_as_it_was_written():
    chance = random.Random(1)
    pieces = [
        "_x",
        "0041",
        "_",
        "005F",
        "000D",
        "\r",
        "\n",
        " ",
        "\x00",
        "\ufffe",
        "é",
        "😀",
        "&lt;",
        "<",
        "\ud83d",
    ]
    values = ["".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(300)]
    values += [chance.uniform(-1, 1) * 10 ** chance.randrange(-20, 25) for _ in range(100)]
    values += [chance.randrange(10 ** chance.randrange(1, 22)) for _ in range(100)]
    Path("in.jsonl").write_text(
        json.dumps({"question": "a"} | {f"c{n}": one for n, one in enumerate(values)})
    )
    run_batch({"a": "A"}, "out.xlsx", "in.jsonl")
    read = read_sheets("out.xlsx", Path("out.xlsx").read_bytes())[0].rows[1][1 : len(values) + 1]
    assert list(map(digest, read)) == [digest(cell_of(value).text()) for value in values]
    assert read[:300] == [value.encode(errors="backslashreplace").decode() for value in values[:300]]


def test_a_text_too_long_for_a_cell_is_whole_in_another_sheet():
    text = "😀" * 17_000 + "end"
    run_batch({"a": text}, "out.xlsx")
    ((name, *pieces),) = as_read(1)
    assert "".join(pieces) == text
    assert as_read()[1][1].endswith(f"sheet Long texts, as {name}]")
    with editing("out.xlsx"):
        pass
    assert "is kept as" in Output("out.xlsx").write()


def test_lines_beyond_a_sheets_limit_go_on_to_another(monkeypatch):
    monkeypatch.setattr(writing, "MAX_LINES", 2)
    run_batch({"a": "A", "b": "B", "c": "C"}, "out.xlsx")
    with editing("out.xlsx") as sheet:
        sheet.parent["Answers 2"]["B2"] = "mine"
    Output("out.xlsx").write()
    assert [[row[1] for row in as_read(sheet)] for sheet in (0, 1)] == [
        ["answer", "A", "B"],
        ["answer", "mine"],
    ]


def test_doubtful_cells_are_coloured_with_the_reason_until_they_are_reviewed():
    doubts = [doubt("n", "The attempts differ on n: 1, 2."), doubt("", "A file was not read.")]
    run_batch(
        {"a": result({"n": 1, "zip": "1"}, doubts=doubts), "b": result({"n": 3})}, "out.xlsx", schema=SCHEMA
    )

    def marks():
        cells = (cell for line in cells_of("out.xlsx") for cell in line.values())
        return {
            one.coordinate: (colour_of(one), one.comment.text)
            for one in cells
            if colour_of(one) or one.comment
        }

    assert marks() == {"B2": (DOUBTFUL, doubts[0]["text"]), "J2": (DOUBTFUL, doubts[1]["text"])}
    type_in("out.xlsx", "n", {0: 2})
    Output("out.xlsx").write()
    assert marks() == {"B2": (CORRECTED, "Corrected. The model gave 1")}


def test_an_output_may_be_the_input_of_another_batch():
    run_batch({"a": "A"}, "first.xlsx")
    run_batch({"a": "B"}, "out.xlsx", "first.xlsx")
    type_in("out.xlsx", "ripieno_answer", {0: "C"})
    Output("out.xlsx").write()
    assert [column_of("out.xlsx", name) for name in ("answer", "ripieno_answer")] == [["A"], ["C"]]
