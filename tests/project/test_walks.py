"""The manual's three walks print what they show, when a model says what it said for them."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from mcp import Client

import ripieno
from ripieno.answers.replies.markdown import fences
from ripieno.cli.main import ripieno as command_line
from ripieno.server.mcp import stdio
from support.scripted import claim, final, findings, program, quoting, remarking, role_of, rulings

ROOT = Path(__file__).parents[2]
# These depend on the prompts' wording and on the model, and not on what a walk is about.
INCIDENTAL = re.compile(r"[\d,]+ tokens in|[\d,]+ out|[Cc]onfidence.*|openai:\w+")
INVOICES = {
    "Alder": ("AP-1042", "2025-03-03", "Alder Paper Ltd", "Leeds", 60.0, "To pay 60.00"),
    "Birch": ("2025-077", "2025-03-14", "Birch Cleaning", "Bristol", 158.4, "Total 158.40"),
}


@pytest.fixture(autouse=True)
def examples(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")


def blocks(page, language):
    return [fence.code for fence in fences((ROOT / "docs" / page).read_text()) if fence.language == language]


def by_role(**replies):
    return lambda body: replies[role_of([str(message["content"]) for message in body["messages"]])]


def assert_shows(printed, shown):
    lines = INCIDENTAL.sub("", printed).splitlines()
    assert [line for line in INCIDENTAL.sub("", shown).splitlines() if line not in [*lines, "…"]] == [], (
        printed
    )


def follow(block):
    command, _, shown = block.replace("\\\n", "").partition("\n")
    ran = CliRunner().invoke(command_line, shlex.split(command.removeprefix("$ ripieno")))
    assert ran.exit_code == 0, ran.output
    assert_shows(ran.output, shown)


def test_asking_about_a_file(openai):
    question, draft = blocks("ask-about-a-file.md", "console")
    rent, deposit = "The rent is 950 euros a month", "The tenant pays a deposit of two months' rent"
    answer = quoting(
        final("2,100 euros"), rent, deposit, "one dog of up to 15 kg, for a further deposit of 200 euros"
    )
    remark = "This assumes that your dog weighs at most 15 kg, since the lease allows no heavier one."
    openai.reply = by_role(
        plan="problem", cot=remarking(answer, remark), program=program("ans = 2 * 950 + 200")
    )
    follow(question)

    late = claim(2, "comes back within 14 days", "contradicted", "It is returned within 30 days")
    heating = claim(3, "heating", "contradicted", "The landlord pays for heating")
    claims = findings(
        claim(1, "950 euros a month", "stated", rent),
        late | {"note": "The lease says 30 days, not 14."},
        heating | {"note": "The landlord pays for heating, not the tenant."},
    )
    openai.reply = by_role(plan="text", examiner=claims)
    follow(draft)


def test_labelling_and_reviewing(openai):
    label, accuracy, _ = blocks("label-a-table.md", "console")
    dissent = iter(["delivery"])
    openai.reply = lambda body: final(next(dissent, "technical") if "tracking" in str(body) else "technical")
    follow(label)
    (rows,) = blocks("label-a-table.md", "csv")
    assert Path("teams.csv").read_text().splitlines()[0] == rows.splitlines()[0]

    with ripieno.review("teams.csv", seed=1) as review:
        tracking, express, norway = 15, 4, 19
        assert review.next()[0]["row"] == tracking
        review.record(express, "billing")
        for row in (tracking, norway):
            review.accept(row)
        for row in review.sample(8):
            review.accept(row)
    follow(accuracy)


def test_extracting(openai):
    def reply(body):
        number, date, name, city, total, quote = next(
            one for key, one in INVOICES.items() if key in str(body)
        )
        value = {"number": number, "date": date, "seller": {"name": name, "city": city}, "total": total}
        return json.dumps({"final_value": value, "quotes": [{"field": "total", "quote": quote}]})

    openai.reply = reply
    follow(blocks("label-a-table.md", "console")[-1])
    table = re.findall(r"^\| (.*) \|$", (ROOT / "docs/label-a-table.md").read_text(), re.MULTILINE)
    columns, *shown = (row.replace("`", "").split(" | ") for row in table)
    written = csv.DictReader(Path("invoices.csv").read_text().splitlines())
    assert [[row[column] for column in columns] for row in written] == shown


async def test_an_agents_second_opinion(openai):
    (arguments,), (shown,) = blocks("from-an-agent.md", "json"), blocks("from-an-agent.md", "text")
    tests = shown.partition("test_solution.py:\n")[2].partition("\nCost:")[0]
    openai.reply = by_role(plan="code", tester=program(tests), arbiter=rulings("code"))
    async with Client(stdio.create_server({}, [Path.cwd()]), mode="legacy") as client:
        result = await client.call_tool("second_opinion", json.loads(arguments))
    assert_shows(result.content[0].text, shown)
