"""Batches to review, and `ripieno review` as a program."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from .command_line import cli
from .documents import cells, lines, pdf, text
from .openai_mock import OpenAIMock

MAIN = [sys.executable, "-c", "from ripieno.cli.main import main; main()"]
_TEXT, _NUMBER = {"type": "string"}, {"type": "number"}
_ITEM = {"name": _TEXT, "quantity": {"type": "integer"}, "amount": _NUMBER}
INVOICE = {
    "type": "object",
    "properties": {
        "seller": _TEXT,
        "number": _TEXT,
        "total": _NUMBER,
        "currency": {"enum": ["EUR", "GBP", "USD"]},
        "account": _TEXT,
        "items": {"type": "array", "items": {"type": "object", "properties": _ITEM, "required": [*_ITEM]}},
    },
    "required": ["seller", "number", "total", "currency", "items"],
}
ITEMS = [("Oak shelving, 180 cm", 2, 420.0), ("Brass brackets", 12, 96.0), ("Fitting and delivery", 2, 130.0)]


def invoice_pdf(number):
    """Two pages. The table is drawn column by column, as some programs do."""
    rows = [["Item", "Quantity", "Amount"], *([name, str(n), f"{amount:.2f}"] for name, n, amount in ITEMS)]
    rows += [
        ["", "", ""],
        ["", "Subtotal", "646.00"],
        ["", "VAT at 20%", "129.20"],
        ["", "Total due", "775.20"],
    ]
    table = "".join(map("".join, zip(*cells(rows, lefts=(72, 370, 490), y=580), strict=True)))
    first = (
        "q 0.93 g 66 576 480 14 re f Q 0.5 w 364 492 m 546 492 l S\n"
        + text(72, 730, "Larkfield Joinery Ltd", size=17)
        + lines(72, 710, ["14 Mill Lane", "Harbury HB2 7QT"])
        + text(460, 730, "INVOICE", size=17)
        + lines(430, 710, [f"Invoice no. LJ-{number}", "Issued 7 May 2026"])
        + lines(72, 655, ["Bill to", "Tern & Otter Books", "3 Quay Street, Selwick"])
        + table
        + text(72, 440, "All amounts are in GBP. Payment is due within 30 days.")
    )
    return pdf(first, lines(72, 730, ["How to pay", "Please pay into account 40217788."]))


def read_invoices(total=4):
    """Writes invoices.csv by a real batch. In invoice 2042, the subtotal is taken for the total."""
    Path("invoices").mkdir()
    for number in range(2041, 2041 + total):
        Path(f"invoices/{number}.pdf").write_bytes(invoice_pdf(number))
    Path("invoice.json").write_text(json.dumps(INVOICE))
    attempts = count()

    def reply(body):
        number = re.search(r"LJ-(\d+)", str(body["messages"]))[1]
        is_wrong = number == "2042" and next(attempts) % 3 != 1
        quotes = {
            "seller": "Larkfield Joinery Ltd",
            "number": f"Invoice no. LJ-{number}",
            "total": "Subtotal 646.00" if is_wrong else "Total due 775.20",
            "currency": "amounts are in GBP",
            "account": "pay into account 40217788",
        }
        value = {
            "seller": "Larkfield Joinery Ltd",
            "number": f"LJ-{number}",
            "total": 646.0 if is_wrong else 775.2,
            "currency": "GBP",
            "account": "40217788",
            "items": [dict(zip(_ITEM, item, strict=True)) for item in ITEMS],
        }
        return json.dumps(
            {"final_value": value, "quotes": [{"field": k, "quote": v} for k, v in quotes.items()]}
        )

    # Playwright keeps an event loop running in the tests' own thread.
    with OpenAIMock(reply) as model, ThreadPoolExecutor() as pool:
        command = "batch invoices --schema invoice.json --out invoices.csv -m openai:mock --template"
        done = pool.submit(cli, *command.split(), "Read this invoice.", env=model.env).result()
    assert done.exit_code == 0, done.output
    return Path("invoices.csv").absolute()


@contextmanager
def reviewing(output, *flags, **options):
    """Gives the running command, with its `address`."""
    command = [*MAIN, "review", str(output), *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            process.address = process.stdout.readline().strip()
            assert process.address.startswith("http://127.0.0.1:")
            yield process
        finally:
            process.kill()
