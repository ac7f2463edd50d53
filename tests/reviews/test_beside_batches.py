"""A review of a real batch, which runs again, gains files or takes rows back meanwhile."""

import csv
import re
import shutil
from pathlib import Path

import pytest

import ripieno
from ripieno.reviews.index import ChangedError
from ripieno.runs.folder import merge_settings
from ripieno.runs.log import SAMPLES
from support.batch_folders import make_batch
from support.command_line import cli
from support.scripted import final

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def model(openai):
    """It answers with the row's number."""
    openai.reply = lambda body: final(re.findall(r"Row (\d+)", str(body["messages"]))[-1])
    return openai


def batch(*flags, source="in.csv"):
    return cli("batch", source, "--out", "out.csv", "-s", "cot", "-j", "1", *flags)


def ask_about(*numbers):
    Path("in.csv").write_text("question\n" + "".join(f"Row {number}\n" for number in numbers))


def check(verdict):
    Path("check.py").write_text(f"def check(answer):\n    n = int(answer)\n    return {verdict}\n")
    return "--check", "check.py"


def written(*columns, name="out.csv"):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def test_a_correction_made_while_the_batch_runs_reaches_its_output_and_outlives_a_rerun(model):
    answer, seen = model.reply, []

    def reply(body):
        if "Row 2" in str(body["messages"]):
            seen.append(review := ripieno.review("out.csv"))
            review.record(0, "nought")
            seen.append(review.accuracy()["words"])
        return answer(body)

    model.reply = reply
    ask_about(0, 1, 2)
    batch()
    review, words = seen
    assert "leaves out 1 row that the batch has not answered" in words
    assert review.progress() == {"rows": 3, "answered": 3, "reviewed": 1, "corrected": 1}
    ask_about(0, 1, 2, 3)
    assert batch().exit_code == 0
    assert written("answer", "model_answer") == [("nought", "0"), ("1", "1"), ("2", "2"), ("3", "3")]
    assert sorted(row["row"] for row in review.next(9)) == [1, 2, 3]


def test_a_verdict_outlives_a_mended_check_but_does_not_pass_to_another_question(model):
    ask_about(0, 1, 2, 3)
    batch(*check("n in (0, 3) or answer.is_digit()"))
    review = ripieno.review("out.csv")
    assert sorted(row["row"] for row in review.next(2)) == [1, 2]
    review.record(1, "1")
    review.record(2, "two")
    batch(*check("True"), "--total-calls", "1")
    ask_about(0, 1, 7, 3)
    assert batch(*check("True")).exit_code == 0
    rows = [review.row(number) for number in range(4)]
    assert [(row["answer"], row["reviewed"]) for row in rows] == [
        ("0", False),
        ("1", True),
        ("7", False),
        ("3", False),
    ]
    assert review.progress()["corrected"] == 0
    assert written("answer") == [("0",), ("1",), ("7",), ("3",)]


def test_a_verdict_stays_with_its_file_when_the_folder_gains_one(model):
    Path("files").mkdir()
    for name, number in (("b", 1), ("c", 2)):
        Path(f"files/{name}.txt").write_text(f"Row {number}")
    batch("--template", "Which row?", source="files")
    review = ripieno.review("out.csv")
    review.record(0, "one")
    last = review.row(1)
    Path("files/a.txt").write_text("Row 0")
    batch("--template", "Which row?", source="files")
    with pytest.raises(ChangedError, match=r"was c\.txt .* now b\.txt"):
        review.record(last["row"], "two")
    assert review.record(last, "two")["row"] == 2
    assert Path(last["file"]).read_text() == "Row 2"
    review.write()
    assert written("file", "answer") == [("a.txt", "0"), ("b.txt", "one"), ("c.txt", "two")]


def test_failed_and_skipped_rows_are_outside_the_accuracy_but_can_be_answered_by_hand(model):
    Path("in.csv").write_text("id,text\n1,Row 0\n2,\n3,Row 2\n")
    batch("--template", "{text}", "--total-calls", "1")
    with ripieno.review("out.csv") as review:
        (only,) = review.sample(9)
        review.accept(only)
        assert [review.row(number)["status"] for number in (1, 2)] == ["skipped", "pending"]
        review.record(2, "two")
        found = review.accuracy()
    assert found["low"] == 1 and "100% of the answered part of this table" in found["words"]
    assert (
        "1 row that the batch has not answered (failed or pending) and 1 row with nothing" in found["words"]
    )
    assert written("answer") == [("0",), ("",), ("two",)]


def test_an_answer_given_by_hand_fixes_the_choices_even_if_the_model_has_given_none():
    make_batch(Path("out.csv"), [{"text": "Row 0", "answer": "a"}], choices=["a", "b"])
    folder = Path("out.csv.ripieno")
    (folder / SAMPLES).unlink()
    assert merge_settings(folder, {"choices": ["c", "d"]}) == {"choices": ["c", "d"]}
    ripieno.review("out.csv").record(0, "b")
    assert merge_settings(folder, {"choices": ["a", "b"], "model": "another"})["model"] == "another"
    with pytest.raises(ripieno.InputError, match="a person gave under another choices"):
        merge_settings(folder, {"choices": ["c", "d"]})


def test_a_batch_of_an_older_version_can_be_reviewed():
    shutil.copytree(STORED / "version-3", ".", dirs_exist_ok=True)
    with ripieno.review("fields.csv") as review:
        (row,) = review.next()
        assert [field["rivals"] for field in row["fields"]] == [[], [21]]
        review.record(row, {"number": "2", "total": 21})
    assert written("total", name="fields.csv")[:2] == [("30",), ("21",)]


def test_a_stored_review_opens_whole_and_its_batch_runs_again_with_no_call(model):
    shutil.copytree(STORED / "review-1", ".", dirs_exist_ok=True)
    review = ripieno.review("fields.csv")
    assert review.progress() == {"rows": 6, "answered": 6, "reviewed": 2, "corrected": 1}
    assert review.accuracy()["audited"] == 1
    assert [row["row"] for row in review.sample()] == [1]
    Path("fields.csv").unlink()
    cli("batch", "invoices.csv", "--out", "fields.csv", "--schema", "invoice.json", "-s", "standard")
    rows = written("total", "reviewed", name="fields.csv")
    assert (rows[0], rows[4], model.requests) == (("12345678901234567890.12", "true"), ("50", "true"), [])
    assert not review.undo(0)["reviewed"]
