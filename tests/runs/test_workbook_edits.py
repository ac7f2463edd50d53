"""Corrections that are typed into an .xlsx output."""

import json
import random
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest
from openpyxl.comments import Comment

from ripieno.runs.output.answers import Answers
from ripieno.runs.output.output import Output
from ripieno.runs.output.workbook.cells import digest
from ripieno.runs.output.workbook.displacement import Column, is_reordered, looks_displaced
from ripieno.runs.review_log import ReviewLog
from ripieno.state.errors import InputError
from support.batches import column_of, doubt, editing, result, run_batch, type_in

OUT, FOLDER = "out.xlsx", Path("out.xlsx.ripieno")
CHOICES = ["billing", "delivery", "other"]
LABELS = {f"ticket {n}": CHOICES[int(label)] for n, label in enumerate("102201120210", 1)}
ITEM = {"properties": {"name": {"type": "string"}, "price": {"type": "number"}}}
FIELDS = {"zip": {"type": "string"}, "due": {"type": "string", "format": "date"}, "paid": {"type": "boolean"}}
SCHEMA = {"properties": FIELDS | {"items": {"type": "array", "items": ITEM}}}
PEN, INK = {"name": "pen", "price": 0.1 + 0.2}, {"name": "ink", "price": 10}
INVOICE = {"zip": "02134", "due": "2024-01-05", "paid": False, "items": [PEN, INK]}


def label(results=LABELS, output=OUT):
    return run_batch(results, output, choices=CHOICES)


def extract(rows_from=None):
    doubts = [doubt("zip", "It may be 02135.")]
    results = {"a": result(INVOICE, doubts=doubts), "b": result(INVOICE | {"items": []})}
    return run_batch(results, OUT, schema=SCHEMA, rows_from=rows_from)


def verdicts():
    return {id: verdict.answer for id, verdict in ReviewLog(FOLDER).verdicts.items()}


def correct_in_the_page(position, answer):
    output = Output(OUT)
    sample = Answers(FOLDER, output.settings).findings(list(output.rows())[position]).sample
    ReviewLog(FOLDER).record(sample, answer)


def reorder(columns, key):
    with editing(OUT) as sheet:
        rows = [row[columns] for row in sheet.iter_rows(min_row=2)]
        for cells, values in zip(
            rows, sorted(([cell.value for cell in row] for row in rows), key=key), strict=True
        ):
            for cell, value in zip(cells, values, strict=True):
                cell.value = value


def assert_refused(message, taken=None):
    saved = Path(OUT).read_bytes()
    with pytest.raises(InputError, match=message):
        Output(OUT).write()
    assert (Path(OUT).read_bytes(), verdicts()) == (saved, taken or {})


def test_the_next_batch_takes_in_corrections_and_marks():
    label()
    type_in(OUT, "answer", {0: " Billing ", 1: "delivery"})
    type_in(OUT, "reviewed", {2: "x"})
    saved = Path(OUT).read_bytes()
    assert label(LABELS | {"new": "other"}) == ["new"]
    assert verdicts() == {"1": "billing", "2": "delivery", "3": "other"}
    assert [column_of(OUT, name)[:4] for name in ("answer", "model_answer", "reviewed")] == [
        ["billing", "delivery", "other", "other"],
        ["delivery", "billing", "other", "other"],
        [True, True, True, False],
    ]
    assert [copy.read_bytes() for copy in (FOLDER / "saved").iterdir()] == [saved]


def test_merely_saving_is_no_edit():
    extract("items")
    with editing(OUT):
        pass
    Output(OUT).write()
    assert verdicts() == {}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="It needs LibreOffice.")
def test_saving_in_libreoffice_is_no_edit(tmp_path):
    texts = [
        "=1+1",
        " a\r\nb\n",
        "a\x01\tb",
        "_x0041__x0042_",
        "_x000D_",
        "a  b\u00a0",
        "'a",
        "😀" * 17_000,
        "a\rb",
    ]
    doubts = [doubt("zip", "It may be\n_x0041_ or \x01 <b>.")]
    results = {str(n): result(INVOICE | {"zip": text}, doubts=doubts) for n, text in enumerate(texts)}
    run_batch(results, OUT, schema=SCHEMA, rows_from="items")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved", OUT], check=True
    )
    Path("saved", OUT).replace(OUT)
    assert "is kept as" in Output(OUT).write()
    assert verdicts() == {}


