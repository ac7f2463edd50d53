"""A user's own file of questions, through the command."""

import json
from pathlib import Path

import pytest

from ripieno.evals.tasks import own_questions
from support.command_line import cli
from support.openai_mock import error
from support.scripted import final

TURNS = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "I am in Oslo."},
    {"role": "assistant", "content": "Noted."},
    {"role": "user", "content": [{"type": "text", "text": "Where am I?"}]},
]


def write(*rows):
    Path("mine.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def evaluate(*flags, strategy="cot"):
    return cli("eval", "mine.jsonl", "-s", strategy, "--out", "out", *flags)


def samples():
    return [json.loads(line) for line in Path("out/samples.jsonl").read_text().splitlines()]


def marks():
    return [sample["correct"] for sample in samples()]


def test_a_list_of_targets_is_asked_about_and_then_read_as_the_user_says(openai):
    openai.reply = final("Rotterdam")
    write({"question": "Which port?", "answer": ["Rotterdam", "Port of Rotterdam"]})
    asked = evaluate()
    assert (asked.exit_code, openai.requests) == (2, [])
    assert "line 1" in asked.stderr and "--list-targets any" in asked.stderr
    evaluate("--list-targets", "any")
    assert marks() == [True]
    evaluate("--list-targets", "whole")
    assert (marks(), len(openai.requests)) == ([False], 1)


@pytest.mark.parametrize(("answer", "correct"), [(64, True), (8, False)])
def test_a_worked_solutions_result_is_the_target(openai, answer, correct):
    openai.reply = final(answer)
    write({"question": "Eight eights?", "answer": "8 * 8 = <<8*8=64>>64\n#### 64"})
    evaluate()
    assert marks() == [correct]


def test_a_corrected_target_rescores_every_strategy_with_no_call(openai):
    openai.reply = final(4)
    write({"question": "2 + 2?", "answer": "5"}, {"question": "1 + 3?", "answer": "4"})
    evaluate("-s", "mad", "-j", "1")
    before, calls = samples(), len(openai.requests)
    write({"question": "2 + 2?", "answer": "4"}, {"question": "1 + 3?", "answer": "4"})
    assert "mark of 2 earlier samples" in evaluate().stderr
    assert (marks(), len(openai.requests)) == ([True] * 4, calls)
    assert [sample["correct_by_round"] for sample in samples() if sample["strategy"] == "mad"] == [
        [True] * 2
    ] * 2
    assert [(sample["steps"], sample["usage"]) for sample in samples()] == [
        (s["steps"], s["usage"]) for s in before
    ]


def test_a_corrected_scorer_rescores_too_but_a_changed_question_is_refused(openai, monkeypatch):
    openai.reply = final(4)
    write({"question": "2 + 2?", "answer": "4"})
    with monkeypatch.context() as faulty:
        faulty.setattr(own_questions, "matches", lambda target, answer: False)
        evaluate()
    assert marks() == [False]
    evaluate()
    write({"question": "2 + 3?", "answer": "5"})
    assert "data has changed" in evaluate().stderr
    assert (marks(), len(openai.requests)) == ([True], 1)


def test_a_grader_marks_what_no_rule_could_once_and_its_cost_is_apart(openai):
    def reply(body):
        if body["model"] == "grader":
            return "1" if "It floats" in str(body) else error(401) if len(openai.requests) < 6 else "0"
        return final(
            {"A?": "It floats", "B?": "Heavy", "C?": "Ice is lighter"}[body["messages"][0]["content"][:2]]
        )

    openai.reply = reply
    write(*({"question": question, "answer": "Ice is lighter"} for question in ("A?", "B?", "C?")))
    evaluate("-j", "1")
    assert evaluate("-j", "1", "--grader", "openai:grader").exit_code == 3
    for _ in range(2):
        assert evaluate("--grader", "openai:grader").exit_code == 0
    assert (marks(), len(openai.requests)) == ([True, False, True], 6)
    assert [(s["usage"]["calls"], s.get("grader_usage", {}).get("calls")) for s in samples()] == [
        (1, 1),
        (1, 1),
        (1, None),
    ]
    assert "Give --grader openai:grader again" in evaluate().stderr


@pytest.mark.parametrize("command", [["eval", "--out", "out"], ["batch", "--out", "out.csv"]])
@pytest.mark.parametrize(
    ("row", "sent"),
    [
        (
            {"input": TURNS},
            ["system Be brief.", "user I am in Oslo.", "assistant Noted.", "user Where am I?"],
        ),
        ({"input": json.dumps(TURNS[1:2])}, ["user I am in Oslo."]),
        ({"instruction": "Translate.", "input": "Hei"}, ["user Translate.\n\nHei"]),
        ({"Instruction": "Greet.", "input": ""}, ["user Greet."]),
        ({"instruction": "Greet."}, ["user Greet."]),
    ],
)
def test_all_that_a_row_asks_is_sent_as_it_was_meant(openai, command, row, sent):
    openai.reply = final("Oslo")
    write(row | {"output": "Oslo"})
    assert cli(*command, "mine.jsonl", "-s", "cot").exit_code == 0
    [request] = openai.requests
    heard = [f"{message['role']} {message['content']}" for message in request["messages"]]
    assert heard[:-1] == sent[:-1] and heard[-1].startswith(sent[-1] + "\n\n")


@pytest.mark.parametrize(
    ("turns", "cause"), [(TURNS[:3], "must end with the user's"), ([{"role": "tool"}], "a turn must have")]
)
def test_turns_that_cannot_be_sent_are_refused_with_their_line(openai, turns, cause):
    write({"input": turns, "target": "x"})
    said = evaluate().stderr
    assert "line 1" in said and cause in said


def test_a_changed_earlier_turn_is_a_changed_question(openai):
    write({"input": TURNS, "target": "Oslo"})
    evaluate()
    write({"input": TURNS[1:], "target": "Oslo"})
    assert "data has changed" in evaluate().stderr
