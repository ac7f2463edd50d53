import csv
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import ripieno
from ripieno import InputError
from ripieno.reviews.index import ChangedError
from ripieno.runs.output.output import Output
from support.batch_folders import make_batch

OUT = Path("out.csv")
LABELS = ["billing", "bug", "other"]
SCHEMA = {
    "type": "object",
    "properties": {"number": {"type": "string"}, "total": {"type": "number"}},
    "required": ["number", "total"],
}


def tickets(count=5, **own):
    rows = [{"text": f"Ticket {n}", "answer": "bug", "confidence": 0.9} for n in range(count)]
    for number, changes in own.items():
        rows[int(number.removeprefix("row_"))] |= changes
    return make_batch(OUT, rows, choices=LABELS)


def invoices(count):
    answers = (json.dumps({"number": str(n), "total": n}) for n in range(count))
    return make_batch(OUT, [{"text": "Invoice", "answer": one} for one in answers], schema=SCHEMA)


def column(name):
    with OUT.open(newline="", encoding="utf-8-sig") as file:
        return [row[name] for row in csv.DictReader(file)]


def numbers(rows):
    return [row["row"] for row in rows]


def test_the_doubtful_rows_come_first_with_all_that_a_reader_needs():
    review = ripieno.review(
        tickets(row_3={"confidence": 0.2, "rivals": ["billing"]}, row_1={"confidence": 0.5})
    )
    first, second = review.next(2)
    assert numbers([first, second]) == [3, 1]
    assert json.loads(json.dumps(first)) == first
    wanted = {"input": {"text": "Ticket 3"}, "answer": "bug", "rivals": ["billing"], "reviewed": False}
    assert {key: first[key] for key in wanted} == wanted
    assert len(review.next(99)) == 5
    assert review.next(0) == []


def test_a_correction_is_kept_with_what_the_model_said_and_can_be_undone():
    review = ripieno.review(tickets())
    before = review.row(2)
    review.record(np.int64(2), "Billing")
    review.record(review.row(0), "bug")
    again = ripieno.review(str(OUT))
    assert [again.row(2)[key] for key in ("answer", "model_answer", "corrected")] == ["billing", "bug", True]
    assert again.progress() == {"rows": 5, "answered": 5, "reviewed": 2, "corrected": 1}
    assert sorted(numbers(again.next(9))) == [1, 3, 4]
    assert again.accept(2)["answer"] == "billing"
    assert again.undo(2) == before
    assert review.progress()["corrected"] == 0
    assert sorted(numbers(review.next(9))) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda review: review.record(0, "spam"), "not one of the choices"),
        (lambda review: review.record(5, "bug"), "from 0 to 4"),
        (lambda review: review.record(-1, "bug"), "whole number"),
        (lambda review: review.record("1", "bug"), "whole number"),
        (lambda review: review.record(True, "bug"), "whole number"),
        (lambda review: review.record({"id": "2", "text": "My own ticket"}, "bug"), "not a row"),
        (lambda review: review.record(review.row(1) | {"question": "Another batch's"}, "bug"), "not a row"),
        (lambda review: review.accept(4), "no answer to accept"),
        (lambda review: review.undo(0), "no verdict"),
        (lambda review: review.sample(1.5), "whole number"),
        (lambda review: review.accuracy("total"), "It has no fields"),
        (lambda review: ripieno.review([{"answer": "bug"}]), "needs the path"),
        (lambda review: ripieno.review("other.csv"), "not the output of a batch"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, reason):
    review = ripieno.review(tickets(row_4={"answer": None}))
    with pytest.raises(InputError, match=reason):
        call(review)
    assert review.progress()["reviewed"] == 0


def test_a_second_tab_cannot_overwrite_a_verdict_that_it_has_not_seen():
    first, second = ripieno.review(tickets()), ripieno.review(OUT)
    seen = second.row(0)["revision"]
    first.record(0, "billing", seen)
    for change in (second.accept, second.undo, lambda row, revision: second.record(row, "other", revision)):
        with pytest.raises(ChangedError):
            change(0, seen)
    assert second.row(0)["answer"] == "billing"


def test_threads_share_a_review():
    review = ripieno.review(tickets(24))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: (review.sample(), review.accept(row)), range(24)))
    assert ripieno.review(OUT).progress()["reviewed"] == 24


def test_a_draw_comes_again_until_it_is_read_whatever_the_seed():
    drawn = numbers(ripieno.review(tickets(200), seed=1).sample(3))
    again = ripieno.review(OUT, seed=2)
    assert numbers(again.sample(3)) == drawn != [0, 1, 2]
    again.accept(drawn[1])
    assert numbers(again.sample(2)) == [drawn[0], drawn[2]]


def test_without_an_audit_nothing_is_known_but_the_rows_that_were_read():
    review = ripieno.review(tickets(100))
    for row in review.next(20):
        review.accept(row)
    found = review.accuracy()
    assert (found["low"], found["high"], found["audited"]) == (0.2, 1, 0)
    assert found["words"] == "It takes rows drawn at random to say how much of this table is right."


def test_passing_over_the_wrong_draws_does_not_flatter_the_table():
    review = ripieno.review(tickets(300), seed=3)
    for row in review.sample(100):
        if row["row"] % 3:
            review.accept(row)
    assert review.accuracy()["low"] < 2 / 3


