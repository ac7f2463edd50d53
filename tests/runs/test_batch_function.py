"""`ripieno.batch`."""

import asyncio
import csv
import os
import re
import signal
from copy import deepcopy
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pydantic import BaseModel

import ripieno
from ripieno.runs.tables.memory import plain
from support.command_line import cli, stored_files
from support.openai_mock import error
from support.scripted import final, scripted

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

QUIET = {"strategy": "standard", "progress": False}


def echo():
    """Answers with what its prompt has between angle quotes."""
    return scripted(lambda prompt: final(re.findall(r"«(.*?)»", prompt.text)[-1].upper()))


def upper(body):
    said = re.search(r"«(.*?)»", body["messages"][-1]["content"])[1]
    return error(400) if said == "fail" else final(said.upper())


def test_dictionaries_come_back_as_copies_with_the_added_columns():
    rows = [{"id": 1, "text": "a", "status": {"k": [1]}}, {"id": 2, "text": None}, {"Id": 3, "text": "c"}]
    before = deepcopy(rows)
    result = ripieno.batch(iter(rows), template="«{text}»", model=echo(), **QUIET)
    assert [(row["answer"], row["ripieno_status"], row["calls"]) for row in result] == [
        ("A", "answered", 1),
        (None, "skipped", None),
        ("C", "answered", 1),
    ]
    assert rows == before
    assert all(row.items() >= own.items() for row, own in zip(result, rows, strict=True))
    assert (stored_files(), list(Path().glob("*.*"))) == ([], [])


def test_a_text_is_the_question_or_fills_the_template():
    asked = ripieno.batch(["«a»", ""], model=echo(), **QUIET)
    assert [(row["question"], row["answer"]) for row in asked] == [("«a»", "A"), ("", None)]
    (filled,) = ripieno.batch(("b",), template="«{word}»", model=echo(), **QUIET)
    assert (filled["word"], filled["answer"]) == ("b", "B")
    series = ripieno.batch(pd.Series(["«c»", np.nan], index=[7, 5]), model=echo(), **QUIET)
    assert series["status"].to_dict() == {7: "answered", 5: "skipped"}


def test_a_frame_keeps_its_index_its_dtypes_and_its_odd_columns():
    frame = pd.DataFrame(
        {
            0: [7, np.nan, 9],
            "day": pd.to_datetime(["2024-03-01", None, "2024-03-02 10:30"], format="ISO8601"),
            "kind": pd.Categorical(["x", None, "y"]),
            "same": np.array([1, 2, 3], dtype="int8"),
            "other": [Decimal(1), None, object()],
        }
    ).rename(columns={"other": "same"})
    frame.index = pd.Index(["b", "a", "b"], name="key")
    before = frame.copy()
    result = ripieno.batch(frame, template="«{0}|{day}|{kind}»", model=echo(), out="out.csv", **QUIET)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(result.iloc[:, :5], before)
    assert result["answer"].fillna("").tolist() == ["7|2024-03-01|X", "", "9|2024-03-02 10:30:00|Y"]
    assert result.dtypes[["answer", "calls", "cost"]].astype(str).tolist() == ["str", "Int64", "float64"]
    with Path("out.csv").open(newline="") as file:
        assert next(csv.reader(file))[:6] == ["0", "day", "kind", "same", "same (2)", "answer"]
    with pytest.raises(ripieno.InputError, match="more than one column named 'same'"):
        ripieno.batch(frame, template="{same}", model=echo(), **QUIET)


def test_a_frames_dates_are_dates_in_a_workbook():
    days = pd.to_datetime(["2024-03-01", "2024-03-02 10:30", None], format="ISO8601")
    ripieno.batch(pd.DataFrame({"day": days, "question": "«a»"}), model=echo(), out="out.xlsx", **QUIET)
    written = [row[0] for row in load_workbook("out.xlsx").active.values]
    assert written == ["day", datetime(2024, 3, 1), datetime(2024, 3, 2, 10, 30), None]