def test_rows_may_be_sorted_and_deleted_and_columns_moved():
    label()
    type_in(OUT, "answer", {4: "other"})
    reorder(slice(None), key=lambda row: row[1])
    with editing(OUT) as sheet:
        sheet.delete_rows(2, 3)
        sheet.move_range("B1:B13", cols=12)
        sheet.delete_cols(4)
        for cell in sheet[1]:
            cell.value = cell.value and cell.value.upper()
    assert "Took in your edits to 1 row." in Output(OUT).write()
    assert (verdicts(), column_of(OUT, "question")) == ({"5": "other"}, list(LABELS))


@pytest.mark.parametrize("columns", [slice(0, 1), slice(1, 2), slice(0, 2), slice(1, None), slice(-1, None)])
@pytest.mark.parametrize("is_marked", [False, True])
def test_sorting_only_some_columns_is_refused(columns, is_marked):
    label()
    type_in(OUT, "reviewed", dict.fromkeys(range(len(LABELS) * is_marked), True))
    reorder(columns, key=lambda row: row[0])
    assert_refused("have moved to other rows")


def test_a_swap_that_looks_like_sorting_can_be_vouched_for():
    label({"a": "delivery", "b": "billing"})
    type_in(OUT, "answer", {0: "billing", 1: "delivery"})
    assert_refused("say so with TRUE in the column reviewed")
    type_in(OUT, "reviewed", {0: True, 1: True})
    assert Output(OUT).take_in_edits() == 2


def is_refused(before, after):
    column = Column(after, list(map(digest, before)))
    return is_reordered(column, changed := column.changed()) or looks_displaced(column, changed)


@pytest.mark.parametrize("weights", [(1, 1), (9, 1), (1,) * 8, (1,) * 1000])
def test_moved_cells_are_told_from_corrections(weights):
    chance, labels = random.Random(1), [f"l{n}" for n in range(len(weights))]
    for _ in range(20):
        before = chance.choices(labels, weights, k=200)
        at = chance.randrange(20, 140)
        moves = [sorted(before), before[::-1], chance.sample(before, 200)]
        moves += [[*before[:at], *before[at + 1 :], ""], [*before[:at], "", *before[at:-1]]]
        assert all(is_refused(before, after) for after in moves)
        # As by a reader who sorted the rows by confidence, and found half of the first twenty wrong.
        wrong = chance.sample(range(20), 10)
        after = [labels[labels.index(one) - 1] if n in wrong else one for n, one in enumerate(before)]
        assert not is_refused(before, after)
        # Among those corrections, cells that were deleted or inserted near the end.
        for shifted in ([*after[:180], *after[182:], "", ""], [*after[:180], "", *after[180:-1]]):
            assert is_refused(before, shifted) or len(set(before[180:-1])) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.delete_cols(sheet.max_column), "no rows under a column ripieno_id"),
        (
            lambda sheet: sheet.append([cell.value for cell in sheet[2]]),
            "K2 and Answers!K14 are the same row",
        ),
        (lambda sheet: sheet.cell(1, 20, "answer"), "two columns named 'answer'"),
    ],
)
def test_rows_that_cannot_be_matched_are_refused(change, message):
    label()
    type_in(OUT, "answer", {0: "other"})
    with editing(OUT) as sheet:
        change(sheet)
    assert_refused(message)


def test_another_batchs_workbook_is_refused():
    label()
    label(output="other.xlsx")
    type_in("other.xlsx", "answer", {0: "other"})
    Path("other.xlsx").replace(OUT)
    assert_refused("from another batch")


def test_a_file_that_is_no_workbook_is_refused():
    label()
    Path(OUT).write_text("mine")
    assert_refused("is damaged")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.cell(1, 20, "notes"), "the column 'notes'"),
        (lambda sheet: sheet.append(["Total"]), "row 14 of 'Answers'"),
        (lambda sheet: sheet.parent.create_sheet("Mine").append([1]), "the sheet 'Mine'"),
        (lambda sheet: setattr(sheet["A3"], "comment", Comment("Ask Jo.", "me")), "the note on Answers!A3"),
        (lambda sheet: sheet.cell(5, 10, "Ask Jo."), "your change to Answers!J5"),
    ],
)
def test_other_work_is_never_overwritten_and_the_corrections_are_saved(change, message):
    label()
    type_in(OUT, "answer", {0: "other"})
    with editing(OUT) as sheet:
        change(sheet)
    assert_refused(f"would lose {message}", {"1": "other"})
    with pytest.raises(InputError, match="would lose"):
        label(LABELS | {"not asked": 1})
    Path(OUT).rename("mine.xlsx")
    Output(OUT).write()
    assert column_of(OUT, "answer")[0] == "other"


