"""The manual's code prints what it shows, its links lead somewhere, and its generated parts are current."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import ripieno
from ripieno.answers.replies.markdown import fences
from ripieno.cli.main import ripieno as command_line
from ripieno.graphs.debate import debate_of
from ripieno.methods.panels import fixed
from ripieno.methods.reasoning.table import DEBATERS, METHODS
from support.openai_mock import in_turn
from support.scripted import consult, final, program, role_of
from support.shop import call, open_shop

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = {
    f"{page.name}:{page.read_text().count(chr(10), 0, fence.start) + 1}": fence.code
    for page in PAGES
    for fence in fences(page.read_text())
    if fence.language == "python"
}
# A block that begins with a path is a file of the package or of the user's, not a program.
FILES = {named[1]: code for code in BLOCKS.values() if (named := re.match(r"# (\S+\.py)\n", code))}
PROGRAMS = {place: code for place, code in BLOCKS.items() if code not in FILES.values()} | {
    f"examples/{path.name}": path.read_text() for path in sorted((ROOT / "examples").glob("*.py"))
}
IS_LEAP = "def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"
PRIMES = "[n for n in range(2, 1000) if all(n % d for d in range(2, n))]"
# By words of the question: the answer that reasoning gives, and the program that works it out.
SOLUTIONS = {
    "for toner?": (30, "ans = int(open('bill.txt').read().split()[1])"),
    "bill.txt": (42, "ans = sum(int(line.split()[1]) for line in open('bill.txt'))"),
    "347 times 289": (100283, "ans = 347 * 289"),
    "100th prime": (541, f"ans = {PRIMES}[99]"),
    "primes below 1000": (76127, f"ans = sum({PRIMES})"),
    "17 seats": (391, "ans = 17 * 23"),
    "numbers.csv": (42, "ans = sum(map(int, open('numbers.csv').read().split()[1:]))"),
    "orders.csv": (
        912,
        "import csv; ans = sum(int(r['quantity']) for r in csv.DictReader(open('orders.csv')))",
    ),
}
# The conductor consults, and then it and the attempts answer with what they heard.
CONSULTATIONS = {
    "How many more bolts": consult("Stock", "Bolts and nuts?"),
    "Where are the bolts?": consult("Shelf", "Where is a bolt?"),
    "How many bolts do we have?": call("get_stock", part="bolts"),
    "Order 30 bolts": call("place_order", customer="Ada", lines=[{"part": "bolts", "count": 30}]),
}
REPLIES = {
    "Greet me.": "Good morning.",
    "Invoice 17": '{"number": "17", "total": 75}',
    "Who should handle this?": "billing",
    "is_leap": final(IS_LEAP),
}

shop = pytest.fixture(open_shop)


def reply(body):
    texts = [str(message["content"]) for message in body["messages"]]
    role, heard = role_of(texts), "\n".join(texts)

    def by_words(table):
        return next((value for words, value in table.items() if words in heard), None)

    if role == "plan":
        return "problem"
    if consultation := by_words(CONSULTATIONS):
        if counts := re.search(r"bolts: (\d+)\nnuts: (\d+)", texts[-1]):
            said = int(counts[1]) - int(counts[2])
        elif output := re.search(r'(?:output:\n"""|<result>)\n(.*)', texts[-1]):
            said = output[1]
        else:
            return consultation
        return program(f"ans = {str(said)!r}") if role == "program" else final(said)
    answer, code = by_words(SOLUTIONS) or (42, "ans = 6 * 7")
    return by_words(REPLIES) or (program(code) if role == "program" else final(answer))


@pytest.fixture
def model(openai):
    openai.reply = reply
    return openai


@pytest.mark.parametrize("place", PROGRAMS)
def test_a_program_prints_what_it_shows(model, shop, capsys, place):
    shutil.copy(shop.file, "mcp.json")
    shown = re.findall(r"^# > (.*)", PROGRAMS[place], re.MULTILINE)
    assert shown, "Show what the program prints, in comments that begin with '# > '."
    exec(compile(PROGRAMS[place], place, "exec"), {"__name__": "__main__"})
    assert capsys.readouterr().out.splitlines() == shown


def test_every_file_in_the_docs_has_a_test_below():
    assert FILES.keys() == {"even.py", "methods/reasoning/analogy.py"}


def test_the_check_in_the_docs_gives_its_reasons(openai):
    openai.reply = in_turn(final("one"), final(729), final(64))
    result = ripieno.ask("Name a square that is a cube.", strategy="meta", check=FILES["even.py"])
    reasons = [step["text"] for step in result["steps"] if step["kind"] == "check" and not step["passed"]]
    assert (result["answer"], result["status"]) == ("64", "verified")
    assert len(reasons) == 2 and "digits only" in reasons[0] and "must be even" in reasons[1]


def test_the_method_in_the_docs_answers(model, monkeypatch):
    module = {"__package__": "ripieno.methods.reasoning"}
    exec(FILES["methods/reasoning/analogy.py"], module)
    method = module["ANALOGY"]
    for table in (DEBATERS, METHODS):
        monkeypatch.setitem(table, method.name, method)
    graph = debate_of(method.name, fixed(method.name, one_round=True)).build()
    assert graph.invoke({"question": "What is 6 times 7?"})["answer"] == "42"
    prepared, solved = (str(request) for request in model.requests)
    assert method.preparation in prepared and method.instruction in solved


def test_the_example_commands(model, tmp_path):
    """They run in this process, which spares each the time that Python takes to start."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "\n".join(fence.code for fence in fences((ROOT / "examples" / "README.md").read_text()))
    printed = {}
    for line in filter(None, script.replace("\\\n", "").splitlines()):
        command, _, destination = line.partition(" > ")
        name, *arguments = shlex.split(command)
        ran = CliRunner().invoke(command_line, arguments, catch_exceptions=False)
        assert (name, ran.exit_code) == ("ripieno", 0), ran.output
        printed[destination or arguments[-1]] = ran.stdout
    assert printed["What is the total quantity of all orders?"] == "912\n"
    assert printed["solution.py"] == IS_LEAP + "\n"
    assert (tmp_path / "answers.csv").read_text().count("agreed") == 3
    assert (tmp_path / "labels/report.html").exists()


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
