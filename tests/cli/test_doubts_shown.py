"""Doubts and remarks reach the terminal and a batch's output, and stay text there."""

import csv
import json
from pathlib import Path

from support.command_line import cli

REMARK = "=SUM(A1) is \x1b[31mnot the total"
REPLY = json.dumps({"final_value": {"number": "GF-5512"}, "remarks": [REMARK]})


def prepare(openai):
    Path("invoices").mkdir()
    Path("invoices/a.txt").write_text("Invoice GF-5521")
    Path("schema.json").write_text('{"properties": {"number": {"type": "string"}}}')
    Path("check.py").write_text("def check(answer):\n    return 'No such order.'")
    openai.reply = REPLY


def test_ask_and_show_print_them(openai):
    prepare(openai)
    asked = cli("ask", "--schema", "schema.json", "--file", "invoices", "Read it.")
    for shown in (asked.stderr, cli("show").stdout):
        assert "number has GF-5512" in shown and "is \\x1b[31mnot" in shown and "\x1b" not in shown


def batch(*flags):
    cli("batch", "invoices", "--template", "Read it.", "--schema", "schema.json", "--out", "out.csv", *flags)
    (row,) = csv.DictReader(Path("out.csv").read_text().splitlines())
    return row


def test_a_batch_has_a_column_for_each(openai):
    prepare(openai)
    row = batch()
    assert (row["status"], row["disputed_fields"]) == ("disputed", "number")
    assert "GF-5521" in row["doubts"] and row["remarks"].startswith("'=SUM(A1)")


def test_a_row_that_failed_the_check_has_the_reason_and_the_best_candidate(openai):
    prepare(openai)
    row = batch("--check", "check.py")
    assert (row["answer"], row["status"]) == ("", "unanswered")
    assert "No such order." in row["doubts"] and "GF-5512" in row["doubts"]
