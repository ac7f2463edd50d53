import pytest

from ripieno import ask
from ripieno.tools.checks import check_from_tests
from support.pictures import picture
from support.scripted import consult, cut_off, final, program, scripted


def run(cot, programs, conductor="ruling", **options):
    written = [program(code) for code in programs]
    model = scripted(cot=cot, program=written, triage="puzzle", conductor=final(conductor))
    result = ask("What is it?", model=model, **options)
    return model, (result["answer"], result["status"], result["usage"]["calls"])


def test_it_returns_at_once_when_reasoning_and_a_program_agree():
    assert run(final("0.5"), ["ans = 1 / 2"])[1] == ("0.5", "agreed", 2)


def test_it_returns_at_once_when_any_answer_passes_the_check():
    assert run(final(1), ["ans = 1 + 1"], check=lambda answer: answer == "2")[1] == ("2", "verified", 2)


def test_agreement_does_not_outrank_a_check():
    model, outcome = run(final(2), ["ans = 1 + 1"], 3, check=lambda answer: answer == "3" or "Too small.")
    assert outcome[:2] == ("3", "verified")
    assert "Too small." in model.heard("conductor")[0].text


def test_an_independent_program_breaks_the_tie():
    model, outcome = run(final(1), ["ans = 1 + 1", "ans = 4 // 2"])
    assert outcome == ("2", "answered", 3)
    assert model.heard("program")[0] == model.heard("program")[1]
    assert run(final(1), ["1 / 0", "ans = 2 - 1"])[1] == ("1", "agreed", 3)


def test_the_conductor_gets_the_candidates_when_nothing_agrees():
    model, outcome = run(final(100), [f"ans = 100 + {n}" for n in range(1, 9)])
    assert outcome == ("ruling", "answered", 6)
    assert all(str(answer) in model.heard("conductor")[0][-1].text for answer in range(100, 105))


def test_two_prose_answers_are_not_enough_where_a_program_could_run():
    def outcome(**options):
        model = scripted(final(1), conductor=final("ruling"))
        return ask("q", model=model, agents=["cot", "step-back"], **options)["answer"]

    assert (outcome(), outcome(sandbox="off")) == ("ruling", "1")


def test_the_three_image_methods_must_all_agree():
    def outcome(replies):
        model = scripted(["scene", "parts", *map(final, replies)], triage="name", conductor=final("ruling"))
        return ask("q", model=model, images=[picture()])["answer"]

    assert (outcome("AAA"), outcome("AAB")) == ("A", "ruling")


@pytest.mark.parametrize(
    ("cot", "code"),
    [
        (final("def double(n):\n    return 2 * n"), "ans = 2 * 4"),
        (final("```js\nconst double = n => 2 * n\n```"), "ans = 2 * 4"),
        (program("print(2 * int(input()))"), "ans = 2 * 4"),
        (final("Light scatters. " * 40), "ans = 'scattering'.title()"),
        ("Because ice is less dense.", "ans = 'It floats' if 0.9 < 1 else 'It sinks'"),
        (final("An old pond\nA frog"), "ans = 'Another poem'"),
    ],
)
def test_a_programs_output_never_stands_in_for_code_or_a_text(cot, code):
    assert run(cot, [code], "the whole text")[1] == ("the whole text", "answered", 4)


def test_programs_that_try_out_a_requested_expression_do_not_replace_it():
    assert run(final("s[::-1]"), ["ans = 'hello'[::-1]"], "s[::-1]")[1][0] == "s[::-1]"


@pytest.mark.parametrize("author", ["cot", "program", "conductor"])
def test_under_tests_the_code_is_the_answer_whoever_wrote_it(author):
    right, wrong = "def one():\n    return 1", "def one():\n    return 2"
    code = {name: right if name == author else wrong for name in ("cot", "program", "conductor")}
    check = check_from_tests("from solution import one\ndef test_one():\n    assert one() == 1")
    reasoned = f"{program(code['cot'])}\n{program('one()')}\n{final('See above.')}"
    _, outcome = run(reasoned, [code["program"]], f"Here:\n{program(code['conductor'])}", check=check)
    assert outcome[:2] == (right, "verified")


def test_at_a_limit_a_majority_is_the_answer():
    model = scripted(cot=final(1), program=program("ans = 1 + 1"), conductor="Hm.")
    result = ask("q", model=model, agents=["cot", "cot", "program"], max_calls=3)
    assert (result["answer"], result["stop"]) == ("1", "calls")


def test_at_a_limit_a_disagreement_is_no_answer():
    assert run(final(1), ["ans = 1 + 1"], max_calls=2)[1] == (None, "unanswered", 2)


def stuck(cot, programs, conductor="Hm.", triage="puzzle", **options):
    written = [program(code) for code in programs]
    model = scripted(
        "Noted.", cot=cot, program=written, triage=triage, conductor=conductor, other=cut_off("A")
    )
    result = ask("q", model=model, **options)
    return result["answer"], result["stop"], len(model.heard("conductor"))


def test_the_conductor_is_given_up_after_two_format_errors_in_a_row():
    assert stuck(final(1), ["ans = 1 + 1", "1 / 0"]) == (None, "rounds", 2)


def test_format_errors_that_are_not_in_a_row_do_not_end_it():
    turns = ["Hm.", consult("Expert Poet", "Think."), "Hm.", final(3)]
    assert stuck(final(1), ["ans = 1 + 1", "1 / 0"], turns) == ("3", "done", 4)


@pytest.mark.parametrize(
    ("cot", "programs", "answer"),
    [
        ("I can't tell.", ["ans = 1 + 1", "1 / 0"], "2"),
        ("I can't tell.", ["ans = 'Paris'"], "Paris"),
        (final(1), ["1 / 0"], "1"),
        (final("s[::-1]"), ["ans = 'hello'[::-1]"], "s[::-1]"),
    ],
)
def test_where_the_conductor_gives_no_answer_a_majority_of_the_votes_cast_stands(cot, programs, answer):
    assert stuck(cot, programs) == (answer, "rounds", 2)


@pytest.mark.parametrize(
    ("cot", "code", "options"),
    [
        (program("def double(x):\n    return 2 * x"), "ans = 2 * 4", {}),
        (final("A poem of the sea."), "1 / 0", {"triage": "poetry"}),
        (final(1), "1 / 0", {"check": lambda answer: False}),
    ],
)
def test_a_trial_output_a_summary_or_a_rejected_answer_is_not_fallen_back_on(cot, code, options):
    assert stuck(cot, [code], **options) == (None, "rounds", 2)
