"""Seeded simulations of `benchmark_precision: 2%`, through the real rule, estimates and verdicts.

`pytest -s` prints the figures of docs/statistics.md. TRIALS in the environment sets the number of comparisons.
"""

import math
import os
import random
from statistics import fmean
from typing import NamedTuple

import pytest

from plugins.plugin_utils.results.model import StoredMetric
from plugins.plugin_utils.stats.points import MeasuredPoint
from plugins.plugin_utils.stats.precision import FIRST_REPEATS, repeats_needed
from plugins.plugin_utils.stats.verdicts import judge
from tests.fixtures.report.points import point_of, reported
from tests.fixtures.report.synthetic import repeats

TRIALS = int(os.environ.get("TRIALS", "60"))
POINTS = 20
PRECISION = 0.02
MODEL = point_of(repeats(1000, n=30))


class Server(NamedTuple):
    """`drift` is how much slower its last possible repeat is than its first. Without `precision` it takes `most`."""

    noise: float
    most: int = 10
    halved: float = 0.0
    rejected: float = 0.0
    drift: float = 0.0
    precision: float | None = PRECISION

    def measure(self, rng, level=1.0):
        def take(model):
            value = level * rng.lognormvariate(0, self.noise) * (1 - self.drift * (model.repeat - 1) / (self.most - 1))
            metric = StoredMetric(value / 2 if rng.random() < self.halved else value, "1/s", "higher")
            return model._replace(
                metrics={"iops": metric}, status="invalid" if rng.random() < self.rejected else "valid"
            )

        samples = [take(model) for model in MODEL.samples[:FIRST_REPEATS]]
        first = [sample.value for sample in samples if sample.usable]
        total = repeats_needed(first, self.precision, self.most) if self.precision else self.most
        samples += map(take, MODEL.samples[FIRST_REPEATS:total])
        return MeasuredPoint(MODEL.host, MODEL.workload, samples, precision=self.precision)


def simulate(baseline, candidate=None, gain=1.0):
    """The pairs of each trial. The first point's candidate has the gain."""
    rng = random.Random(2030)
    return [
        [
            (baseline.measure(rng), (candidate or baseline).measure(rng, 1.0 if place else gain))
            for place in range(POINTS)
        ]
        for _ in range(TRIALS)
    ]


def false_winners(trials, margin):
    return fmean(any(it.verdict in ("better", "worse") for it in judge(pairs, margin)) for pairs in trials)


def at_most(rate):
    """The rate, with three standard errors of the simulation."""
    return rate + 3 * math.sqrt(rate * (1 - rate) / TRIALS)


SCENES = {
    "1% noise": (Server(0.01), None),
    "2% noise": (Server(0.02), None),
    "3% noise": (Server(0.03), None),
    "10% noise": (Server(0.10), None),
    "3% noise, up to 30 repeats": (Server(0.03, most=30), None),
    "1% against 3%": (Server(0.01), Server(0.03)),
    "1% against 3%, up to 30 repeats": (Server(0.01, most=30), Server(0.03, most=30)),
    "1% against ten fixed repeats": (Server(0.01, precision=None), Server(0.01)),
    "1%, one sample in twenty halved": (Server(0.01, halved=0.05), None),
    "1%, one sample in twenty rejected": (Server(0.01, rejected=0.05), None),
}


@pytest.mark.parametrize("scene", SCENES)
def test_intervals_and_false_winners_hold_their_rates(scene):
    trials = simulate(*SCENES[scene])
    points = [candidate for pairs in trials for _baseline, candidate in pairs]
    covered = fmean(point.result.interval[0] <= 1 <= point.result.interval[1] for point in points if not point.flaw)
    usual, bare = false_winners(trials, 0.05), false_winners(trials, 0.0)
    print(f"\n| {scene} | {fmean(len(it.samples) for it in points):.1f} | {covered:.1%} | {usual:.1%} | {bare:.1%} |")
    assert covered >= 0.925
    assert usual <= 0.02
    assert bare <= at_most(0.06)


def test_very_unlike_noise_is_about_as_hard_as_with_ten_fixed_repeats():
    staged, fixed = (simulate(Server(0.01, precision=it), Server(0.05, precision=it)) for it in (PRECISION, None))
    usual, bare, before = false_winners(staged, 0.05), false_winners(staged, 0.0), false_winners(fixed, 0.0)
    print(f"\n1% against 5%: {usual:.1%}; without a margin {bare:.1%}, and {before:.1%} with ten fixed repeats")
    assert usual <= 0.02
    assert bare <= at_most(0.12)


@pytest.mark.parametrize("other", [0.01, 0.03])
def test_drift_that_only_the_side_with_more_repeats_sees_makes_no_winner(other):
    trials = simulate(Server(0.01, drift=0.02), Server(other, drift=0.02))
    usual = false_winners(trials, 0.05)
    print(f"\n2% drift, 1% against {other:.0%}: {usual:.1%}; without a margin {false_winners(trials, 0.0):.1%}")
    assert usual <= 0.02


@pytest.mark.parametrize(("noise", "gain", "least"), [(0.01, 1.3, 0.99), (0.01, 1.1, 0.75), (0.05, 1.3, 0.93)])
def test_a_true_gain_is_found(noise, gain, least):
    found = fmean(judge(pairs, 0.05)[0].verdict == "better" for pairs in simulate(Server(noise), gain=gain))
    print(f"\n{noise:.0%} noise, gain {gain}: found in {found:.1%}")
    assert found >= least


def test_a_server_with_one_percent_of_noise_takes_half_the_repeats_and_mostly_meets_the_precision():
    trials = simulate(Server(0.01))
    points = [point for pairs in trials for pair in pairs for point in pair]
    taken = fmean(len(point.samples) for point in points)
    met = fmean(point.result.interval[1] <= point.result.centre * (1 + PRECISION) for point in points)
    equivalent = fmean(it.verdict == "equivalent" for pairs in trials for it in judge(pairs, 0.05))
    print(f"\n{taken:.2f} repeats; precision met at {met:.1%} of the points; {equivalent:.1%} equivalent")
    assert taken <= 5.3
    assert met >= 0.85
    assert equivalent >= 0.8


@pytest.mark.parametrize(("centre", "verdict"), [(1000, "equivalent"), (1100, "better"), (900, "worse")])
def test_five_repeats_get_a_verdict_in_a_report_of_twenty_points(centre, verdict):
    samples = [
        sample
        for depth in range(POINTS)
        for host, level in (("a", 1000), ("b", centre))
        for sample in repeats(level, n=5, noise=0.008, host=host, params={"iodepth": depth})
    ]
    (contest,) = reported(samples, info={"precision": PRECISION}).contests
    assert {it.verdict for it in contest.comparisons} == {verdict}
