import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.answers.evidence.candidates import candidates_in
from ripieno.answers.forms import FORMS
from ripieno.methods.policy import MOST_ATTEMPTS, Accept, Escalate, GiveUp, Progress, Sample, decide


def counted(answers):
    steps = [
        {"kind": "agent", "round": 1, "seat": seat, "method": "cot", "answer": answer}
        for seat, answer in enumerate(answers)
    ]
    return candidates_in(steps, FORMS["exact"], checked=False)


def test_an_answer_joins_a_group_only_if_it_equals_all_in_it():
    found = counted(["47.3", "47.25", "47.34", "18 apples", "18", "18 pears"])
    assert [[vote.answer for vote in one.support] for one in found] == [
        ["47.3", "47.25"],
        ["18 apples", "18"],
        ["47.34"],
        ["18 pears"],
    ]


@pytest.mark.parametrize(
    ("answers", "progress", "decision"),
    [
        ("12", {}, Sample(2)),
        ("1-", {}, Sample(1)),
        ("121", {}, Sample(1)),
        ("12", {"calls_left": 1}, Sample(1)),
        ("----", {}, Escalate()),
        ("----", {"escalated": True}, GiveUp()),
        ("1212", {"has_judge_model": True}, Escalate()),
        ("121212121", {}, Sample(1)),
        ("1212121212", {}, Escalate()),
    ],
)
def test_what_follows_an_open_question(answers, progress, decision):
    candidates = counted([None if answer == "-" else answer for answer in answers])
    assert (
        decide(candidates, Progress(**{"attempts": len(answers), "calls_left": 99, **progress})) == decision
    )


@given(st.lists(st.sampled_from(["1", "2", "3", None]), min_size=10, max_size=10), st.integers(0, 12))
def test_the_policy_ends_within_its_budget_and_loses_no_answer(answers, calls):
    made, escalated = 0, False
    while True:
        candidates = counted(answers[:made])
        decision = decide(candidates, Progress(made, calls - made, escalated))
        if not isinstance(decision, Sample | Escalate):
            break
        escalated, made = decision == Escalate(), made + getattr(decision, "count", 0)
    assert made <= min(calls, MOST_ATTEMPTS)
    assert isinstance(decision, Accept) == bool(candidates)
    assert not candidates or decision.candidate.votes == candidates[0].votes