def test_columns_of_two_levels_are_named_with_a_dot():
    frame = pd.DataFrame({("mail", "body"): ["a"], ("mail", "size"): [1]})
    result = ripieno.batch(frame, template="«{mail.body}»", model=echo(), **QUIET)
    assert (result["answer"].tolist(), result["mail", "size"].tolist()) == (["A"], [1])


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (np.float32(0.1), 0.1),
        (np.bool_(True), True),
        (np.datetime64("NaT", "s"), None),
        (np.datetime64("2024-03-01T00:00:00.000000000"), "2024-03-01"),
        (pd.NA, None),
        (float("inf"), "inf"),
        (Decimal("1.10"), "1.10"),
        ({1: np.array([1.5, np.nan])}, {"1": [1.5, None]}),
        ({"b", "a"}, ["a", "b"]),
    ],
)
def test_a_cell_is_written_as_a_person_would(value, written):
    assert plain(value) == written


def test_the_examples_may_be_none_yet_and_paths_may_start_at_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path(tmp_path, "in.csv").write_text("question\n«a»\n", encoding="utf-8")
    ripieno.batch("~/in.csv", examples=[], out="~/out.csv", model=echo(), **QUIET)
    assert ripieno.review("~/out.csv").row(0)["answer"] == "A"


def test_no_rows_give_no_rows_and_need_no_model():
    assert ripieno.batch([], template="{text}") == []
    empty = ripieno.batch(pd.DataFrame({"text": pd.Series([], dtype="str")}), template="{text}")
    assert (len(empty), list(empty.columns[:3])) == (0, ["text", "answer", "status"])


class Item(BaseModel):
    name: str
    count: int


class Order(BaseModel):
    day: date
    paid: bool
    total: float | None
    items: list[Item]


ORDER = '{"day": "2024-03-01", "paid": true, "total": 2.50, "items": [%s]}'
ITEMS = '{"name": "nut", "count": 2}, {"name": "bolt", "count": 3}'


def test_a_classs_fields_are_typed_columns_and_items_may_be_rows():
    model = scripted(lambda prompt: ORDER % (ITEMS if "first" in prompt.text else ""))
    (row,) = ripieno.batch(["first"], schema=Order, model=model, **QUIET)
    assert (row["day"], row["paid"], repr(row["total"])) == (date(2024, 3, 1), True, "2.5")
    assert row["items"][1] == {"name": "bolt", "count": 3}
    frame = pd.DataFrame({"question": ["first", None, "second"]}, index=[10, 20, 30])
    lines = ripieno.batch(frame, schema=Order, rows_from="items", model=model, **QUIET)
    assert lines["items.count"].fillna(0).to_list() == [2, 3, 0, 0]
    assert lines.index.to_list() == [10, 10, 20, 30]
    kinds = lines.dtypes[["day", "paid", "total", "items.count"]].astype(str).tolist()
    assert kinds == ["datetime64[s]", "boolean", "float64", "Int64"]


def test_with_an_output_nothing_is_paid_twice_and_the_command_sees_the_same_batch(openai):
    openai.reply, rows = upper, [{"question": f"«{word}»"} for word in "abc"]
    first = ripieno.batch(rows, out="out.csv", limit=2, **QUIET)
    assert [row["status"] for row in first] == ["answered", "answered", "pending"]
    assert [row["answer"] for row in ripieno.batch(rows, out="out.csv", **QUIET)] == ["A", "B", "C"]
    pd.DataFrame(rows).to_csv("in.csv", index=False)
    assert cli("batch", "in.csv", "--out", "out.csv", "-s", "standard").exit_code == 0
    assert [row["answer"] for row in ripieno.batch("in.csv", out="out.csv", **QUIET)] == ["A", "B", "C"]
    assert (len(openai.requests), ripieno.review("out.csv").row(2)["answer"]) == (3, "C")
    with pytest.raises(ripieno.InputError, match=r"rows\[0\]: this is not the problem.*another `out`"):
        ripieno.batch(rows[::-1], out="out.csv", **QUIET)


