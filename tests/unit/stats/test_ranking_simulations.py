"""Seeded simulations of whole purchases. `TRIALS=1000 pytest -s` on this file gives the figures of the manual."""

import math
import os
import random

import pytest

from plugins.plugin_utils.results.model import StoredMetric
from plugins.plugin_utils.stats.days import pooled
from plugins.plugin_utils.stats.pairing import System
from plugins.plugin_utils.stats.points import MeasuredPoint
from plugins.plugin_utils.stats.ranking import Ranking
from tests.fixtures.report.points import point_of
from tests.fixtures.report.synthetic import repeats

TRIALS = int(os.environ.get("TRIALS", "200"))
CHANCE = 2 * math.sqrt(0.05 * 0.95 / TRIALS)  # how far a share of so many trials may stray from 5%
SWEEPS = {"fio": 4, "wrk": 1, "sysbench": 1}
MODELS = [
    point_of(repeats(1000, n=5, suite=suite, params={"load": load}))
    for suite, points in SWEEPS.items()
    for load in range(points)
]


def one_run(rng, level, noise, spells):
    """`spells` is noise that all points share in a repeat."""
    rounds = [rng.lognormvariate(0, spells) for _ in range(5)]

    def point(model):
        values = (level * rng.lognormvariate(0, noise) * spell for spell in rounds)
        metrics = ({"iops": StoredMetric(value, "1/s", "higher")} for value in values)
        return MeasuredPoint("sut1", model.workload, [it._replace(metrics=next(metrics)) for it in model.samples])

    return System("sut1", "sut1", None, {model.workload: point(model) for model in MODELS})


def simulate(runs, gain=1.0, noise=0.05, drift=0.0, spells=0.0, margin=0.05):
    """`runs` has the number of runs of each server. The last server, named z, has the gain."""
    rng = random.Random(2030)
    names = [*"abcd"[: len(runs) - 1], "z"]

    def server(name, count):
        levels = [(gain if name == "z" else 1.0) * rng.lognormvariate(0, drift) for _ in range(count)]
        return pooled(name, [one_run(rng, level, noise, spells) for level in levels]).points

    return [Ranking({name: server(name, count) for name, count in zip(names, runs)}, {}, margin) for _ in range(TRIALS)]


def share(what, outcomes):
    result = sum(outcomes) / TRIALS
    print(f"\n{what}: {result:.1%}", end="")
    return result


@pytest.mark.parametrize(
    "setting",
    [
        {"runs": (1, 1)},
        {"runs": (1, 1), "noise": 0.2},
        {"runs": (1, 1), "spells": 0.05},
        {"runs": (1, 1, 1, 1, 1)},
        {"runs": (1, 1, 1, 1, 1), "noise": 0.2},
        {"runs": (3, 3), "drift": 0.05},
        {"runs": (3, 3, 3), "drift": 0.05},
        {"runs": (2, 2), "drift": 0.05},
        {"runs": (3, 1), "drift": 0.05},
    ],
    ids=str,
)
def test_identical_servers_seldom_get_a_winner(setting):
    rankings = simulate(**setting)
    ends = [it.ratio("z", "a").interval for it in rankings]
    false_winners = share(f"{setting} a winner", (it.winner is not None for it in rankings))
    missed = share(f"{setting} the interval misses the truth", (not low <= 1 <= high for low, high in ends))
    assert max(false_winners, missed) <= 0.05 + CHANCE


@pytest.mark.parametrize(
    ("setting", "least"),
    [
        ({"runs": (1, 1)}, 0.95),
        ({"runs": (1, 1, 1, 1, 1)}, 0.95),
        ({"runs": (3, 3), "drift": 0.02}, 0.95),
        ({"runs": (3, 3), "drift": 0.05}, 0.5),
    ],
    ids=str,
)
def test_a_server_that_is_15_percent_better_is_found(setting, least):
    assert share(f"{setting} it is found", (it.winner == "z" for it in simulate(gain=1.15, **setting))) >= least
