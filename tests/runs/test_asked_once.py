"""A batch plans once where its template allows, and asks identical rows once."""

import json
from pathlib import Path

import pytest

import ripieno
from ripieno.runs import log
from ripieno.runs.history import History
from ripieno.state.errors import ServiceError
from support.command_line import cli
from support.openai_mock import error
from support.scripted import cut_off, final, role_of, scripted

FOLDER = Path("out.jsonl.ripieno")
QUIET = {"out": "out.jsonl", "progress": False, "sandbox": "off"}
GERMAN = {"template": "Put this into German: {text}", **QUIET}
LABELS = {"template": "Sort: {text}", "choices": ["spam", "ham"], **QUIET}


def planner(for_template, for_row="text"):
    def plan(prompt):
        return for_template if "<template>" in prompt[-1].text else for_row

    return scripted(final("Hallo"), plan=plan, writer="Hallo.")


def spent():
    return History(FOLDER).spent["calls"]


def test_a_template_that_settles_the_kind_is_planned_once_even_across_runs():
    model, rows = planner("wording"), ["Hello", "Good day", "Bye", "A far longer text than the others"]
    ripieno.batch(rows, model=model, limit=2, **GERMAN)
    result = ripieno.batch(rows, model=model, **GERMAN)
    (plan,) = model.heard("plan")
    assert all(f"German: {text}" in plan.text for text in ["{text}", *rows])
    assert [(row["answer"], row["calls"]) for row in result] == [("Hallo.", 1)] * 4
    assert ("error" in result[0], spent(), len(model.prompts)) == (False, 5, 5)


@pytest.mark.parametrize("reply", ["varies", "text, but it varies", "Hard to say."])
def test_where_the_model_finds_nothing_settled_each_row_plans_and_it_is_not_asked_again(reply):
    model, options = planner(reply, "fact"), {"template": "Answer this: {text}", **QUIET}
    ripieno.batch([*"abcd"], model=model, limit=2, **options)
    result = ripieno.batch([*"abcd"], model=model, **options)
    assert ([row["answer"] for row in result], len(model.heard("plan"))) == (["Hallo"] * 4, 5)


@pytest.mark.parametrize(
    ("rows", "options", "plans"),
    [
        (["a", "b"], {"template": " {text}? "}, 2),
        (["a", "b"], {}, 2),
        (["a", "a"], {"template": "Say {text}"}, 1),
        (["a", "b"], {"template": "Say {text}", "form": "text"}, 0),
        ([{"a": n, "b": "Hallo."} for n in "xy"], {"template": "Say {a}", "draft_column": "b"}, 2),
    ],
)
def test_no_call_is_spent_on_a_template_that_can_save_none(rows, options, plans):
    ripieno.batch(rows, model=(model := planner("wording", "wording")), **QUIET | options)
    assert [("<template>" in prompt[-1].text) for prompt in model.heard("plan")] == [False] * plans


def test_a_row_whose_file_bears_on_the_plan_makes_its_own():
    Path("docs").mkdir()
    for name, text in {"a.txt": "One.", "b.txt": "Two.", "c.csv": "n,m\n1,2\n3,4\n"}.items():
        Path("docs", name).write_text(text)
    ripieno.batch("docs", template="Sum it up.", model=(model := planner("text")), cross_check=False, **QUIET)
    assert [prompt[-1].text.count("Attached: ") for prompt in model.heard("plan")] == [3, 1]
    assert "c.csv" in model.heard("plan")[1].text


def test_a_plan_that_broke_off_is_paid_for_but_decides_nothing():
    model = planner(cut_off("wording"), "wording")
    ripieno.batch([*"abcd"], model=model, limit=2, **GERMAN)
    assert spent() == len(model.prompts) == 5
    ripieno.batch([*"abcd"], model=(model := planner("wording")), **GERMAN)
    assert len(model.prompts) == 3


def test_a_row_that_began_with_its_own_plan_pays_for_none_of_its_calls_again():
    def fail(prompt):
        raise ServiceError("Down.")

    with pytest.warns(UserWarning, match="1 failed"):
        ripieno.batch(
            [*"abc"],
            model=scripted(plan="fact", cot=final("x"), step_back=fail, preparation="."),
            limit=1,
            **GERMAN,
        )
    result = ripieno.batch([*"abc"], model=(model := scripted(final("x"), plan="wording")), **GERMAN)
    assert [row["calls"] for row in result] == [4, 1, 1]
    assert model.heard("cot") == []


def test_the_plan_counts_against_a_total(openai):
    openai.reply = lambda body: (
        "wording" if role_of([str(body["messages"][0]["content"])] * 2) == "plan" else "Hallo."
    )
    Path("in.csv").write_text("text\na\nb\nc\nd\n")
    command = ["batch", "in.csv", "--template", GERMAN["template"], "--out", "out.jsonl"]
    assert "about 5 to 21 calls" in cli(*command, "--dry-run", "--sandbox", "off").stdout
    assert (cli(*command, "--total-calls", "3").stdout.split(), len(openai.requests)) == (
        ["answered", "2", "pending", "2"],
        3,
    )
    assert "about 2 calls" in cli(*command, "--dry-run").stdout
    assert "In all: 5 calls" in cli(*command).stderr


