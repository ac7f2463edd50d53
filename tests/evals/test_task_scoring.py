"""What each task accepts, what its check says, and the problems that it generates."""

import asyncio
import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.answers.replies.marks import read_answer
from ripieno.evals.scoring import math_equality
from ripieno.evals.tasks import find_tasks
from ripieno.state.errors import InputError, ServiceError
from ripieno.state.settings import Settings
from support.openai_mock import OpenAIMock, completion, in_turn

GAME = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4."
WORDS = "Sort the following words alphabetically: List: pear o'neil fig"
SONNET = 'Write a sonnet with strict rhyme scheme ABAB CDCD EFEF GG, containing "river" and "walk".'
ENDINGS = "night rain light plain snow heat glow street spring sun wing run dark park"
POEM = "\n".join(f"We walk beside the river in the {word}" for word in ENDINGS.split())
PUZZLE = "def sat(numbers: List[int], total=3):\n    return sum(numbers) == total"
INPUTS = {"game-of-24": "4 5 6 10", "checkmate-in-one": GAME, "word-sorting": WORDS, "sonnets": SONNET}
GENERATED = ["game-of-24", "multistep-arithmetic", "word-sorting", "checkmate-in-one"]


def task(name):
    [found] = find_tasks(name)
    return found


async def correct(name, input, target, answer, **settings):
    return (await task(name).score(task(name).pose("1", input, target), answer, Settings(**settings))).correct