@pytest.mark.parametrize(
    ("column", "text", "message"),
    [
        ("answer", "biling", "B3: 'biling' is not one of the choices"),
        ("answer", None, "B3: The answer is empty"),
        ("answer", "=B2", "B3: The formula has no value"),
        ("reviewed", "maybe", "C3: Put TRUE or x there"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused_with_its_cell(column, text, message):
    label()
    type_in(OUT, "answer", {0: "other"})
    type_in(OUT, column, {1: text})
    assert_refused(f"Answers!{message}", {"1": "other"})


@pytest.mark.parametrize(
    ("text", "message"),
    [("a" * 40_000, "only the beginning"), ("_x0041_x0042_", "Merely")],
    ids=["long", "escapes"],
)
def test_a_text_that_a_cell_cannot_hold_is_not_corrected_there(text, message):
    run_batch({"a": text}, OUT)
    type_in(OUT, "answer", {0: "_x0041B"})
    assert_refused(message)


def test_an_edit_beside_a_changed_question_is_refused():
    label()
    type_in(OUT, "question", {0: "ticket 3"})
    type_in(OUT, "answer", {0: "other"})
    assert_refused("A2 was changed too")


def test_a_stale_cell_does_not_undo_a_newer_correction():
    label()
    type_in(OUT, "answer", {0: "billing"})
    assert Output(OUT).take_in_edits() == 1
    shutil.copy(OUT, "still open.xlsx")
    correct_in_the_page(0, "other")
    correct_in_the_page(1, "other")
    Output(OUT).write()
    type_in("still open.xlsx", "answer", {2: "billing"})
    Path("still open.xlsx").replace(OUT)
    Output(OUT).write()
    assert verdicts() == {"1": "other", "2": "other", "3": "billing"}


def test_a_cell_may_be_corrected_again_but_an_older_copy_takes_nothing_back():
    label()
    type_in(OUT, "answer", {0: "Billing"})
    Output(OUT).take_in_edits()
    shutil.copy(OUT, "older.xlsx")
    type_in(OUT, "answer", {0: "other"})
    Output(OUT).write()
    Path("older.xlsx").replace(OUT)
    assert_refused("may be an older copy", {"1": "other"})


def test_two_different_corrections_of_one_answer_are_not_decided_by_us():
    label()
    correct_in_the_page(0, "other")
    type_in(OUT, "answer", {0: "billing"})
    assert_refused("B2: The answer has changed since", {"1": "other"})


def test_a_failed_row_takes_an_answer_but_no_mark():
    label({"a": None, "b": None})
    type_in(OUT, "answer", {0: "other"})
    type_in(OUT, "reviewed", {1: True})
    assert_refused("C3: The row has no answer", {"1": "other"})


@pytest.mark.parametrize(("later", "message"), [("a", "answer has changed"), ("b", "another question")])
def test_an_old_copy_does_not_vouch_for_what_it_never_showed(later, message):
    label({"a": None})
    shutil.copy(OUT, "old.xlsx")
    label({later: "other"})
    type_in("old.xlsx", "reviewed", {0: True})
    Path("old.xlsx").replace(OUT)
    assert_refused(message)


def test_fields_are_read_by_their_types_and_merged_with_the_pages_corrections():
    extract()
    correct_in_the_page(0, json.dumps(INVOICE | {"items": [PEN]}))
    for column, value in {"zip": "00501", "due": datetime(2024, 5, 1), "paid": True}.items():
        type_in(OUT, column, {0: value})
    type_in(OUT, "answer", {1: '{"zip": "1"}'})
    Output(OUT).write()
    assert {id: json.loads(text) for id, text in verdicts().items()} == {
        "1": {"zip": "00501", "due": "2024-05-01", "paid": True, "items": [PEN]},
        "2": {"zip": "1"},
    }


def test_a_field_that_does_not_fit_the_schema_is_refused():
    extract()
    type_in(OUT, "paid", {0: "partly"})
    assert_refused("D2: The answer doesn't fit the schema")


def test_an_items_cells_correct_that_item_even_after_the_layout_has_changed():
    extract("items")
    shutil.copy(OUT, "items.xlsx")
    extract()
    type_in("items.xlsx", "items.price", {1: 19})
    type_in("items.xlsx", "zip", {1: "1"})
    type_in("items.xlsx", "items.name", {2: "cap"})
    Path("items.xlsx").replace(OUT)
    Output(OUT).write()
    assert [json.loads(text) for text in verdicts().values()] == [
        INVOICE | {"zip": "1", "items": [PEN, INK | {"price": 19}]},
        INVOICE | {"items": [{"name": "cap"}]},
    ]


def test_lines_of_one_row_may_not_disagree():
    extract("items")
    type_in(OUT, "zip", {0: "1", 1: "2"})
    assert_refused("B3: Answers!B2 gives the same field another value")


def test_an_edit_does_not_pass_to_the_item_that_took_its_place():
    extract("items")
    correct_in_the_page(0, in_the_page := json.dumps(INVOICE | {"items": [INK | {"price": PEN["price"]}]}))
    type_in(OUT, "items.price", {0: 3})
    assert_refused("The answer has changed", {"1": in_the_page})


def test_a_deleted_item_is_not_silently_put_back():
    extract("items")
    with editing(OUT) as sheet:
        sheet.delete_rows(3)
    assert_refused("the deletion of an item")


def through_pandas(changes, engine="xlsxwriter", **reading):
    frame = pd.read_excel(OUT, engine="openpyxl", **reading)
    for place, value in changes.items():
        frame.loc[place] = value
    frame.to_excel(OUT, index=False, engine=engine)


@pytest.mark.parametrize("engine", ["xlsxwriter", "openpyxl"])
def test_what_pandas_makes_of_cells_is_no_edit(engine):
    schema = {"properties": FIELDS | {"iban": {"type": "string"}, "formula": {"type": "string"}}}
    first = {
        "zip": "02134",
        "due": "2024-01-05",
        "paid": True,
        "iban": "1234567890123456789",
        "formula": "=A1",
    }
    results = {"1.50": result(first), "007": result(first), "NA": result({"zip": "00501"})}
    run_batch(results, OUT, schema=schema)
    through_pandas({(1, "zip"): 10001}, engine)
    Output(OUT).write()
    assert {id: json.loads(text) for id, text in verdicts().items()} == {"2": first | {"zip": "10001"}}
    assert column_of(OUT, "question") == list(results)


def test_values_that_were_only_spelt_anew_are_no_review():
    extract("items")
    through_pandas({}, dtype=str, keep_default_na=False)
    Output(OUT).write()
    type_in(OUT, "paid", {0: "false"})
    type_in(OUT, "items.price", {1: "10.0"})
    Output(OUT).write()
    assert verdicts() == {}


def test_an_edit_of_the_last_digit_is_no_rounding_by_pandas():
    run_batch({"a": result({"n": 999999999999998})}, OUT, schema={"properties": {"n": {"type": "integer"}}})
    through_pandas({(0, "n"): 999999999999999})
    Output(OUT).write()
    assert verdicts() == {"1": '{"n": 999999999999999}'}


def test_a_label_that_pandas_takes_for_a_missing_value_stays():
    run_batch({"a": "None", "b": "billing"}, OUT, choices=["None", "billing", "other"])
    through_pandas({(1, "answer"): "other"})
    Output(OUT).write()
    assert (verdicts(), column_of(OUT, "answer")) == ({"2": "other"}, ["None", "other"])


def test_a_field_that_pandas_may_have_emptied_is_refused_but_a_text_is_an_edit():
    run_batch({"a": result({"zip": "N/A"}), "b": result({"zip": "007"})}, OUT, schema=SCHEMA)
    through_pandas({(1, "zip"): "7"}, dtype=object)
    with pytest.raises(InputError, match=r"B2: .*keep_default_na=False"):
        Output(OUT).write()
    assert verdicts() == {"2": '{"zip": "7"}'}
