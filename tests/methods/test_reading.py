from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.answers.reading import read_answer, read_program
from ripieno.methods.judge import read_verdict
from ripieno.methods.votes import answer_key
from support.scripted import final, program


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (f"{final(16)}\nWait.\n{final(18)}", "18"),
        (f"{final(1)} \n\\boxed{{2}}", "1"),
        ("\\boxed{1} or rather \\boxed{\\frac{1}{\\sqrt{2}}}.", "\\frac{1}{\\sqrt{2}}"),
        ("\\boxed{\\{1, 2\\}}", "\\{1, 2\\}"),
        ("\\boxed{1", None),
        (final(program("def f():\n    return 1")), "def f():\n    return 1"),
        ("Work.\n**Final answer:** 42", "42"),
        (">> FINAL ANSWER:\n```\n42\n```", "42"),
        (">> FINAL ANSWER: 42\nor perhaps 43", None),
        ("It is 42.", None),
        ("It is west.\nAnswer: B", "B"),
        ("Answer: B\nOr is it?", None),
    ],
)
def test_read_answer(reply, answer):
    assert read_answer(reply) == answer


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (f"{program('a')}\nBetter:\n{program('b')}\nOutput:\n```\n7\n```", "b"),
        ("```\nans = 1\n```", "ans = 1"),
        ("1. Run:\n   ```Python\n   if x:\n       y\n   ```", "if x:\n    y"),
        ("```bash\nls\n```", None),
        ("```python\ncut off", None),
    ],
)
def test_read_program(reply, code):
    assert read_program(reply) == code


@pytest.mark.parametrize(
    "same",
    [
        ["1/2", "0.5", ".50", "$\\frac{1}{2}$", "\\boxed{0.5}"],
        ["84605", "84,605", "84605.0", "**84605**", "84605.", "$84,605"],
        ["-3", "\N{MINUS SIGN}3"],
        ["0.3", str(0.1 + 0.2)],
        ["Paris", "paris.", '"Paris"'],
        ["[1, 2]", "[1,2]"],
        ["['fig', 'pear']", "fig, pear", "fig pear"],
    ],
)
def test_equal_answers(same):
    assert len({answer_key(answer) for answer in same}) == 1


@pytest.mark.parametrize(
    "pair",
    [("18 apples", "18 pears"), ("18", "not 18"), ("Bxc4", "bxc4"), ("(1, 2)", "(2, 1)"), ("007", "7"),
     ("1,5", "15"), (str(10**30), str(10**30 + 1)), ("if a:\n  b\n  c", "if a:\n  b\nc"), ("5", "5!"),
     ("CO", "Co"), ("Hello world", "hELLO wORLD"), ("['a b', 'c']", "['a', 'b c']"),
     ("1234567890123.41", "1234567890123.44")],
)  # fmt: skip
def test_different_answers(pair):
    assert answer_key(pair[0]) != answer_key(pair[1])


@given(st.fractions(-1000, 1000, max_denominator=999), st.fractions(-1000, 1000, max_denominator=999))
def test_numbers_are_equal_exactly_when_their_values_are(first: Fraction, second: Fraction):
    assert answer_key(str(first)) == answer_key(str(float(first)))
    assert (answer_key(str(first)) == answer_key(str(second))) == (first == second)


@given(st.text() | st.text("0123456789./,e-+$\\frac{}"))
def test_any_text_has_a_key_that_ignores_its_margin(text):
    assert answer_key(text) == answer_key(f" {text}\n")


@pytest.mark.parametrize(
    ("reply", "answers", "chosen"),
    [
        (final("Candidate 2"), ["5", "7"], "7"),
        (final("7.0"), ["5", "7"], "7"),
        (final("2"), ["2", "7"], "2"),
        (final("2"), ["5", "7"], None),
        (final("2"), ["red", "blue"], "blue"),
        (final("Candidate 3"), ["5", "7"], None),
        (final("Candidate 1 or Candidate 2"), ["5", "7"], None),
        ("Candidate 2.", ["5", "7"], "7"),
        ("Candidate 1 is wrong.", ["5", "7"], None),
        ("I like them all.", ["5", "7"], None),
    ],
)
def test_read_verdict(reply, answers, chosen):
    assert read_verdict(reply, answers) == chosen
