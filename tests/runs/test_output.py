"""A batch's output, written from its folder alone."""

import json
import shutil
from pathlib import Path

import pytest

from ripieno.runs.columns import AddedColumns, is_from_batch
from ripieno.runs.output.answers import Answers
from ripieno.runs.output.findings import Findings
from ripieno.runs.output.output import Output
from ripieno.runs.output.ownership import digest_of
from ripieno.runs.output.rows import RowIndex
from ripieno.runs.review_log import ReviewLog
from ripieno.runs.tables.formats import read_table
from ripieno.state.errors import InputError
from support.batches import csv_rows, doubt, result, run_batch

STORED = Path(__file__).parents[1] / "stored"
ITEM = {"type": "object", "properties": {"name": {"type": "string"}, "price": {"type": "number"}}}
INVOICE = {"properties": {"total": {"type": "number"}, "items": {"type": "array", "items": ITEM}}}
ITEMS = [{"name": "pen", "price": 2}, {"name": "ink", "price": 10}]
DISPUTED = result(
    {"total": 12, "items": ITEMS},
    {"total": 21, "items": [ITEMS[0], {"name": "ink", "price": 19}]},
    doubts=[doubt("total", "12 or 21."), doubt("items[1].price", "10 or 19.")],
    disputed_fields=["total", "items[1].price"],
    field_confidence={"total": 0.4, "items[0].price": 0.9, "items[1].price": 0.3},
    sources=[
        {"file": "a.txt", "place": "page 2", "quote": "Total: 12", "about": "total"},
        {"file": "a.txt", "place": "line 4", "quote": "ink 10", "about": "items[1].price"},
    ],
    remarks=["Tax is left out."],
)


def record(path, position, answer):
    output = Output(path)
    sample = Answers(output.folder, output.settings).findings(list(output.rows())[position]).sample
    ReviewLog(output.folder).record(sample, answer if isinstance(answer, str) else json.dumps(answer))


def run_on_a_folder(output, **options):
    Path("invoices").mkdir(exist_ok=True)
    Path("invoices/a.txt").write_text("Total: 12")
    return run_batch(
        {"Read it.": DISPUTED}, output, "invoices", template="Read it.", schema=INVOICE, **options
    )


def test_the_output_is_written_again_with_no_input():
    run_batch({"a": "A", "b": None}, "out.csv")
    before = Path("out.csv").read_bytes()
    Path("in.jsonl").unlink()
    Path("out.csv").unlink()
    assert Output("out.csv").is_stale()
    Output("out.csv").write()
    assert (Path("out.csv").read_bytes(), Output("out.csv").is_stale()) == (before, False)


def test_the_rows_are_there_before_the_first_call():
    class Peeking(dict):
        def __getitem__(self, question):
            Output("out.csv").write()
            return " ".join(row["status"] for row in csv_rows("out.csv"))

    run_batch(Peeking(a=1), "out.csv")
    assert csv_rows("out.csv")[0]["answer"] == "pending"


def test_a_refused_input_leaves_the_stored_rows_as_they_were():
    run_batch({"a": "A"}, "out.csv")
    with pytest.raises(InputError, match="data has changed"):
        run_batch({"b": "B"}, "out.csv")
    assert [row.asked for row in Output("out.csv").rows()] == [{"question": "a"}]


@pytest.mark.parametrize("path", ["nothing.csv", "", "nothing.txt"])
def test_what_is_no_batchs_output_is_refused(path):
    with pytest.raises(InputError, match="is not the output of a batch"):
        Output(path)


def test_single_rows_are_found_by_an_index():
    Path("in.csv").write_text("text,note\na,\n,empty\nb,\n")
    run_batch({"a": "A", "b": "B"}, "out.csv", "in.csv", template="{text}")
    index = RowIndex(Path("out.csv.ripieno"))
    assert (index.ids, index.skipped, index.row(2).asked) == (["1", "2", "3"], {1}, {"text": "b"})
    run_batch({}, "out.csv", "in.csv", template="{text}")
    assert not index.is_current()


def test_a_rows_file_is_found_after_all_has_moved(monkeypatch, tmp_path):
    (tmp_path / "then").mkdir()
    monkeypatch.chdir(tmp_path / "then")
    run_on_a_folder("out.csv")
    monkeypatch.chdir(tmp_path)
    Path("then").rename("now")
    (row,) = Output("now/out.csv").rows()
    assert Path(row.file.path) == tmp_path / "now/invoices/a.txt"