def test_a_function_may_be_the_check_and_a_later_call_may_differ_in_its_limit():
    options = {"model": (model := echo()), "out": "out.jsonl", **QUIET}
    ripieno.batch(["«a»", "«b»"], check=lambda answer: answer.isupper(), limit=1, **options)
    result = ripieno.batch(["«a»", "«b»"], check=lambda answer: answer.isupper(), **options)
    assert ([row["status"] for row in result], len(model.prompts)) == (["verified"] * 2, 2)
    with pytest.raises(ripieno.InputError, match="other settings: check"):
        ripieno.batch(["«a»", "«b»"], check=lambda answer: answer.islower(), **options)


def test_with_no_output_answers_are_kept_and_announced_only_until_all_are_there(openai):
    openai.reply = upper
    rows = [{"question": "«a»", "secret": "s3cret"}, {"question": "«fail»", "secret": ""}]
    with pytest.warns(UserWarning, match=r"1 failed.*rows\[1\].*kept in .*home.batches") as warned:
        result = ripieno.batch(rows, **QUIET)
    assert [row["status"] for row in result] == ["answered", "failed"]
    assert warned[0].filename == __file__
    assert stored_files()
    assert not any(b"s3cret" in path.read_bytes() or path.stat().st_mode & 0o077 for path in stored_files())
    openai.reply = final("Mended")
    assert [row["answer"] for row in ripieno.batch(rows, **QUIET)] == ["A", "Mended"]
    assert (len(openai.requests), stored_files()) == (3, [])


def test_after_ctrl_c_the_same_call_goes_on_at_once():
    async def reply(prompt):
        if len(model.prompts) == 2:
            os.kill(os.getpid(), signal.SIGINT)
            await asyncio.sleep(60)
        return final("x")

    model = scripted(reply)
    with pytest.raises(KeyboardInterrupt), pytest.warns(UserWarning, match="kept in"):
        ripieno.batch(["a", "b", "c"], model=model, jobs=1, **QUIET)
    result = ripieno.batch(["a", "b", "c"], model=model, jobs=1, **QUIET)
    assert ([row["answer"] for row in result], len(model.prompts)) == (["x"] * 3, 4)


async def test_it_runs_inside_a_running_loop_and_shows_its_progress(capsys):
    assert ripieno.batch(["«a»"], model=echo(), strategy="standard")[0]["answer"] == "A"
    shown = capsys.readouterr()
    assert (shown.out, "1/1" in shown.err, "15 tokens spent" in shown.err) == ("", True, True)


def test_a_path_object_may_lead_anywhere_but_a_cells_text_may_not(tmp_path, monkeypatch):
    (note := tmp_path / "note.txt").write_text("«far»")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    assert ripieno.batch([note], template="Read it.", model=echo(), **QUIET)[0]["answer"] == "FAR"
    with pytest.raises(ripieno.InputError, match="within that folder"):
        ripieno.batch([str(note)], template="Read it.", model=echo(), **QUIET)


def test_examples_may_be_rows_too():
    model, examples = scripted(final("spam")), pd.DataFrame({"text": ["Win a yacht"], "label": ["spam"]})
    ripieno.batch(
        ["Win"], template="{text}", choices=["spam", "ham"], examples=examples, model=model, **QUIET
    )
    assert "Win a yacht" in model.prompts[0].text


@pytest.mark.parametrize(
    ("rows", "keywords", "message"),
    [
        ({"question": ["a"]}, {}, "rows is a dict"),
        ([["a"]], {}, r"rows\[0\] is a list"),
        ([{"text": "a"}], {}, "needs a column named question.*with `template`"),
        (["a"], {"jobs": 0}, "jobs must be a whole number above 0"),
        (["a"], {"limit": 1.5}, "limit must be a whole number"),
        (["a"], {"total_cost": float("nan")}, "total_cost must be a number"),
        (["a"], {"choices": "ab"}, "choices must be a list"),
        (["a"], {"tempreature": 1}, "no setting 'tempreature'"),
        (["a"], {"strategy": "none"}, "none"),
        (["a"], {"out": "out.txt"}, "what format"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(rows, keywords, message):
    with pytest.raises(ripieno.InputError, match=message):
        ripieno.batch(rows, model=echo(), **QUIET | keywords)
    assert stored_files() == []