@pytest.mark.parametrize(
    ("name", "answer", "reason"),
    [
        ("game-of-24", "24 = 4*5 + 10 - 6", None),
        ("game-of-24", "- 4 x 5 + [10 - 6] (all four)", None),
        ("game-of-24", r"\( \left(4 \times 5\right) + 10 - 6 \)", None),
        ("game-of-24", "Using 4, 5, 6 and 10: **4(5) + 10 - 6**.", None),
        ("game-of-24", r"\frac{10}{5} + 6 + 4", "equals 12"),
        ("game-of-24", r"\frac64 + 5 + 10", "equals 33/2"),
        ("game-of-24", "4 + 5 + 6 + 10 = 24", "equals 25"),
        ("game-of-24", "4 * 6", "exactly once"),
        ("game-of-24", "4 * 6 // 5 // 10", "only +"),
        ("game-of-24", "4.5 + 6 + 10", "only +"),
        ("game-of-24", "5 / (10 - 6 - 4)", "zero"),
        ("game-of-24", "(" * 180 + "4+5+6+10", "well formed"),
        ("game-of-24", "24", "one arithmetic expression"),
        ("checkmate-in-one", "h5f7", None),
        ("checkmate-in-one", "3... Nf6 4. ♕xf7#", None),
        ("checkmate-in-one", "The queen goes from h5 to f7: Qf7", None),
        ("checkmate-in-one", "Qxf7# or Bxf7#", "one move"),
        ("checkmate-in-one", "Bxf7#", "not checkmate"),
        ("checkmate-in-one", "Qa8#", "illegal"),
        ("word-sorting", """['fig', "o'neil", 'pear']""", None),
        ("word-sorting", "Sorted: Fig, O’Neil, and Pear.", None),
        ("word-sorting", "fig pear o'neil", "not in alphabetical order"),
        ("word-sorting", "fig pear", "missing: o'neil"),
        ("word-sorting", "fig fig o'neil pear", "repeated"),
        ("sonnets", POEM, None),
        ("sonnets", "**A Walk**\n\n" + POEM.replace("night", "night, (A)"), None),
        ("sonnets", POEM + "\nAnd one line more", "14 lines, not 15"),
        ("sonnets", POEM.replace("river", "rivers"), '"river" is missing'),
        ("sonnets", POEM.replace("park", "sea"), "Lines 13 and 14 must rhyme"),
        ("sonnets", POEM.replace("beside the river", "", 1), "Line 1 must have about ten syllables"),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_the_check_and_the_score_agree(name, answer, reason):
    verdict = task(name).check(task(name).pose("1", INPUTS[name], ""), Settings())(answer)
    assert verdict is True if reason is None else reason in verdict
    assert await correct(name, INPUTS[name], "", answer) is (reason is None)


@pytest.mark.parametrize("name", INPUTS)
@given(answer=st.text(max_size=40) | st.text("4560 1+-*/().^=xQf#O\n", max_size=25))
def test_any_text_gets_a_verdict_whatever_the_target(name, answer):
    problem = task(name).pose("1", INPUTS[name], "")
    verdict = task(name).check(problem, Settings())(answer)
    assert verdict is True or (isinstance(verdict, str) and verdict)
    assert task(name).check(replace(problem, target=answer), Settings())(answer) == verdict


def test_a_task_that_needs_its_target_has_no_check():
    assert not any(task(name).has_check for name in ("multistep-arithmetic", "mgsm-de", "gpqa", "math"))


async def test_a_point_groups_thousands_only_in_some_languages():
    assert await correct("mgsm-de", "Wie viel?", "2,125", "2.125")
    assert await correct("mgsm-de", "Wie viel?", "2.125", "2125")
    assert await correct("mgsm-de", "Wie viel?", "2.125E+03", "2,125E+03")
    assert await correct("mgsm-de", "Wie viel?", "2.125E+03", "2125")
    assert not await correct("mgsm-zh", "多少？", "2,125", "2.125")
    assert not await correct("mgsm-de", "Wie viel?", "2,125", None)


@pytest.mark.parametrize("name", GENERATED)
def test_generated_problems_are_distinct_and_follow_from_the_seed(name):
    few, more, other = (
        list(task(name).problems(generate=n, seed=seed)) for n, seed in [(2, 1), (5, 1), (2, 2)]
    )
    assert few == more[:2]
    assert (
        len({problem.input for problem in more + other}) == len({problem.id for problem in more + other}) == 7
    )
    assert name == "game-of-24" or all(task(name).is_correct(problem, problem.target) for problem in more)


def test_generated_arithmetic_has_the_value_that_python_gives_it():
    for problem in task("multistep-arithmetic").problems(generate=200):
        assert eval(problem.input.removesuffix("=")) == int(problem.target)


@pytest.mark.slow
def test_generation_stops_at_the_known_number_of_solvable_hands():
    with pytest.raises(InputError, match="only 1,362"):
        list(task("game-of-24").problems(generate=1363))


@pytest.mark.parametrize(
    ("puzzle", "answer", "solved"),
    [
        (PUZZLE, "[1, 2]", True),
        (PUZZLE, "```python\ndef solution() -> List[int]:\n    return [1] * 3\n```", True),
        (PUZZLE, "def sol():\n    return [0] * 9000 + [3]", True),
        (PUZZLE, "[1, 1]", False),
        (PUZZLE, "[1.0, 2.0]", False),
        (PUZZLE, "[True, 2]", False),
        (PUZZLE, "def solution():\n    return 1 / 0", False),
        (PUZZLE, "import builtins\nbuiltins.sum = lambda _: 3\ndef solution():\n    return [0]", False),
        ("def sat(s: str):\n    return s == '12'", "12", True),
        ("def sat(s: str):\n    return s == '12'", "def solution():\n    return 12", False),
    ],
)
async def test_a_puzzle_needs_a_value_of_its_type_that_its_own_sat_accepts(puzzle, answer, solved):
    assert await correct("python-puzzles", puzzle, "", answer) is solved


async def test_a_puzzles_check_gives_the_error_and_needs_a_sandbox():
    puzzles = task("python-puzzles")
    check = puzzles.check(puzzles.pose("1", PUZZLE, ""), Settings())
    assert await check("[3]") is True
    assert "ZeroDivisionError" in await check("def solution():\n    return 1 / 0")
    with pytest.raises(InputError):
        await puzzles.require(Settings(sandbox="off"))


MATH = [
    (r"\frac{\sqrt{2}}{2}", "sqrt(2)/2", True),
    ("3x^2", "3*x**2", True),
    (r"2\pi", "2*pi", True),
    ("3+2i", "3 + 2*I", True),
    ("0.00001", "1e-05", True),
    (r"\$6", r"$\$6$", True),
    ("5", "The answer is 5.", True),
    ("5", "**5.0**", True),
    ("1,2", "$2$ and $1$", True),
    ("5", "$5$ or $6$", False),
    ("2", "2x", False),
]


def test_math_is_compared_by_value_from_any_thread():
    with ThreadPoolExecutor(3) as threads:
        verdicts = threads.map(lambda case: asyncio.run(correct("math", "Solve.", *case[:2])), MATH)
        assert [(*case[:2], verdict) for case, verdict in zip(MATH, verdicts, strict=True)] == MATH


@pytest.mark.slow
async def test_an_endless_math_answer_is_wrong_and_the_next_is_scored(monkeypatch):
    math_equality._worker.stop()
    monkeypatch.setattr(math_equality, "MAX_SECONDS", 2)
    assert not await correct("math", "Solve.", "5", "9^{9^{9^{9}}}")
    assert await correct("math", "Solve.", "5", "10/2")
    math_equality._worker.stop()


async def graded(monkeypatch, *replies):
    with OpenAIMock(in_turn(*replies)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        problem = task("mm-vet").pose("1", "What is x?", "1<AND>2")
        score = await task("mm-vet").score(
            problem, "x = 1", Settings(model="openai:a", judge_model="openai:grader")
        )
    return score, server.requests


@pytest.mark.parametrize(
    ("replies", "credit"), [(["1.0"], 1), (["Mark: **0.5**"], 0.5), (["Hmm.", "10", "0"], 0)]
)
async def test_the_judge_model_grades_mm_vet_and_its_usage_is_kept(monkeypatch, replies, credit):
    score, requests = await graded(monkeypatch, *replies)
    assert (score.correct, score.credit, score.usage["calls"]) == (credit == 1, credit, len(replies))
    assert requests[0]["model"] == "grader"
    assert "1<AND>2" in requests[0]["messages"][0]["content"]


async def test_a_grader_that_gives_no_mark_is_a_failure_not_a_wrong_answer(monkeypatch):
    with pytest.raises(ServiceError, match="no mark") as caught:
        await graded(monkeypatch, "I would rather not.", completion("0", finish_reason="length"))
    assert caught.value.usage["calls"] == 3


async def test_the_labelled_cases(shared_data):
    for line in (shared_data / "scoring-cases.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        verdict = await correct(case["task"], case["input"], case["target"], read_answer(case["output"]))
        assert verdict is case["correct"], case["why"]


async def test_recorded_answers_get_the_published_verdict_where_that_scorer_is_sound(shared_data):
    with gzip.open(shared_data / "recordings" / "answers.jsonl.gz") as lines:
        rows = [row for row in map(json.loads, lines) if row["task"] in GENERATED[:3]]
    assert len(rows) == 2100
    for row in rows:
        verdict = await correct(row["task"], row["input"], row["target"], read_answer(row["output"]))
        assert verdict is row["paper_correct"], row["output"]