def test_each_field_has_its_quote_and_page_only_where_rows_have_files():
    run_on_a_folder("out.csv")
    (row,) = csv_rows("out.csv")
    shown = ("total_quote", "total_page", "items_quote", "items_page", "confidence", "doubts", "remarks")
    assert [row[name] for name in shown] == [
        *("Total: 12", "2", "ink 10", "line 4", "0.9", "12 or 21. 10 or 19.", "Tax is left out.")
    ]
    run_batch({"a": DISPUTED}, "plain.csv", schema=INVOICE)
    assert not {"total_quote", "reviewed", "model_answer"} & csv_rows("plain.csv")[0].keys()


def test_a_fields_findings():
    fields = {one["path"]: one for one in Findings(DISPUTED, True).fields([("total",), ("due",)])}
    assert list(fields) == ["total", "due", *(f"items[{n}].{key}" for n in "01" for key in ("name", "price"))]
    assert fields["total"] == {
        "path": "total",
        "value": 12,
        "confidence": 0.4,
        "rivals": [21],
        "doubts": ["12 or 21."],
        "quote": "Total: 12",
        "page": 2,
        "place": "page 2",
    }
    assert (fields["items[1].price"]["rivals"], fields["items[0].price"]["doubts"]) == ([19], [])


def test_nothing_that_was_found_of_a_value_outlives_its_correction():
    run_on_a_folder("out.csv")
    record("out.csv", 0, {"total": 21, "items": ITEMS})
    Output("out.csv").write()
    (row,) = csv_rows("out.csv")
    shown = ("total", "reviewed", "confidence", "doubts", "disputed_fields", "total_quote", "items_quote")
    assert [row[name] for name in shown] == ["21", "true", "", "10 or 19.", "items[1].price", "", "ink 10"]
    assert (json.loads(row["answer"])["total"], json.loads(row["model_answer"])["total"]) == (21, 12)


def test_accepted_corrected_and_failed_rows():
    run_batch({"a": "3.1", "b": "3.1", "c": None, "d": "D"}, "out.jsonl")
    for position, answer in enumerate(["3.1", "3.10", "C"]):
        record("out.jsonl", position, answer)
    assert Output("out.jsonl").is_stale()
    Output("out.jsonl").write()
    rows = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [[row[name] for name in ("answer", "model_answer", "reviewed", "confidence")] for row in rows] == [
        ["3.1", "3.1", True, 0.9],
        ["3.10", "3.1", True, None],
        ["C", None, True, None],
        ["D", "D", False, 0.9],
    ]


def test_an_edited_csv_file_is_refused_with_advice():
    run_batch({"a": "A"}, "out.csv")
    Path("out.csv").write_text("mine")
    with pytest.raises(InputError, match=r"`ripieno review out\.csv`"):
        Output("out.csv").write()


def test_a_field_keeps_its_name_against_our_newer_columns():
    names = ["confidence", "reviewed", "total", "total_page"]
    added = AddedColumns([], {"properties": dict.fromkeys(names, True)}, has_files=True)
    assert list(added.fields.values()) == names
    assert (added.own["confidence"], added.sources["total",][1]) == (
        "ripieno_confidence",
        "ripieno_total_page",
    )


def test_a_models_columns_are_told_from_a_users():
    Path("in.csv").write_text("question,total\na,5\n")
    run_batch({"a": DISPUTED}, "out.csv", "in.csv", schema=INVOICE)
    table = read_table("out.csv")
    assert [is_from_batch(table, name, True) for name in ("total", "items")] == [False, True]


def test_rows_from_gives_a_line_for_each_item_and_costs_no_call():
    results = {"a": DISPUTED, "b": result({"total": 0, "items": []}), "c": None}
    run_batch(results, "out.csv", schema=INVOICE)
    assert run_batch(results, "out.csv", schema=INVOICE, rows_from="items") == ["c"]
    shown = ("question", "total", "items.name", "items.price", "item", "calls", "doubts", "status")
    assert [[row[name] for name in shown] for row in csv_rows("out.csv")] == [
        ["a", "12", "pen", "2", "items[0]", "2", "12 or 21.", "disputed"],
        ["a", "12", "ink", "10", "items[1]", "", "12 or 21. 10 or 19.", "disputed"],
        ["b", "0", "", "", "", "2", "", "agreed"],
        ["c", "", "", "", "", "", "", "failed"],
    ]


def test_an_items_field_has_its_own_quote():
    run_on_a_folder("out.csv", rows_from="items")
    assert [row["items.price_quote"] for row in csv_rows("out.csv")] == ["", "ink 10"]


