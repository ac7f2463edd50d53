import pytest
from click.testing import CliRunner

from ripieno import InputError, ask
from ripieno.cli.main import ripieno
from ripieno.tools.checks import check_from_tests
from support.scripted import debaters, final, program, scripted

EVEN = "def check(answer):\n    return int(answer) % 2 == 0 or 'It must be even.'"
UNCOLLECTED = "import solution\nclass Double:\n    def test_four(self): assert solution.double(4) == 8"


def test_the_conductor_hears_the_reason_and_tries_again():
    model = scripted([final(3), final(4)])
    result = ask("q", strategy="meta", model=model, check=EVEN)
    assert (result["answer"], result["status"], result["stop"]) == ("4", "verified", "done")
    assert "It must be even." in model.prompts[1][-1].text


def test_debaters_hear_the_reason_and_a_passing_minority_wins():
    model = debaters(3, 3, "", program=[program("ans = 5"), program("ans = 4")])
    assert ask("q", strategy="debate", model=model, check=EVEN)["answer"] == "4"
    assert "It must be even." in model.heard("cot")[1][-1].text


def test_a_verified_answer_is_not_lost_to_a_worse_round():
    result = ask("q", strategy="debate", model=scripted([final(4), final(3)]), agents=["cot"], check=EVEN)
    assert (result["answer"], result["status"]) == ("4", "verified")


def test_of_equal_votes_only_the_text_that_passed_is_returned():
    result = ask("q", strategy="debate", model=debaters("4.0", "4.0", "ans = 4"), check=EVEN)
    assert result["answer"] == "4"


def test_a_check_may_take_the_question():
    result = ask(
        "7", strategy="cot", model=scripted(final(7)), check=lambda answer, question: answer == question
    )
    assert result["status"] == "verified"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"check": "def check(answer):\n    assert answer"}, "return True"),
        ({"check": "def check(:"}, "(?i)syntax|line 1"),
        ({"check": "def check(answer): return math.isfinite(float(answer))"}, "`math`"),
        ({"check": check_from_tests(UNCOLLECTED)}, "never runs test_four"),
        ({"check": EVEN, "sandbox": "off"}, "sandbox"),
    ],
)
def test_a_check_that_cannot_work_is_refused_before_any_call(options, message):
    model = scripted(final(4))
    with pytest.raises(InputError, match=message):
        ask("q", strategy="cot", model=model, **options)
    assert model.prompts == []


@pytest.mark.parametrize(("line", "most_calls"), [("import absent", 0), ("if answer: import absent", 20)])
def test_a_broken_check_stops_a_batch_and_says_why(openai, tmp_path, line, most_calls):
    openai.reply = lambda body: final(4)
    (tmp_path / "check.py").write_text(f"def check(answer):\n    {line}\n    return True")
    (tmp_path / "rows.csv").write_text("question\n" + "".join(f"q{row}\n" for row in range(100)))
    options = ["--check", "check.py", "--out", "out.csv", "-s", "cot", "--concurrency", "1"]
    result = CliRunner().invoke(ripieno, ["batch", "rows.csv", *options])
    assert result.exit_code == 2
    assert len(openai.requests) <= most_calls
    assert "No module named 'absent'" in result.stderr
