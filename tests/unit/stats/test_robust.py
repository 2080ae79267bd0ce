import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from plugins.plugin_utils.stats.robust import estimate, ratio_interval, trimmed_logs


@pytest.mark.parametrize(("n", "m", "alpha"), [(5, 5, 0.05), (10, 10, 0.0025), (7, 12, 0.01)])
def test_the_ratio_interval_is_scipys_yuen_interval(n, m, alpha):
    rng = np.random.default_rng(n)
    baseline, candidate = rng.lognormal(10, 0.05, n), rng.lognormal(10.2, 0.2, m)
    test = stats.ttest_ind(np.log(candidate), np.log(baseline), equal_var=False, trim=0.2)
    expected = np.exp(test.confidence_interval(1 - alpha))
    assert ratio_interval(trimmed_logs(baseline), trimmed_logs(candidate), alpha) == pytest.approx(expected, rel=1e-9)


def test_five_values_that_agree_by_chance_do_not_borrow_the_certainty_of_thirty():
    rng = random.Random(5)
    pairs = [[trimmed_logs([rng.lognormvariate(0, 0.05) for _ in range(n)]) for n in (5, 30)] for _ in range(4000)]
    intervals = [ratio_interval(*pair, 0.0025) for pair in pairs]
    assert sum(not low <= 1 <= high for low, high in intervals) <= 15  # 10 are due; Yuen's own freedom gives about 70


def test_the_centre_ignores_an_outlier_that_the_extremes_show():
    result = estimate([100, 101, 99, 100, 3])
    assert result.centre == pytest.approx((99 * 100 * 100) ** (1 / 3))
    assert (result.n, result.minimum, result.maximum) == (5, 3, 101)


@pytest.mark.parametrize("n", [3, 5, 10, 30])
def test_the_interval_covers_the_truth_about_95_times_in_100(n):
    rng = random.Random(n)
    intervals = [estimate([rng.lognormvariate(0, 0.1) for _ in range(n)]).interval for _ in range(3000)]
    assert 0.93 <= sum(low <= 1 <= high for low, high in intervals) / 3000 <= 0.97


def test_one_value_has_no_interval():
    assert estimate([7.0]) == (7.0, None, 1, 7.0, 7.0)


def test_counts_that_include_zero_get_an_arithmetic_centre():
    result = estimate([0, 0, 3, 6, 9])
    assert (result.centre, result.interval[0]) == (3, 0)


@given(st.lists(st.floats(-1e99, 1e99), min_size=2, max_size=12))
def test_any_values_give_a_finite_interval_around_the_centre(values):
    result = estimate(values)
    assert all(map(math.isfinite, result.interval))
    assert result.interval[0] <= result.centre <= result.interval[1]
