"""The manual's code runs, its links lead somewhere, and its generated parts are current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ripieno.answers.markdown import fences
from support.scripted import consult, final, program, role_of

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A block that begins with a path is a file of the package or of the user's, not a program.
BLOCKS = {
    f"{page.name}:{page.read_text().count(chr(10), 0, fence.start) + 1}": fence.code
    for page in PAGES
    for fence in fences(page.read_text())
    if fence.language == "python" and not re.match(r"# \S+\.py\n", fence.code)
}
IS_LEAP = "def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"


def reply(body):
    texts = [str(message["content"]) for message in body["messages"]]
    role, heard = role_of(texts), "\n".join(texts)
    if role == "plan":
        return "problem"
    if role == "conductor" and "Expert Stock:" in heard:
        return final(250) if "nuts: 950" in heard else consult("Stock", "Bolts and nuts?")
    if "Invoice 17" in heard:
        return '{"number": "17", "total": 75}'
    if "Read this invoice." in heard:
        return '{"number": "1", "date": "2026-01-01", "seller": {"name": "A", "city": "B"}, "total": 9}'
    if "Who should handle this?" in heard:
        return "billing"
    if "orders.csv" in heard:
        total = "import csv\nans = sum(int(row['quantity']) for row in csv.DictReader(open('orders.csv')))"
        return program(total) if role == "program" else final(912)
    return program("ans = 6 * 7") if role == "program" else final(IS_LEAP if "is_leap" in heard else 42)


@pytest.fixture
def model(openai):
    openai.reply = reply
    return openai


@pytest.mark.parametrize("place", BLOCKS)
def test_python_in_the_docs_runs(model, place):
    exec(compile(BLOCKS[place], place, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("ask", "42\nagreed"),
        ("checked_answer", "42 verified"),
        ("custom_expert", "250"),
        ("own_graph", "is 42."),
    ],
)
def test_an_example_program(model, capsys, name, printed):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    assert printed in capsys.readouterr().out


def test_the_example_commands(model, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "\n".join(fence.code for fence in fences((ROOT / "examples" / "README.md").read_text()))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(["bash", "-ec", script], env={**os.environ, "PATH": path}, text=True)
    assert printed.startswith("912\n")
    assert (tmp_path / "solution.py").read_text() == IS_LEAP + "\n"
    assert (tmp_path / "answers.csv").read_text().count("agreed") == 3
    assert (
        "seller.city" in (tmp_path / "invoices.csv").read_text()
        and (tmp_path / "labels/report.html").exists()
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_generated_pages_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert path.read_text() == text, "Run: ./run python docs/generate.py"
