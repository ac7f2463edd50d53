import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.runs.batch import Batch
from ripieno.runs.runner import Runner
from ripieno.runs.tables.formats import read_table
from ripieno.runs.tables.writing import cell, shape_of, write_rows
from ripieno.state.errors import InputError, ServiceError

USAGE = {"calls": 2, "input_tokens": 10, "output_tokens": 5, "cost": None}
SOURCE, OUTPUT = Path("in.csv"), Path("out.csv")


async def run(source=SOURCE, output=OUTPUT, strategy="cot", check=None, totals=None, meanwhile=lambda: None):
    asked = []

    async def ask(question, **_):
        asked.append(question)
        meanwhile()
        if question == "fail":
            raise ServiceError("Down.")
        return {"answer": question.upper(), "status": "agreed", "stop": "done", "usage": USAGE, "steps": []}

    async def preflight(question, **_):
        pass

    await Batch(source, output, strategy, {}, check).run(
        Runner(2, totals or {}, ask=ask, preflight=preflight)
    )
    return asked


def written(separator=","):
    with OUTPUT.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter=separator))


async def test_the_output_keeps_columns_and_order_and_a_failure_stops_nothing():
    SOURCE.write_text('id;Question;Answer\n007;"é\nb";mine\n2;fail;\n3;é;-4\n3;é;=A1\n', encoding="utf-8")
    await run()
    assert written(";") == [
        [
            "id",
            "Question",
            "Answer",
            "ripieno_answer",
            "status",
            "confidence",
            "calls",
            "tokens",
            "cost",
            "doubts",
            "remarks",
            "error",
        ],
        ["007", "é\nb", "mine", "É\nB", "agreed", "", "2", "15", "", "", "", ""],
        ["2", "fail", "", "", "failed", "", "", "", "", "", "", "Down."],
        ["3", "é", "-4", "É", "agreed", "", "2", "15", "", "", "", ""],
        ["3", "é", "=A1", "É", "agreed", "", "0", "0", "0.0", "", "", ""],
    ]


async def test_only_answers_are_guarded_and_the_byte_order_mark_stays():
    SOURCE.write_text("question;tel\n@bob;+49 30 1234\n", encoding="utf-8-sig")
    await run()
    assert [row[:3] for row in written(";")] == [
        ["\ufeffquestion", "tel", "answer"],
        ["@bob", "+49 30 1234", "'@BOB"],
    ]


async def test_json_numbers_stay_as_written():
    Path("in.jsonl").write_text('{"question": "a", "v": 1e400}\n')
    await run(Path("in.jsonl"), Path("out.jsonl"))
    assert Path("out.jsonl").read_text().startswith('{"question": "a", "v": 1e400, "answer": "A", ')


async def test_json_lines_keep_their_values():
    row = {"question": "=a", "tags": [1, None, "\ud83d"], "status": 3}
    Path("in.jsonl").write_text(json.dumps(row))
    await run(Path("in.jsonl"), Path("out.jsonl"))
    added = {"answer": "=A", "ripieno_status": "agreed", "calls": 2, "tokens": 15, "cost": None}
    added |= {"confidence": None, "doubts": [], "remarks": []}
    assert json.loads(Path("out.jsonl").read_text()) == row | added


async def test_a_failed_row_can_be_mended_and_rows_added():
    SOURCE.write_text("question\na\nfail\n")
    await run()
    SOURCE.write_text("question\na\nb\nc\n")
    assert sorted(await run()) == ["b", "c"]
    assert [row[1] for row in written()] == ["answer", "A", "B", "C"]


async def test_rows_beyond_a_total_are_pending():
    SOURCE.write_text("question\na\nb\nc\n")
    await run(totals={"calls": 4})
    assert [row[2] for row in written()] == ["status", "agreed", "agreed", "pending"]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("question\na\n", {"output": SOURCE}, "is the input"),
        ("question\na\n", {"output": Path("out.xls")}, r"End it with \.csv"),
        ("text\na\n", {}, "needs a column named question"),
        ("question,id\na,1\n ,2\n", {}, r"in\.csv, line 3: there is no question"),
        ('{"question": "a"}\n{"question": "\\ud83d"}', {}, "line 2: .* half a character"),
        ("question\n", {}, "no questions"),
        ("question,image\na,missing.jpg\n", {}, "line 2: There is no file"),
        ('{"question": "a", "image": "a\\u0000b"}', {}, "line 1: .* can't be a path"),
        ("question\na\n", {"source": Path("x" * 300)}, "Can't read"),
        ("question\na\n", {"output": Path("x" * 300 + ".csv")}, "Can't write"),
    ],
)
async def test_bad_input_is_refused_before_any_call(content, arguments, message):
    SOURCE.write_text(content)
    with pytest.raises(InputError, match=message):
        await run(**arguments, meanwhile=lambda: pytest.fail("A question was asked."))
    assert SOURCE.read_text() == content
    assert not OUTPUT.exists()


async def test_a_file_that_holds_other_work_or_a_users_edits_is_never_replaced():
    SOURCE.write_text("question\na\n")
    OUTPUT.write_text("mine")
    with pytest.raises(InputError, match="holds other work"):
        await run()
    OUTPUT.unlink()
    await run()
    SOURCE.write_text("question\na\nb\n")
    with pytest.raises(InputError, match="has changed"):
        await run(meanwhile=lambda: OUTPUT.write_text("reviewed"))
    assert OUTPUT.read_text() == "reviewed"
    OUTPUT.unlink()
    assert await run() == []
    assert len(written()) == 3


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("question\nb\na\n", {}, "line 2: .* data has changed"),
        ("question\na\n", {}, "fewer rows"),
        ("question\na\nb\n", {"strategy": "meta"}, "strategy was"),
        ("question\na\nb\n", {"check": "def check(answer): return True"}, "check was"),
    ],
)
async def test_another_batch_may_not_take_over_an_output(content, arguments, message):
    SOURCE.write_text("question\na\nb\n")
    await run()
    before = written()
    SOURCE.write_text(content)
    with pytest.raises(InputError, match=message):
        await run(**arguments)
    assert written() == before


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\r1", "-1e5*A1", "\uff1d1", "-x", "-1 A1"]
)
def test_a_formula_stays_text(text):
    assert cell(text) == f"'{text}"


def test_a_formula_from_json_lines_stays_text_in_a_spreadsheet(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"question": "=A1"}')
    table = read_table(tmp_path / "in.jsonl")
    write_rows(tmp_path / "out.csv", ".csv", shape_of(table), [], [(row, {}) for row in table.rows()])
    assert (tmp_path / "out.csv").read_text().split() == ["question", "'=A1"]


@given(st.integers() | st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_stays_a_number(number):
    assert cell(number) == cell(str(number)) == str(number)


@pytest.mark.parametrize("text", ["-1/2", "-€5", "-5 °C", "-"])
def test_a_signed_quantity_needs_no_guard(text):
    assert cell(text) == text