def test_identical_rows_are_asked_once_and_each_has_its_own_sample():
    model, rows = scripted(final("spam")), [{"id": n, "text": "Win!"} for n in range(217)]
    result = ripieno.batch(rows, model=model, **LABELS)
    assert [(row["id"], row["answer"], row["status"]) for row in result] == [
        (n, "spam", "agreed") for n in range(217)
    ]
    assert len(model.prompts) == spent() == sum(row["calls"] for row in result) == 2
    assert [sample["id"] for _, sample in log.read_log(FOLDER / log.SAMPLES)] == [
        str(n) for n in range(1, 218)
    ]


def test_rows_that_differ_in_their_draft_or_their_file_are_no_repeats():
    drafts = [{"text": "Win!", "mine": draft} for draft in ("spam", "ham", "spam")]
    result = ripieno.batch(drafts, draft_column="mine", model=scripted(final("spam")), **LABELS)
    assert [(row["answer"], bool(row["calls"])) for row in result] == [
        ("spam", True),
        ("ham", True),
        ("spam", False),
    ]
    for folder, text in zip("abc", ("One", "Two", "One"), strict=True):
        Path("docs", folder).mkdir(parents=True)
        Path("docs", folder, "note.txt").write_text(text)
    result = ripieno.batch(
        "docs", model=scripted(final("ham")), **LABELS | {"template": "Sort.", "out": "b.csv"}
    )
    assert [row["calls"] for row in result] == [2, 2, 0]


def test_repeats_fail_with_their_original_and_a_later_run_asks_it_once(openai):
    Path("in.csv").write_text("question\n" + "bad\n" * 12 + "good\ngood\n")
    command = ["batch", "in.csv", "--out", "out.jsonl", "-s", "standard"]
    openai.reply = lambda body: error(400, "No.") if "bad" in str(body["messages"]) else final(1)
    assert "Nothing is counted for 12 rows" in cli(*command, "--dry-run").stdout
    assert (cli(*command).stdout.split(), len(openai.requests)) == (["answered", "2", "failed", "12"], 2)
    assert all("No." in json.loads(line)["error"] for line in Path("out.jsonl").read_text().splitlines()[:12])
    openai.reply = final(2)
    assert (cli(*command).stdout.split(), len(openai.requests)) == (["answered", "14"], 3)


def test_repeats_that_a_kill_or_a_limit_left_are_copied_later_even_with_the_total_spent():
    model, rows = scripted(final("ham")), ["a", "a", "b", "a"]
    ripieno.batch(rows, model=model, limit=2, **LABELS)
    first, _ = (samples := FOLDER / log.SAMPLES).read_bytes().splitlines(keepends=True)
    samples.write_bytes(first)
    with pytest.warns(UserWarning, match="Stopped at `total_calls`"):
        result = ripieno.batch(rows, model=model, total_calls=2, **LABELS)
    assert ([row["status"] for row in result], len(model.prompts)) == (
        ["agreed", "agreed", "pending", "agreed"],
        2,
    )


def test_where_a_tool_may_act_every_row_is_asked():
    def order(instruction: str) -> str:
        """Places an order."""
        return "Done."

    model = scripted(final("Done"))
    result = ripieno.batch(["Order one."] * 3, strategy="meta", experts={"Shop": order}, model=model, **QUIET)
    assert [row["calls"] for row in result] == [1, 1, 1]


@pytest.mark.parametrize("left_by_a_kill", [b"", b'{"format": 1, "task": "ba'])
def test_a_batch_that_learns_from_its_own_review_asks_a_corrected_rows_repeat_anew(left_by_a_kill):
    rows = ["Win!", "Win!", "Win!"]
    ripieno.batch(rows, model=scripted(final("ham")), limit=1, **LABELS)
    with ripieno.review("out.jsonl") as review:
        review.record(0, "spam")
    with (FOLDER / log.SAMPLES).open("ab") as samples:
        samples.write(left_by_a_kill)
    result = ripieno.batch(rows, model=scripted(final("spam")), examples="out.jsonl", **LABELS)
    assert [(row["answer"], row["calls"]) for row in result] == [("spam", 2), ("spam", 2), ("spam", 0)]


def test_a_review_has_every_repeat_and_puts_those_of_a_corrected_row_first():
    rows = ["Hello.", "Win!", "Lunch?", "Win!", "Bye.", "Win!"]
    ripieno.batch(rows, model=scripted(final("ham")), **LABELS)
    with ripieno.review("out.jsonl") as review:
        review.record(3, "spam")
        assert review.progress() == {"rows": 6, "answered": 6, "reviewed": 1, "corrected": 1}
        assert [(row["row"], row["answer"]) for row in review.next(2)] == [(1, "ham"), (5, "ham")]


def test_an_evaluation_asks_every_repeat(openai):
    Path("mine.csv").write_text("question,answer\n" + "How many?,7\n" * 3)
    cli("eval", "mine.csv", "-s", "standard", "--out", "results")
    assert len(openai.requests) == 3
