"""Batches with a template, a schema, a workbook or files."""

import csv
import json
import re
import tracemalloc
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from openpyxl import Workbook

from ripieno.cli.main import ripieno
from ripieno.runs.batch import Batch
from ripieno.runs.runner import Runner
from ripieno.runs.tables.source import TableOptions
from ripieno.state.result import no_usage
from support.scripted import final

ADDRESS = {"type": "object", "properties": {"city": {"type": "string"}}}
SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}, "to": ADDRESS, "=tags": {}}}
DATA = {"total": 12.5, "to": {"city": "=A1"}, "=tags": ["é", 1]}
READ = ("--template", "Read this invoice.")


def batch(*flags, source="in.csv", out="out.csv"):
    arguments = ["batch", source, "--out", out, "-s", "standard", *flags]
    return CliRunner().invoke(ripieno, arguments, catch_exceptions=False)


def written(*columns):
    with Path("out.csv").open(newline="", encoding="utf-8-sig") as file:
        return [[row[column] for column in columns] for row in csv.DictReader(file)]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def model(openai):
    """It answers with the total that it was shown."""
    write({"schema.json": json.dumps(SCHEMA), "in.csv": "Id,Note\n1,Total 5\n"})
    openai.reply = lambda body: final(re.search(r"Total (\d+)", str(body["messages"]) + "Total 0")[1])
    return openai


def test_fields_become_columns_and_neither_run_nor_overwrite(model):
    write({"in.csv": "Total,Note\nmine,{id}\n"})
    model.reply = json.dumps(DATA)
    flags = ("--template", "Read: {note}", "--schema", "schema.json", "--system", "Be exact.")
    assert "the new one is ripieno_total" in batch(*flags).stderr
    assert "Read: {id}" in str(model.requests) and "Be exact." in str(model.requests)
    header, row = csv.reader(Path("out.csv").read_text(encoding="utf-8").splitlines())
    assert header[:8] == [
        "Total",
        "Note",
        "ripieno_total",
        "to.city",
        "'=tags",
        "disputed_fields",
        "answer",
        "status",
    ]
    assert row[:6] == ["mine", "{id}", "12.5", "'=A1", '["é", 1]', ""]
    batch(*flags, out="out.jsonl")
    typed = {
        "Total": "mine",
        "ripieno_total": 12.5,
        "to.city": "=A1",
        "=tags": ["é", 1],
        "disputed_fields": [],
    }
    assert json.loads(Path("out.jsonl").read_bytes()).items() >= typed.items()


def test_the_fields_on_which_attempts_differed_are_named(model):
    turns = count()
    model.reply = lambda _: json.dumps(DATA if next(turns) else DATA | {"total": 1, "to": {"city": "Rome"}})
    batch("--template", "{note}", "--schema", "schema.json", "-s", "self-consistency", "--samples", "3")
    assert written("total", "disputed_fields", "status") == [["12.5", "total, to.city", "disputed"]]


def test_a_row_with_nothing_to_ask_costs_nothing(model):
    write({"in.csv": "id,note,image\n1,,\n2,Total 7,https://shop.invalid/a.png\n"})
    done = batch("--template", "Sum: {note}", "--choice", "7", "--choice", "8")
    assert (done.exit_code, done.stdout.split()) == (0, ["answered", "1", "skipped", "1"])
    assert (written("answer", "status"), len(model.requests)) == ([["", "skipped"], ["7", "answered"]], 1)
    assert "--file-column image" in done.stderr


def test_a_workbooks_text_does_not_become_a_formula(model):
    book = Workbook()
    for row in (["question", "@note", "change"], ["Total 3", "=HYPERLINK(A1)", -4]):
        book.active.append(row)
    book.active["B2"].data_type = "s"
    book.save("in.xlsx")
    batch(source="in.xlsx")
    assert written("'@note", "change", "answer") == [["'=HYPERLINK(A1)", "-4", "3"]]


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        (("--template", "Add: {note}"), "template"),
        (("--system", "Be brief."), "system"),
        (("--schema", "schema.json"), "schema"),
        (("--choice", "a", "--choice", "b"), "choices"),
    ],
)
def test_a_changed_input_is_refused(model, flags, name):
    batch("--template", "{note}")
    assert f"other settings: {name} was" in batch("--template", "{note}", *flags).stderr
    assert (batch("--template", "{note}").exit_code, len(model.requests)) == (0, 1)


