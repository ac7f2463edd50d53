from collections import Counter
from itertools import combinations
from math import dist
from random import Random
from typing import get_args

import pytest
from click.testing import CliRunner

from ripieno.answers.evidence.meanings import MEANINGS
from ripieno.cli.main import ripieno
from ripieno.evals.report import analysis, charts, wording
from ripieno.evals.report.analysis import MentalSet
from ripieno.evals.report.comparison import differences
from ripieno.evals.report.findings import findings
from ripieno.evals.report.outcomes import Accuracy, Section
from ripieno.evals.report.page import write_page
from ripieno.evals.report.results import read_results
from ripieno.evals.report.structured import Confusion
from ripieno.state.errors import InputError
from ripieno.state.result import Status
from support.samples import add_debates, add_failure, add_marks, add_sample


def only_section(folder):
    [section] = read_results(folder).sections
    return section


def said(folder):
    section = only_section(folder)
    return dict(findings(section, differences(section)))


def test_differences_are_paired_and_say_when_a_lead_is_noise(tmp_path):
    add_marks(tmp_path, "meta", "11111111110", calls=9)
    add_marks(tmp_path, "auto", "1111111101 ", calls=3)
    add_marks(tmp_path, "cot", "10000000000")
    section = only_section(tmp_path)
    gaps = differences(section)
    close, clear = gaps["meta", "auto"], gaps["meta", "cot"]
    assert (close.shared, close.wins, close.losses, close.within_noise) == (10, 1, 0, True)
    assert (clear.wins, clear.p_value, clear.within_noise) == (9, pytest.approx(3 * 2 / 512), False)
    places = {label: point.spot.x for label, [point] in charts.against_tokens(section).series.items()}
    assert places["auto"] == pytest.approx((places["cot"] + places["meta"]) / 2, abs=0.1)
    words = said(tmp_path)
    assert words["Highest score"] == "meta got 100.0% of the 10 shared problems right."
    assert words["Beyond noise"] == "meta leads cot by 81.8 points."
    assert words["Tie"].startswith("No difference is shown between meta and auto. That does not prove them")
    assert words["Cost"].startswith("The cheapest in the tie is auto, at 33.3% of the cost of meta.")


def test_a_lead_that_one_comparison_would_show_is_a_tie_among_several(tmp_path):
    add_marks(tmp_path, "auto", "1" * 20)
    add_marks(tmp_path, "cot", "1" * 14 + "0" * 6)
    assert said(tmp_path)["Beyond noise"] == "auto leads cot by 30.0 points."
    add_marks(tmp_path, "meta", "1" * 17 + "0" * 3)
    assert "Beyond noise" not in said(tmp_path)
    assert "between auto and any of meta and cot." in said(tmp_path)["Tie"]


def test_equally_good_strategies_seldom_have_a_lead_beyond_noise(tmp_path):
    add_marks(tmp_path, "cot", "01")
    wrong, right = only_section(tmp_path).entrants["cot"].outcomes.values()
    random, false_alarms = Random(0), 0
    for _ in range(200):
        section = Section("sums", checked=False)
        for label in "abcdefgh":
            section.entrant(label).outcomes = {
                ("sums", id): random.choice([wrong, right]) for id in range(60)
            }
        false_alarms += any(not gap.within_noise for gap in differences(section).values())
    assert false_alarms <= 10


def test_the_words_compare_only_on_enough_shared_problems_and_say_how_many(tmp_path):
    add_marks(tmp_path, "auto", "1" * 50 + "0" * 10, calls=3)
    add_marks(tmp_path, "cot", "10" * 25, calls=2)
    add_marks(tmp_path, "meta", "111", calls=9)
    add_marks(tmp_path, "standard", "11000")
    assert said(tmp_path) == {
        "Highest score": "auto got 100.0% of the 50 shared problems right.",
        "Beyond noise": "auto leads cot by 50.0 points.",
        "Cost": "The cheapest of all is cot, at 66.7% of the cost of auto.",
        "Not ranked": "Too few problems are shared with meta (3 finished) and standard (5 finished).",
    }
    assert list(only_section(tmp_path).ranks) == ["auto", "cot", "meta", "standard"]


def test_a_leader_that_is_behind_on_further_problems_is_not_said_to_lead(tmp_path):
    add_marks(tmp_path, "auto", "1" * 20 + "0" * 20)
    add_marks(tmp_path, "cot", "0" + "1" * 39)
    add_marks(tmp_path, "meta", "00" + "1" * 18)
    assert said(tmp_path)["Beyond noise"].startswith(
        "On all 40 problems that both finished, cot leads auto by 47.5 points."
    )


