import random

import pytest

from ripieno.answers.evidence.confidence import Opinion, confidence
from ripieno.answers.replies.certainty import read_certainty, without_certainty
from ripieno.answers.replies.marks import read_answer
from support.scripted import final

FOR, AGAINST = Opinion(True), Opinion(False)


def test_one_bare_opinion_has_none():
    assert confidence([FOR]) is None and confidence([]) is None


def test_each_kind_of_evidence_moves_it_the_right_way():
    two = confidence([FOR, FOR])
    higher = [
        confidence([FOR] * 3),
        confidence([FOR, Opinion(True, certainty=0.99)]),
        confidence([FOR, Opinion(True, probability=1.0)]),
        confidence([FOR, FOR], passed_check=True),
    ]
    lower = [
        confidence([FOR] * 3 + [AGAINST]),
        confidence([FOR, Opinion(True, weight=0.5)]),
        confidence([FOR, Opinion(True, certainty=0.6)]),
        confidence([FOR, Opinion(True, probability=0.6)]),
        confidence([FOR, FOR], doubts=1),
    ]
    assert max(lower) < two < min(higher)


def test_it_stays_between_0_and_1():
    chance = random.Random(0)
    for _ in range(300):
        figures = lambda: chance.choice([None, 0, 1, chance.random()])  # noqa: E731
        opinions = [
            Opinion(chance.random() < 0.5, 1, figures(), figures()) for _ in range(chance.randint(2, 12))
        ]
        assert 0 <= confidence(opinions, chance.choice([0, 1, 10_000])) <= 1


@pytest.mark.parametrize(
    ("stated", "certainty"),
    [
        *[
            (0.9, 0.9),
            (1, 1),
            (0, 0),
            (85, 0.85),
            (" **0.9**", 0.9),
            ("0,9", 0.9),
            (".5", 0.5),
            ("5 %", 0.05),
        ],
        *[
            (odd, None)
            for odd in ("high", 1.5, 8, -0.1, 101, 10**400, float("nan"), True, None, [0.9], "8/10", "")
        ],
    ],
    ids=lambda one: str(one)[:10],
)
def test_a_certainty_is_a_figure_or_a_percentage(stated, certainty):
    assert read_certainty(stated) == certainty


def test_however_it_is_stated_the_answer_and_the_working_stay_whole():
    chance = random.Random(0)
    for _ in range(300):
        figure = chance.randrange(101) / 100
        stated, certainty = chance.choice(
            [
                (f"<certainty>{figure}</certainty>", figure),
                (f"<Certainty>\n{figure:.0%}\n</Certainty>", figure),
                (f"<certainty>{figure}", figure),
                (f"**Certainty:** {figure}", figure),
                ("<certainty>high, as it is plain</certainty>", None),
            ]
        )
        lines = ["Six sevens.", "So it is 42.", chance.choice([final("42"), "Answer: 42"])]
        lines.insert(chance.randrange(4), stated)
        text, read = without_certainty("\n".join(lines))
        assert (read, read_answer(text)) == (certainty, "42")
        assert text.split() == " ".join(line for line in lines if line != stated).split()


def test_noise_gives_no_error_and_no_figure_out_of_range():
    chance = random.Random(1)
    pieces = [
        "<certainty>",
        "</certainty>",
        "Certainty:",
        "\n",
        " ",
        "0",
        "9",
        ".",
        ",",
        "%",
        "٣",
        "```",
        '"""',
    ]
    for _ in range(2000):
        reply = "".join(chance.choices(pieces, k=chance.randrange(12)))
        text, certainty = without_certainty(reply)
        assert len(text) <= len(reply) and (certainty is None or 0 <= certainty <= 1)


@pytest.mark.parametrize(
    "reply", [final("Cause: rust\nCertainty: 0.4"), "```xml\n<certainty>1</certainty>\n```"]
)
def test_an_answer_or_code_that_speaks_of_certainty_is_left_alone(reply):
    assert without_certainty(reply) == (reply, None)
