import pytest

from ripieno.evals.report import analysis, charts
from ripieno.evals.report.analysis import MentalSet
from ripieno.evals.report.outcomes import Accuracy
from ripieno.evals.report.page import write_page
from ripieno.evals.report.results import read_results
from ripieno.state.errors import InputError
from support.samples import add_debates, add_failure, add_marks, add_sample


def only_section(folder):
    [section] = read_results(folder).sections
    return section


def test_differences_are_paired_and_say_when_a_lead_is_noise(tmp_path):
    add_marks(tmp_path, "meta", "1111111110", calls=9)
    add_marks(tmp_path, "auto", "111111101 ", calls=3)
    add_marks(tmp_path, "cot", "1000000000")
    section = only_section(tmp_path)
    gaps = analysis.differences(section)
    close, clear = gaps["meta", "auto"], gaps["meta", "cot"]
    assert (close.shared, close.wins, close.losses, close.within_noise) == (9, 1, 0, True)
    assert (clear.points, clear.p_value, clear.within_noise) == (80, pytest.approx(2 / 256), False)
    buy = analysis.best_buy(section)
    assert (buy.label, buy.calls, buy.tokens, buy.cost) == ("auto", 3, 450, pytest.approx(0.003))
    places = {label: point.x for label, [point] in charts.against_tokens(section).series.items()}
    assert places["auto"] == pytest.approx((places["cot"] + places["meta"]) / 2, abs=0.1)


def headline(folder):
    page = write_page(folder, read_results(folder)).read_text(encoding="utf-8")
    return " ".join(page.partition('<p class="finding">')[2].partition("</p>")[0].split())


def test_the_headline_compares_only_on_enough_shared_problems_and_says_how_many(tmp_path):
    add_marks(tmp_path, "auto", "1" * 50 + "0" * 10, calls=3)
    add_marks(tmp_path, "cot", "10" * 25, calls=2)
    add_marks(tmp_path, "meta", "111", calls=9)
    add_marks(tmp_path, "standard", "11000")
    said = headline(tmp_path)
    assert said.startswith("<strong>auto</strong> comes first, with 100.0% of the 50 problems")
    assert "cheapest" not in said and "meta shares too few to be compared: it finished 3." in said
    assert [entrant.label for entrant in only_section(tmp_path).ranking] == [
        "auto",
        "cot",
        "meta",
        "standard",
    ]


def test_nobody_comes_first_on_a_handful_of_problems(tmp_path):
    add_marks(tmp_path, "auto", "111")
    add_marks(tmp_path, "cot", "100")
    assert headline(tmp_path).startswith("The strategies share too few finished problems to be compared: 3.")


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
    [auto] = only_section(tmp_path).ranking
    statuses = analysis.by_status(auto)
    assert (statuses["agreed"], statuses["answered"]) == (Accuracy(2, 3), Accuracy(1, 2))
    assert analysis.experts(auto) == {"Expert Poet": 2}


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


@pytest.mark.parametrize(("cost", "cheapest"), [(0.5, "long"), (None, "short")])
def test_the_cheapest_goes_by_cost_where_every_cost_is_known(tmp_path, cost, cheapest):
    add_marks(tmp_path, "long", "11", calls=9)
    add_marks(
        tmp_path, "short", "11", usage={"calls": 1, "input_tokens": 1, "output_tokens": 1, "cost": cost}
    )
    assert analysis.best_buy(only_section(tmp_path)).label == cheapest
