from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.evals.report.statistics import paired_p_value, wilson_interval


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
