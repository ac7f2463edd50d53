import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.answers.forms.table import FORMS
from ripieno.answers.replies.marks import read_answer
from ripieno.methods.judge import read_verdict
from support.scripted import final, program

PIECES = ["Answer: 3\n", "\\boxed{", "}", "**", "\n", "Final answer:", "so ", "1"]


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
        ("**Answer: 12**", "12"),
        ("**Answer**: **12** apples", "12 apples"),
        ("Answer: 2*3*4 + a**2 + b**2", "2*3*4 + a**2 + b**2"),
        ("Answer: `__init__`", "__init__"),
        ("So \\boxed{3}. That skipped a step.\nFinal answer: 12", "12"),
        ("Answer: 3\n\nThat skipped a step, so it is \\boxed{12}.", "12"),
        (f"{final(3)}\nWait.\nFinal answer: 12", "12"),
        ("Final answer: 12\nI hope that this helps!", "12"),
        ("Final answer: 12\r\n\r\nAsk if you want all 3 steps.", "12"),
        ("## Final Answer\n\n**12**\n\nGood luck!", "12"),
        ("Final answer:\n1. Fig\n2. Pear", "1. Fig\n2. Pear"),
        ("Final answer: fig\npear", None),
        ("Final answer: 12\n\nWait, that is wrong.", None),
        (program("answer: int = 3"), None),
        ("42", "42"),
        ("Final answer:\n\n1. Mercury\n\n2. Venus", "1. Mercury\n\n2. Venus"),
        ("Final answer:\nAlice\nBob.", "Alice\nBob."),
        ("Final answer:\n3\n5", "3\n5"),
        ("Final answer: Paris\n\nLet me know if you need more.", "Paris"),
        ("Final answer: The roots are\n\n$$x=2,3$$", None),
        ("So \\boxed{12}\n\n**Final answer:** The number of apples is\n\n**12**", "12"),
        ("The roots are $\\boxed{2}$ and $\\boxed{3}$.", "2, 3"),
        ("Final answer: 12\n(That is 3 boxes of 4.)", "12"),
        ("✅ **Answer: 12**\n\nNo other value works.", "12"),
        (final("**64**"), "64"),
        (f"{final(12)}\nWait, that is wrong. It is 13.", None),
    ],
)
def test_read_answer(reply, answer):
    assert read_answer(reply) == answer


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.integers())
def test_the_last_answer_line_wins_whatever_came_before(before, number):
    assert read_answer(f"{before}\n\n**Final answer: {number}**\n\nI hope that this helps!") == str(number)


@pytest.mark.timeout(20)
@pytest.mark.parametrize("piece", [*PIECES, "```python\n", "```\n", '"""', ">> FINAL ANSWER:\n", "`", " "])
@pytest.mark.slow
def test_a_long_reply_does_not_stall_the_reader(piece):
    assert read_answer(f"{piece * 100_000}\n{final(7)}") in ("7", None)
    assert read_answer(f"Answer: {piece * 100_000}") != "7"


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
    assert read_verdict(reply, answers, FORMS["exact"]) == chosen
