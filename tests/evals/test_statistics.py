from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.evals.report.statistics import holm_adjusted, largest_gap, paired_p_value, wilson_interval


@pytest.mark.parametrize(
    ("right", "count", "expected"),
    [(5, 10, (0.2366, 0.7634)), (0, 20, (0, 0.1611)), (81, 263, (0.2553, 0.3662)), (30, 30, (0.8865, 1))],
)
def test_wilson_intervals(right, count, expected):
    assert wilson_interval(right, count) == pytest.approx(expected, abs=0.0001)


@given(st.integers(0, 300), st.integers(0, 300))
def test_the_paired_test_is_the_exact_binomial_tail(wins, losses):
    count = wins + losses
    as_uneven = sum(comb(count, k) for k in range(count + 1) if abs(2 * k - count) >= abs(wins - losses))
    assert paired_p_value(wins, losses) == pytest.approx(as_uneven / 2**count)


def test_the_paired_test_copes_with_many_problems():
    assert paired_p_value(10_000, 10_000) == 1
    assert paired_p_value(10_139, 9_861) == pytest.approx(0.05, abs=0.001)


def test_holms_correction_keeps_each_p_value_in_its_place_and_their_order():
    assert holm_adjusted([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert (holm_adjusted([0.6, 0.7]), holm_adjusted([0.3]), holm_adjusted([])) == ([1, 1], [0.3], [])


@pytest.mark.parametrize("count", [10, 30, 100])
@pytest.mark.parametrize(("win", "loss"), [(0.05, 0), (0.1, 0.05), (0.2, 0), (0.3, 0.1), (0.45, 0.3)])
def test_the_true_gap_is_seldom_larger_than_the_largest_gap(count, win, loss):
    chance_of_too_small = sum(
        comb(count, wins) * win**wins
        * comb(count - wins, losses) * loss**losses
        * (1 - win - loss) ** (count - wins - losses)
        for wins in range(count + 1)
        for losses in range(count + 1 - wins)
        if largest_gap(wins, losses, count, 1) < win - loss
    )  # fmt: skip
    assert chance_of_too_small < 0.05


def test_the_largest_gap_narrows_with_problems_and_widens_with_comparisons():
    assert largest_gap(9, 9, 98, 1) == pytest.approx(1.96 * (0.2 / 100) ** 0.5, abs=0.0001)
    assert largest_gap(90, 90, 980, 1) < largest_gap(9, 9, 98, 1) < largest_gap(9, 9, 98, 6)
