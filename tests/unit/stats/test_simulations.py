"""Seeded simulations of whole comparisons, each of 20 points with 10 repeats a side."""

import random

import pytest

from plugins.plugin_utils.results.model import StoredMetric
from plugins.plugin_utils.stats.points import MeasuredPoint
from plugins.plugin_utils.stats.verdicts import judge
from tests.fixtures.report.points import point_of
from tests.fixtures.report.synthetic import repeats

TRIALS = 1000
POINTS = 20
MODEL = point_of(repeats(1000, n=10))


def simulate(noise, gain=1.0, halved=0.0, margin=0.05):
    """The verdicts of each trial. The first point's candidate has the gain."""
    rng = random.Random(2030)

    def point(level):
        values = [level * rng.lognormvariate(0, noise) * (0.5 if rng.random() < halved else 1) for _ in MODEL.samples]
        samples = [
            old._replace(metrics={"iops": StoredMetric(value, "1/s", "higher")})
            for old, value in zip(MODEL.samples, values)
        ]
        return MeasuredPoint(MODEL.host, MODEL.workload, samples)

    trials = []
    for _ in range(TRIALS):
        pairs = [(point(1.0), point(gain if place == 0 else 1.0)) for place in range(POINTS)]
        trials.append([comparison.verdict for comparison in judge(pairs, margin)])
    return trials


def share(trials, holds):
    result = sum(map(holds, trials)) / len(trials)
    print(f"{result:.1%}")  # pytest -s shows the figures of docs/statistics.md
    return result


def names_a_winner(verdicts):
    return "better" in verdicts or "worse" in verdicts


def test_no_true_difference_seldom_gives_a_winner():
    assert share(simulate(noise=0.10), names_a_winner) <= 0.05


def test_the_correction_alone_keeps_false_winners_near_five_in_a_hundred():
    # Without a margin to hide behind, uncorrected intervals would name a winner in 64% of the trials.
    assert share(simulate(noise=0.10, margin=0.0), names_a_winner) <= 0.07


@pytest.mark.parametrize(("halved", "least"), [(0.0, 0.95), (0.05, 0.90)])
def test_one_true_gain_of_30_percent_is_found(halved, least):
    assert share(simulate(noise=0.05, gain=1.3, halved=halved), lambda verdicts: verdicts[0] == "better") >= least


def test_identical_quiet_sides_are_equivalent_at_every_point():
    assert share(simulate(noise=0.01), lambda verdicts: set(verdicts) == {"equivalent"}) >= 0.95