@pytest.mark.parametrize(
    ("schema", "answer", "name", "lines"),
    [
        ({"type": "array", "items": ITEM}, ITEMS, "$", [{"name": "pen"}, {"name": "ink", "item": "[1]"}]),
        (
            {"properties": {"tags": {"type": "array"}}},
            {"tags": [1, "b"]},
            "tags",
            [{"tags": "1"}, {"tags": "b"}],
        ),
        (
            {
                "properties": {"bill": {"anyOf": [{"$ref": "#/$defs/a"}, {"type": "null"}]}},
                "$defs": {"a": INVOICE},
            },
            {"bill": {"total": 12, "items": ITEMS}},
            "bill.items",
            [{"bill.total": "12", "bill.items.name": "pen"}, {"bill.items.name": "ink"}],
        ),
        (
            {"properties": {"bills": {"type": "array", "items": INVOICE}}},
            {"bills": [{"total": 0, "items": []}, {"total": 12, "items": ITEMS}]},
            "bills[].items",
            [
                {"bills.total": "0", "bills.items.name": "", "item": "bills[0]"},
                {"bills.total": "12", "bills.items.name": "pen"},
                {"bills.total": "12", "bills.items.name": "ink", "item": "bills[1].items[1]"},
            ],
        ),
    ],
)
def test_rows_from_opens_any_list(schema, answer, name, lines):
    run_batch({"a": result(answer)}, "out.csv", schema=schema, rows_from=name)
    rows = zip(csv_rows("out.csv"), lines, strict=True)
    assert [{column: row[column] for column in line} for row, line in rows] == lines


@pytest.mark.parametrize(
    ("inputs", "message"),
    [({"schema": INVOICE}, "no list named 'total'. Its lists are: items"), ({}, "--schema")],
)
def test_rows_from_refuses_a_wrong_name_before_any_call(inputs, message):
    with pytest.raises(InputError, match=message):
        run_batch({"a": None}, "out.csv", rows_from="total", **inputs)
    assert not Path("out.csv.ripieno").exists()


def released(version, name):
    shutil.copytree(STORED / version / f"{name}.ripieno", f"{name}.ripieno")
    shutil.copy(STORED / version / name, name)
    return Output(name)


def test_the_rows_of_0_1_are_recovered_from_its_output():
    rows = list(released("version-1", "answers.csv").rows())
    assert [(row.id, row.cells["answer"], row.asked["question"][:10]) for row in rows] == [
        *(("1", "42", "What are s"), ("2", "42", "What is 40"), ("3", "42", "What is 50"))
    ]
    record("answers.csv", 2, "42")
    Output("answers.csv").write()
    assert [(row["ripieno_answer"], row["reviewed"]) for row in csv_rows("answers.csv")] == [
        *(("42", "false"), ("42", "false"), ("42", "true"))
    ]


def test_a_dispute_of_0_2_is_told_with_its_rival():
    released("version-3", "fields.csv").write()
    assert [(row["total"], row["doubts"], row["status"]) for row in csv_rows("fields.csv")] == [
        ("30", "", "agreed"),
        ("12", "Another attempt gave 21 for total.", "disputed"),
        ("", "", "failed"),
    ]


@pytest.mark.parametrize("output", ["out.csv", "out.tsv", "out.jsonl"])
def test_recovered_rows_are_those_that_were_stored(output):
    lines = [{"question": "a", "status": "x"}, {"question": "b"}, {"question": "c", "late": "y"}]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run_batch({"a": DISPUTED, "b": None, "c": DISPUTED}, output, "in.jsonl", schema=INVOICE)
    before = Path(output).read_bytes()
    Path(f"{output}.ripieno/rows.jsonl").unlink()
    Output(output).write()
    assert Output(output).layout().shape.columns == ["question", "status", "late"]
    assert Path(output).read_bytes() == before


def test_a_recovered_row_finds_the_very_file_that_was_read():
    run_on_a_folder("out.jsonl")
    Path("out.jsonl.ripieno/rows.jsonl").unlink()
    line = json.loads(Path("out.jsonl").read_text())
    as_of_0_2 = ["file", "total", "items", "disputed_fields", "answer", "status", "calls", "tokens", "cost"]
    Path("out.jsonl").write_text(json.dumps({name: line[name] for name in as_of_0_2}))
    Path("out.jsonl.ripieno/written.txt").write_text(digest_of(Path("out.jsonl")))
    Path("a.txt").write_text("Another file of that name.")
    (row,) = Output("out.jsonl").rows()
    assert (row.id, Path(row.file.path)) == ("a.txt", Path("invoices/a.txt").absolute())


def test_rows_are_not_recovered_from_an_edited_output():
    released("version-3", "fields.csv")
    Path("fields.csv.ripieno/rows.jsonl").unlink()
    Path("fields.csv").write_text("question\nsorted\n")
    with pytest.raises(InputError, match="run the batch's command again"):
        Output("fields.csv")