def test_nobody_comes_first_alone_or_on_a_handful_of_problems(tmp_path):
    add_marks(tmp_path, "auto", "111")
    assert said(tmp_path) == {}
    add_marks(tmp_path, "cot", "100")
    assert list(said(tmp_path)) == ["No ranking yet"]


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        ((1, 2, 3), "auto is also the cheapest."),
        ((1, 2, 1), "auto and cot are the cheapest of all."),
        ((3, 1, 1), "The cheapest in the tie is meta, at 33.3% of the cost of auto. cot is just as cheap."),
        (
            (2, 2, 1),
            "auto and meta are the cheapest in the tie. "
            "The cheapest of all is cot, at 50.0% of the cost of auto.",
        ),
        (
            (4, 2, 1),
            "The cheapest in the tie is meta, at 50.0% of the cost of auto. "
            "The cheapest of all is cot, at 25.0% of the cost of auto.",
        ),
        (
            (2, 3, 1),
            "auto is the cheapest in the tie. The cheapest of all is cot, at 50.0% of the cost of auto.",
        ),
    ],
)
def test_the_words_say_whether_the_leader_is_the_cheapest(tmp_path, calls, words):
    marks = {"auto": "1" * 20, "meta": "0" + "1" * 19, "cot": "0" * 20}
    for label, count in zip(marks, calls, strict=True):
        add_marks(tmp_path, label, marks[label], calls=count)
    assert said(tmp_path)["Cost"] == words


@pytest.mark.parametrize(
    ("cost", "written"),
    [
        (0.0000371, "$0.0000371"),
        (0.00015, "$0.000150"),
        (0.174, "$0.174"),
        (1234.5, "$1,234.50"),
        (0, "$0.00"),
    ],
)
def test_a_cost_keeps_three_digits(cost, written):
    assert wording.dollars(cost) == written


@pytest.mark.parametrize("marks", ["1111", "0000", "1010"])
def test_twenty_equal_strategies_each_have_a_place_in_the_plot(tmp_path, marks):
    for number in range(20):
        add_marks(tmp_path, f"s{number}", marks)
    badges = charts.against_tokens(only_section(tmp_path)).badges.values()
    assert min(dist(*pair) for pair in combinations(badges, 2)) > 2 * charts.BADGE_RADIUS


def test_checked_runs_stand_apart_and_only_complete_strategies_are_pooled(tmp_path):
    add_marks(tmp_path, "cot", "10")
    add_marks(tmp_path, "cot", "111", task="words")
    add_marks(tmp_path, "meta", "111", task="words")
    add_marks(tmp_path, "cot", "11", checked=True)
    assert {
        section.title: {label: entrant.accuracy for label, entrant in section.entrants.items()}
        for section in read_results(tmp_path).sections
    } == {
        "All tasks": {"cot": Accuracy(4, 5)},
        "sums": {"cot": Accuracy(1, 2)},
        "words": {"cot": Accuracy(3, 3), "meta": Accuracy(3, 3)},
        "sums, with checks": {"cot": Accuracy(2, 2)},
    }


def test_a_failure_is_not_wrong_and_is_forgotten_once_answered(tmp_path):
    for id in (0, 2, 2):
        add_failure(tmp_path, "cot", id, "Down.")
    add_failure(tmp_path, "meta", 0, "Down.")
    add_marks(tmp_path, "cot", "11")
    results = read_results(tmp_path)
    cot, meta = results.sections[0].ranking
    assert (cot.accuracy, cot.failures, meta.failures, results.errors) == (Accuracy(2, 2), 1, 1, {"Down.": 2})
    assert "no sample finished" in write_page(tmp_path, results).read_text(encoding="utf-8")


def test_accuracy_by_status_and_the_experts_consulted(tmp_path):
    steps = [{"kind": "expert", "speaker": "Expert Poet"}, {"kind": "conductor", "speaker": "Conductor"}]
    add_marks(tmp_path, "auto", "110", status="agreed")
    add_marks(tmp_path, "auto", "   10", steps=steps)
    statuses = {each.status: each.accuracies["auto"] for each in analysis.by_status(only_section(tmp_path))}
    assert statuses == {"agreed": Accuracy(2, 3), "answered": Accuracy(1, 2)}
    assert analysis.experts(only_section(tmp_path)) == {"auto": {"Expert Poet": 2}}