def test_a_damaged_file_costs_only_its_row_and_a_changed_one_is_refused(model):
    damaged = {f"t/{n}.pdf": "Not a PDF." for n in range(12)}
    listing = "".join(f"{n}.pdf\n" for n in range(12))
    write(damaged | {"t/in.csv": f"Scan\n{listing}in\\a.txt\n", "t/in/a.txt": "Total 5"})
    run = [*READ, "--file-column", "scan"]
    assert batch(*run, source="t/in.csv").stdout.split() == ["answered", "1", "failed", "12"]
    rows = written("answer", "error")
    assert ("0.pdf" in rows[0][1], rows[-1]) == (True, ["5", ""])
    write({"t/in/a.txt": "Total 6"})
    assert "line 14: this is not the problem" in batch(*run, source="t/in.csv").stderr
    assert len(model.requests) == 1


def test_a_file_that_is_too_long_or_changes_meanwhile_costs_only_its_row(model):
    write(
        {
            "in.csv": "file\na.txt\nlong.txt\nb.txt\n",
            "a.txt": "a",
            "long.txt": "Many words. " * 9000,
            "b.txt": "b",
        }
    )
    model.reply = lambda _: write({"b.txt": "c"}) or final(1)
    batch(*READ, "-j", "1", "--context-tokens", "2000", "--max-calls", "3")
    (answered, _), (_, too_long), (_, changed) = written("status", "error")
    assert (answered, "max_calls is 3" in too_long, "changed during" in changed) == ("answered", True, True)


@pytest.mark.parametrize(("jobs", "total", "status"), [("20", "100", "answered"), ("1", "4", "pending")])
def test_a_long_file_gets_a_larger_part_of_a_total(model, jobs, total, status):
    write({"in.csv": "file\na.txt\nlong.txt\n", "a.txt": "a", "long.txt": "Many words. " * 3000})
    batch(*READ, "-j", jobs, "--context-tokens", "2000", "--total-calls", total)
    assert written("status") == [["answered"], [status]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone.txt", "there is no file"),
        (".", "there is no file"),
        (".env", "hidden"),
        ("../../a.txt", "outside"),
    ],
)
def test_a_wrong_path_is_refused_before_any_call(model, monkeypatch, name, message):
    write({"t/u.txt": "", "a.txt": "a"})
    monkeypatch.chdir("t")
    write({"u/in.csv": f"file\na.txt\n{name}\n", "u/a.txt": "a", "u/.env": "KEY=1"})
    refused = batch(*READ, source="u/in.csv")
    assert (refused.exit_code, model.requests) == (2, [])
    assert re.search(f"line 3: .*{message}", refused.stderr)


def test_a_column_named_file_is_only_text_beside_a_question(model):
    write({"in.csv": "question,file\nTotal 4,gone.txt\n"})
    assert "--file-column file" in batch().stderr
    assert written("answer") == [["4"]]


def test_a_folder_has_a_row_for_each_file_and_may_gain_more(model):
    write({"bills/b.txt": "Total 2", "bills/=c.txt": "Total 3", "bills/.env": "KEY=1"})
    assert "Left out: .env (hidden)" in batch(*READ, source="bills").stderr
    write({"bills/a.txt": "Total 1"})
    batch(*READ, source="bills")
    assert written("file", "answer") == [["'=c.txt", "3"], ["a.txt", "1"], ["b.txt", "2"]]
    assert len(model.requests) == 3
    assert "with --template" in batch(source="bills", out="other.csv").stderr
    assert "would become a row" in batch(*READ, source="bills", out="bills/out.csv").stderr
    Path("bills/b.txt").unlink()
    assert "row b.txt is gone" in batch(*READ, source="bills").stderr


async def test_only_the_files_in_flight_are_held():
    size, rows = 500_000, 60
    write({f"{n}.txt": "a" * size for n in range(rows)})
    write({"in.csv": "file\n" + "".join(f"{n}.txt\n" for n in range(rows))})
    held = []

    async def ask(question, **_):
        held.append(tracemalloc.get_traced_memory()[0])
        return {"answer": "a", "status": "answered", "stop": "done", "usage": no_usage(), "steps": []}

    async def preflight(question, **_):
        pass

    tracemalloc.start()
    try:
        work = Batch(Path("in.csv"), Path("out.csv"), "cot", {}, options=TableOptions("Read it."))
        await work.run(Runner(2, ask=ask, preflight=preflight))
    finally:
        tracemalloc.stop()
    assert len(held) == rows and max(held) < 15 * size
