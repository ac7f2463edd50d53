import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.answers.evidence.record import gather
from ripieno.answers.forms.table import FORMS
from ripieno.methods.policy import MOST_ATTEMPTS, Compare, Conclude, Consult, Progress, Sample, decide


def counted(answers):
    steps = [
        {"kind": "agent", "round": 1, "seat": seat, "method": "cot", "whole": False, "answer": answer}
        for seat, answer in enumerate(answers)
    ]
    return gather(steps, FORMS["exact"], question="How many apples, or pears?")


def test_an_answer_joins_a_group_only_if_it_equals_all_in_it():
    found = counted(["47.3", "47.25", "47.34", "18 apples", "18", "18 pears"]).candidates
    assert [[vote.answer for vote in one.support] for one in found] == [
        ["47.3", "47.25"],
        ["18 apples", "18"],
        ["47.34"],
        ["18 pears"],
    ]


@pytest.mark.parametrize(
    ("answers", "progress", "decision"),
    [
        ("12", {}, Sample(2, "reasoning")),
        (["MIT", "BSD"], {}, Compare()),
        ("1-", {}, Sample(1, "reasoning")),
        ("121", {}, Sample(1, "reasoning")),
        ("12", {"calls_left": 1}, Sample(1, "reasoning")),
        ("----", {}, Consult()),
        ("----", {"escalated": True, "must_pass": True}, Conclude(None, "No answer passed.", "rounds")),
        ("1212", {"has_judge_model": True}, Consult()),
        ("121212121", {}, Sample(1, "reasoning")),
        ("1212121212", {}, Consult()),
    ],
)
def test_what_follows_an_open_question(answers, progress, decision):
    evidence = counted([None if answer == "-" else answer for answer in answers])
    assert decide(evidence, Progress(**{"calls_left": 99, **progress})) == decision


@given(st.lists(st.sampled_from(["1", "2", "3", None]), min_size=10, max_size=10), st.integers(0, 12))
def test_the_policy_ends_within_its_budget_and_loses_no_answer(answers, calls):
    made, escalated = 0, False
    while True:
        evidence = counted(answers[:made])
        decision = decide(evidence, Progress(calls - made, escalated, must_pass=True))
        if not isinstance(decision, Sample | Consult):
            break
        escalated, made = decision == Consult(), made + getattr(decision, "count", 0)
    assert made <= min(calls, MOST_ATTEMPTS)
    assert (decision.answer is not None) == bool(candidates := evidence.candidates)
    assert not candidates or evidence.candidate(decision.answer).votes == candidates[0].votes
