import math
import random
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

from plugins.plugin_utils.stats.precision import expected_reach, repeats_needed, two_stage_logs
from plugins.plugin_utils.stats.robust import estimate, trimmed_logs


def spread_by(noise):
    """Five values whose logarithms have that standard deviation."""
    return [1000 * math.exp(noise * step) for step in (-1, -1, 0, 1, 1)]


@pytest.mark.parametrize(("noise", "expected"), [(0, 5), (0.014, 5), (0.016, 6), (0.02, 8), (0.03, 14), (0.1, 30)])
def test_more_spread_calls_for_more_repeats(noise, expected):
    assert repeats_needed(spread_by(noise), 0.02, 30) == expected


@pytest.mark.parametrize("most", [1, 3, 5])
def test_the_most_repeats_are_never_passed(most):
    assert repeats_needed(spread_by(0)[:most], 0.02, most) == most


def test_an_outlier_among_the_first_repeats_calls_for_all():
    assert repeats_needed([1000, 1001, 1002, 1003, 500], 0.02, 10) == 10


@pytest.mark.parametrize(("usable", "expected"), [(4, 6), (3, 10), (2, 15), (1, 20), (0, 20)])
def test_rejected_repeats_are_made_up_for_until_a_verdict_is_possible(usable, expected):
    assert repeats_needed([1000] * usable, 0.02, 20) == expected


def test_a_value_that_has_no_logarithm_calls_for_all():
    assert repeats_needed([0, 1, 1, 1, 1], 0.02, 10) == 10


@pytest.mark.parametrize("count", [7, 9, 10, 30])
def test_the_expected_interval_is_the_one_that_the_report_gives(count):
    rng = random.Random(count)
    intervals = [estimate([rng.lognormvariate(0, 1) for _ in range(count)]).interval for _ in range(2000)]
    reach = math.sqrt(statistics.fmean((math.log(high / low) / 2) ** 2 for low, high in intervals))
    assert reach == pytest.approx(expected_reach(count), rel=0.12)


def test_a_point_that_ended_early_is_no_surer_than_its_first_five_values_allow():
    values = [990, 1000, 1000, 1000, 1010]
    assert estimate(values).interval == pytest.approx((1000, 1000))
    interval = estimate(values, two_stage_logs(values, values, 0.02)).interval
    assert interval == pytest.approx((990.6, 1009.4), abs=0.1)  # t(4) = 2.776, times 1.07 * 7.07 / sqrt(5)


def test_a_point_that_never_met_the_precision_is_summed_up_as_ever():
    values = [*spread_by(0.1), *spread_by(0.01)]
    assert two_stage_logs(values, values[:5], 0.02) == trimmed_logs(values)


def test_deciding_imports_no_numerical_library():
    code = (
        "import sys; from plugins.plugin_utils.stats.precision import repeats_needed;"
        "print(repeats_needed([1, 2, 3, 4, 5], 0.02, 10), {'numpy', 'scipy'} & set(sys.modules))"
    )
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "10 set()\n"
