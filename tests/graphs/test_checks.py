import pytest

from ripieno import InputError, ask
from support.scripted import debaters, final, program, scripted

EVEN = "def check(answer):\n    return int(answer) % 2 == 0 or 'It must be even.'"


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
        ({"check": EVEN, "sandbox": "off"}, "sandbox"),
    ],
)
def test_a_check_that_cannot_work_is_refused_before_any_call(options, message):
    model = scripted(final(4))
    with pytest.raises(InputError, match=message):
        ask("q", strategy="cot", model=model, **options)
    assert model.prompts == []