def test_a_reader_who_only_corrects_is_told_to_accept_the_right_draws():
    review = ripieno.review(tickets(300), seed=3)
    drawn = review.sample(100)
    for row in drawn[9::10]:
        review.record(row, "other")
    found = review.accuracy()
    assert found["words"].endswith("widened by 90 rows in the random sample with no verdict yet.")
    assert found["advice"] == "Go on with the random rows, and accept those that are right."
    for row in drawn:
        review.accept(row)
    review.sample(5)
    assert review.accuracy()["words"].endswith("of this table is right.")


def test_the_accuracy_is_for_the_rows_as_they_now_stand_and_for_each_field():
    review = ripieno.review(invoices(400), seed=1)
    for row in review.sample(100):
        review.record(row, row["data"] | {"total": -1} if row["row"] % 4 == 0 else row["data"])
    truth = 1 - (100 - review.progress()["corrected"]) / 400
    whole, number, total = (review.accuracy(field) for field in (None, *review.fields))
    assert 0.6 < whole["low"] < truth < whole["high"] < number["low"] < number["high"] == 1
    assert (total["low"], total["audited"]) == (whole["low"], 100)
    assert "of the field total is right" in total["words"]


def test_rows_without_an_answer_count_as_wrong_until_they_get_one():
    review = ripieno.review(tickets(4, row_1={"answer": None, "confidence": None}))
    assert numbers(review.next()) == [1]
    for row in review.sample(9):
        review.accept(row)
    found = review.accuracy()
    assert found["low"] == found["high"] == 0.75
    assert "1 row has no answer, and counts as wrong" in found["words"]
    review.record(1, "other")
    assert review.accuracy()["low"] == 1


def test_long_digits_reach_the_output_when_the_with_block_ends(monkeypatch, tmp_path):
    with ripieno.review(invoices(2)) as review:
        review.record(1, {"number": "1", "total": Decimal("12345678901234567890.12")})
        assert not OUT.exists()
        monkeypatch.chdir("/")
    monkeypatch.chdir(tmp_path)
    assert column("total") == ["0", "12345678901234567890.12"]


def test_an_edited_output_is_left_alone_and_no_correction_is_lost():
    Output(tickets(2)).write()
    OUT.write_text("mine")
    with (
        pytest.raises(InputError, match=r"corrections are saved.*has changed"),
        ripieno.review(OUT) as review,
    ):
        review.record(0, "other")
    assert OUT.read_text() == "mine"
    OUT.rename("mine.csv")
    with ripieno.review(OUT):
        pass
    assert column("answer") == ["other", "bug"]


def typed_into_a_workbook():
    output = make_batch(Path("out.xlsx"), [{"text": "Ticket", "answer": "bug"}] * 3, choices=LABELS)
    Output(output).write()
    book = openpyxl.load_workbook(output)
    answer_cells(book)[1].value = "Billing"
    book.save(output)
    return output


def answer_cells(book):
    return next(cells[1:] for cells in book.active.columns if cells[0].value == "answer")


def test_a_workbooks_corrections_are_taken_in_when_the_review_opens():
    review = ripieno.review(typed_into_a_workbook())
    assert [review.row(row)["answer"] for row in range(3)] == ["bug", "billing", "bug"]
    review.undo(1)
    assert ripieno.review("out.xlsx").progress()["reviewed"] == 0


def run_python(code, output=OUT):
    program = f"import os, sys, ripieno; review = ripieno.review('{output}'); {code}"
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


@pytest.mark.slow
def test_the_end_of_the_process_writes_the_output_and_no_slow_library_was_loaded():
    tickets(2)
    done = run_python("review.next(); review.accuracy(); review.record(1, 'other'); print(*sys.modules)")
    assert column("answer") == ["bug", "other"]
    loaded = {name.split(".")[0] for name in done.stdout.split()}
    assert "ripieno" in loaded
    assert not loaded & {"langgraph", "langchain_core", "openai", "sklearn", "pandas"}


@pytest.mark.slow
def test_a_kill_loses_no_correction_and_the_next_review_writes_it():
    Output(tickets(2)).write()
    assert run_python("review.record(1, 'other'); os.kill(os.getpid(), 9)").returncode == -9
    with ripieno.review(OUT):
        assert column("answer") == ["bug", "bug"]
    assert column("answer") == ["bug", "other"]


@pytest.mark.slow
def test_the_same_verdicts_give_the_same_order_in_any_process():
    tickets(60)
    reader = "[review.record(row, ['bug', 'other'][row % 2]) for row in range(0, 30, 3)]"
    orders = {
        run_python(f"{reader}; print([row['row'] for row in review.next(50)])").stdout for _ in range(2)
    }
    assert orders == {f"{numbers(ripieno.review(OUT).next(50))}\n"}


@pytest.mark.slow
def test_processes_that_review_at_once_lose_nothing():
    tickets(90)
    with ThreadPoolExecutor(3) as pool:
        codes = (f"[review.record(row, 'other') for row in range({first}, 90, 3)]" for first in range(3))
        assert [done.stderr for done in pool.map(run_python, codes)] == [""] * 3
    assert column("answer") == ["other"] * 90


@pytest.mark.slow
def test_the_end_of_the_process_writes_a_workbook_too():
    done = run_python("review.record(2, 'other')", typed_into_a_workbook())
    assert "as you saved it is kept" in done.stderr
    assert [cell.value for cell in answer_cells(openpyxl.load_workbook("out.xlsx"))] == [
        "bug",
        "billing",
        "other",
    ]
