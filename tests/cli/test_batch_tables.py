"""Batches with a template, a schema, a workbook or files."""

import csv
import json
import re
import tracemalloc
from datetime import date
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from openpyxl import Workbook
from PIL import Image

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
        ("gone.txt", "There is no file"),
        (".", "is a folder"),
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


@pytest.mark.slow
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


def save_places(rows):
    book = Workbook()
    for row in [["Postcode", "Price", "answer"], *rows]:
        book.active.append(row)
    for postcode, price, answer in book.active.iter_rows(min_row=2):
        postcode.number_format, price.number_format, answer.number_format = "00000", '"£"0.00', "00000"
    book.save("in.xlsx")


def evaluate(*flags):
    arguments = ["eval", "in.xlsx", "--out", "results", "-s", "standard", *flags]
    return CliRunner().invoke(ripieno, arguments, catch_exceptions=False)


def test_a_workbooks_columns_keep_their_form_and_all_their_digits(model):
    save_places([[2134, 9.999, 1], [], ["Checked by Ann"]])
    done = batch("--template", "Is {price} dear?", source="in.xlsx")
    assert "Is £10.00 dear?" in str(model.requests) and "row 4 'Checked by Ann'" in done.stderr
    assert written("Postcode", "Price", "status") == [
        ["02134", "£9.999", "answered"],
        ["Checked by Ann", "", "skipped"],
    ]


def test_an_evaluation_scores_a_code_as_it_is_shown_and_names_a_note_that_it_leaves_out(model):
    save_places([[2134, 5, 2134], [], ["Checked by Ann"]])
    model.reply = final("02134")
    done = evaluate("--template", "Repeat {postcode}")
    assert "for want of a question or an answer: in.xlsx, row 4." in done.stderr
    sample = json.loads(Path("results/samples.jsonl").read_text())
    assert (sample["target"], sample["correct"]) == ("02134", True)


@pytest.mark.parametrize("folder", ["out.csv.ripieno", "results"])
def test_work_that_0_2_0_began_on_a_workbook_continues(model, folder):
    def run():
        flags = ("--template", "Where is {postcode}?")
        return evaluate(*flags) if folder == "results" else batch(*flags, source="in.xlsx")

    save_places([["2134", 5, 1]])  # As text, it is asked as 0.2.0 asked the number.
    run()
    save_places([[2134, 5, 1], [501, 6, 2]])
    assert "this is not the problem" in run().stderr
    log = Path(folder, "samples.jsonl")
    log.write_text(json.dumps(json.loads(log.read_text()) | {"version": 3}) + "\n")
    assert "2 of 2" in run().stderr and "2 of 2" in run().stderr
    assert len(model.requests) == 2 and "Where is 00501?" in str(model.requests[1])


def test_parquet_rows_keep_their_types(model):
    chat = [{"role": "user", "content": "Total 8"}]
    pq.write_table(pa.table({"question": [chat], "n": [2**60 + 1], "day": [date(2024, 1, 5)]}), "in.parquet")
    batch(source="in.parquet", out="out.jsonl")
    expected = {"question": chat, "n": 2**60 + 1, "day": "2024-01-05", "answer": "8"}
    assert json.loads(Path("out.jsonl").read_bytes()).items() >= expected.items()


def test_each_file_of_a_folder_has_a_row_and_none_stops_the_others(model):
    films = {f"f/{n}.mp4": "\0" for n in range(12)}
    write(films | {"f/old.doc": "x", "f/ z.txt": "Total 2", "f/id_rsa": "x", "f/~$old.doc": "x"})
    Image.new("RGB", (40, 40)).save("f/scan.png")
    Path("f/latin.txt").write_bytes(b"caf\xe9")
    done = batch(*READ, "-j", "1", source="f")
    rows = {file: rest for file, *rest in written("file", "status", "error")}
    assert done.stdout.split() == ["answered", "2", "failed", "14"] and "id_rsa (keys" in done.stderr
    assert rows[" z.txt"] == rows["scan.png"] == ["answered", ""] and "image_url" in str(model.requests)
    assert "Save it as .docx" in rows["old.doc"][1] and "UTF-8" in rows["latin.txt"][1]
    write({"f/latin.txt": "Total 3"})
    assert batch(*READ, source="f").stdout.split() == ["answered", "3", "failed", "13"]


def test_both_commands_take_a_header_row_and_an_evaluation_takes_parquet(model):
    write({"in.csv": "Prompt,v2\nquestion,label\nTotal 4,4\n"})
    assert "--header-row" in batch().stderr
    batch("--header-row", "2")
    assert written("question", "answer") == [["Total 4", "4"]]
    pq.write_table(pa.table({"question": ["Total 4"], "answer": [4]}), "in.parquet")
    for name, *flags in (("in.csv", "--header-row", "2"), ("in.parquet",)):
        CliRunner().invoke(ripieno, ["eval", name, "--out", f"{name}.out", "-s", "standard", *flags])
        assert json.loads(Path(f"{name}.out/samples.jsonl").read_text())["correct"]
