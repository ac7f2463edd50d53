import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.answers.forms.table import FORMS
from ripieno.answers.replies.marks import read_answer
from ripieno.answers.replies.programs import read_program
from ripieno.answers.replies.statement import Invitation
from ripieno.methods.conductor import FORMAT_ERROR
from ripieno.methods.turns import read_turn
from support.scripted import consult, final

Q = '"""'
CODE_WITH_QUOTES = [
    f"def f():\n    {Q}One line.{Q}\n    return 1",
    f"def f():\n    {Q}\n    Args:\n    {Q}\n    return 1",
    f"{Q}\nA module's docstring.\n{Q}\nimport os",
    f"import os\n{Q}\nNotes in the middle.\n{Q}\nx = 1",
    f"prompt = {Q}\nAnswer:\n{Q}",
    f"QUOTES = '{Q}'",
    f"def f():\n    return 1\n{Q}The end.{Q}",
]


@pytest.mark.parametrize("code", CODE_WITH_QUOTES)
def test_code_with_triple_quotes_survives_as_answer_and_as_instruction(code):
    assert read_turn(f"Here:\n{final(code)}\nThanks.").answer == code
    assert read_answer(final(code)) == code
    both = read_turn(f"{consult('A', code)}\n\n{consult('B', 'next')}")
    assert both.consultations == (("Expert A", code), ("Expert B", "next"))


@pytest.mark.parametrize(
    "name",
    ["Chess Analyst", "Fact-Checker", "Mathematician (Verification)", "in Old Norse [2]", "Children's Poet"],
)
def test_any_words_are_a_name(name):
    assert read_turn(consult(name, "go")).consultations == ((f"Expert {name}", "go"),)


@pytest.mark.parametrize(
    "dressed",
    ["**{}:**\n{q}\nx\n{q}", "**{}**:\n\n{q}\nx\n{q}", "### {}:\n{q}x{q}", "`{}:` {q}x{q}.",
     "```\n{}:\n{q}\nx\n{q}\n```",
     "{}:\r\n{q}\r\nx\r\n{q}\r\n", "{}:\n```\n{q}\nx\n{q}\n```", "  {}:\n  {q}\n  x\n  {q}"],
)  # fmt: skip
def test_markers_dressed_in_markdown(dressed):
    assert read_turn(dressed.format(">> FINAL ANSWER", q=Q)).answer == "x"
    assert read_turn(dressed.format("Expert Poet", q=Q)).consultations == (("Expert Poet", "x"),)


def test_a_copy_of_the_form_is_no_answer():
    assert read_turn(FORMAT_ERROR.rpartition("\n\nor\n\n")[2]).answer is None
    assert read_answer(FORMS["exact"].instruction("reasoned", Invitation())) is None
    assert read_turn(final("the answer is 4")).answer == "the answer is 4"


def test_a_closed_fence_may_stand_for_the_quotes_of_a_final_answer():
    assert read_turn(">> FINAL ANSWER:\n```python\nx = 1\n```").answer == "x = 1"
    assert read_turn(">> FINAL ANSWER:\n```python\nx = 1").answer is None


def test_an_answer_waits_for_the_consultation_beside_it():
    for text in (f"{consult('A', 'go')}\n{final(1)}", f"{final(1)}\n{consult('A', 'go')}"):
        turn = read_turn(text)
        assert (turn.consultations, turn.answer) == ((("Expert A", "go"),), None)


def test_invented_output_is_dropped_with_all_after_it():
    turn = read_turn(f"{consult('A', 'go')}\n\nExpert A's output:\n{Q}\n7\n{Q}\n{final(7)}")
    assert (turn.text, len(turn.consultations), turn.answer) == (consult("A", "go"), 1, None)
    assert read_turn(f"Hm.\n**Expert A's output:** 7\n{final(7)}") == read_turn("Hm.")


def test_output_and_markers_quoted_inside_an_instruction_are_text():
    instruction = f"Check this.\nExpert A's output:\n{Q}\n7\n{Q}\nEnd with\n{final('yes or no')}"
    assert read_turn(consult("B", instruction)).consultations == (("Expert B", instruction),)


def test_a_quoted_aside_after_a_block_is_not_part_of_it():
    assert read_turn(f"{final(7)}\n\nMy notes:\n{Q}\nwhatever\n{Q}").answer == "7"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The answer is 7.",
        ">> FINAL ANSWER: 7",
        "\\boxed{7}",
        final(""),
        f"Expert A:\n{Q}\ncut off",
        f"Expert A:\n{Q}\nno end\n\n{consult('B', 'go')}",
        f">> FINAL ANSWER:\n{Q}\ndef f():\n    {Q}",
        f">> FINAL ANSWER:\n{Q}\ntext = {Q}",
        f"{final(6)}\nNo, wait.\n>> FINAL ANSWER:\n{Q}\n7",
    ],
)
def test_anything_incomplete_is_no_action(text):
    turn = read_turn(text)
    assert (turn.consultations, turn.answer) == ((), None)


PIECES = [Q, "\n", "\r\n", "Expert A:", "Expert A's output:", ">> FINAL ANSWER:", "```", "python", " ", "**",
          "\\boxed{", "}", "'", "\\", ":", "x", "Expert "]  # fmt: skip
replies = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40).map("".join)
words = st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=12)


@given(replies)
def test_any_text_gives_one_action_or_none_and_its_history_reads_the_same(text):
    turn = read_turn(text)
    assert not (turn.consultations and turn.answer)
    assert turn.answer != "" and all(instruction for _, instruction in turn.consultations)
    assert turn.text in text
    assert read_turn(turn.text) == turn
    assert read_answer(text) != "" and read_program(text) != ""


@given(st.lists(st.tuples(words, words), min_size=1, max_size=5), words)
def test_consultations_come_back_in_order(asked, prose):
    text = f"\n{prose}\n".join(consult(name, instruction) for name, instruction in asked)
    assert read_turn(text).consultations == tuple((f"Expert {name}", body) for name, body in asked)


def test_a_long_label_is_read_once_however_many_quotes_follow():
    assert read_turn("x" * 1_000_000 + ":\n" + f"```{Q}\n" * 100_000).answer is None


def lines_executed(text):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        read_turn(text), read_answer(text), read_program(text)
    finally:
        sys.settrace(None)
    return count


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_work_is_linear_in_length(piece):
    assert lines_executed(piece * 80) <= 5 * lines_executed(piece * 20)


@pytest.mark.parametrize("piece", [*PIECES, "Expert A:\n" + Q, "final answer ", "> "])
@pytest.mark.slow
def test_no_pattern_backtracks_on_a_long_run_of_one_piece(piece):
    """Quadratic matching, which counting lines can't see, would take hours here."""
    text = piece * (500_000 // len(piece)) + "!"
    assert read_turn(text).answer is None and read_program(text) is None
    assert read_answer(f"{text}\n\\boxed{{7}}") in ("7", None)