def test_rounds_methods_and_mental_sets(tmp_path):
    add_debates(tmp_path, "mad-cot", ["cot"] * 3, "00 00 00 10 11")
    add_debates(tmp_path, "mad-program", ["program"] * 3, "01 10 00 00 11")
    add_debates(tmp_path, "debate", ["cot", "program"], "01 00 11 01 1")
    section = only_section(tmp_path)
    assert analysis.by_round(section.entrants["debate"]) == [Accuracy(2, 5), Accuracy(4, 5)]
    assert analysis.by_method_count(section) == {
        1: {"mad-cot": Accuracy(1, 5), "mad-program": Accuracy(2, 5)},
        2: {"debate": Accuracy(4, 5)},
    }
    assert analysis.mental_sets(section) == [
        MentalSet("mad-cot", 3, 2, {"debate": 1, "mad-cot": 0, "mad-program": 2}),
        MentalSet("mad-program", 2, 1, {"debate": 1, "mad-cot": 1, "mad-program": 0}),
    ]


def test_no_text_of_a_user_or_a_model_becomes_markup(tmp_path):
    text = "</script><img src=x><!--\ud83d"
    steps = [{"kind": "expert", "speaker": text, "round": 1, "text": text}]
    add_sample(tmp_path, text, text, True, task=text, question=text, answer=text, steps=steps)
    add_failure(tmp_path, text, 1, text)
    page = write_page(tmp_path, read_results(tmp_path)).read_text(encoding="utf-8")
    assert "&lt;img src=x&gt;" in page
    assert "<img" not in page


def test_a_folder_with_no_samples_is_refused(tmp_path):
    with pytest.raises(InputError, match="no samples"):
        read_results(tmp_path)


@pytest.mark.parametrize(
    ("cost", "topic", "words"),
    [
        (0.5, "Cost", "The cheapest in the tie is long"),
        (None, "Cost in tokens", "short is also the cheapest"),
    ],
)
def test_the_cheapest_goes_by_cost_where_every_cost_is_known(tmp_path, cost, topic, words):
    add_marks(tmp_path, "long", "1" * 10, calls=9)
    usage = {"calls": 1, "input_tokens": 1, "output_tokens": 1, "cost": cost}
    add_marks(tmp_path, "short", "1" * 10, usage=usage)
    assert said(tmp_path)["Highest score"].startswith("short and long each got 100.0%")
    assert said(tmp_path)[topic].startswith(words)


def test_all_that_share_the_lowest_price_are_named(tmp_path):
    add_marks(tmp_path, "auto", "1" * 20, calls=2000)
    add_marks(tmp_path, "cot", "0" * 20, calls=1000)
    add_marks(tmp_path, "standard", "0" * 20, calls=1001)
    assert said(tmp_path)["Cost"] == "The cheapest of all are cot and standard, at 50.0% of the cost of auto."


def test_the_terminal_gives_each_status_its_interval_and_meaning(tmp_path):
    add_marks(tmp_path, "auto", "1" * 56, status="agreed")
    add_marks(tmp_path, "auto", " " * 56 + "10" * 10, status="disputed")
    add_sample(tmp_path, "auto", 99, False, status="unanswered")
    output = CliRunner().invoke(ripieno, ["report", str(tmp_path)]).stdout
    assert {" ".join(line.split()) for line in output.splitlines()} >= {
        "agreed auto 56/56 100.0% 93.6–100.0 up to 6.4%",
        "disputed auto 10/20 50.0% 29.9–70.1 29.9% to 70.1%",
        "unanswered auto 0/1 0.0% all",
        "agreed: Independent evidence supports it, and nothing was found against it.",
    }
    assert tuple(MEANINGS) == get_args(Status)


def test_rounding_never_hides_a_mistake_or_the_risk_of_one():
    assert [*map(wording.percent, (0, 0.0001, 0.9999, 1))] == ["0.0%", "0.1%", "99.9%", "100.0%"]
    assert wording.interval(Accuracy(20_000, 20_000)) == "99.9–100.0"


@pytest.mark.parametrize(
    ("pairs", "words"),
    [
        ("aa ab ab ba ba cd cd cd", "The most confused pair is a and b, with 4 of 7 mistakes."),
        ("ab a- a-", "The most confused pair is a and b, with 1 of 3 mistakes."),
        ("ba cd", "The most confused pairs are a and b; c and d. Each has 1 of 2 mistakes."),
        ("ab ac ad ae", "No pair stands out: 4 pairs each have 1 of 4 mistakes."),
        ("aa b-", "No label was taken for another."),
    ],
)
def test_a_sentence_names_the_most_confused_pair(pairs, words):
    counts = Counter((expected, None if given == "-" else given) for expected, given in pairs.split())
    assert Confusion(counts).summary == words
