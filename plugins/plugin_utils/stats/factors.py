"""Splits the ratio of two points into factors that multiply to it.

operations a second = busy CPUs ÷ CPU time of an operation = busy CPUs x clock x IPC ÷ instructions of an operation
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from statistics import fmean, geometric_mean
from typing import NamedTuple

from ..results.model import Sample
from .points import MeasuredPoint
from .robust import ALPHA, TRIM, Interval, ratio_interval, trimmed_logs

BUSY, CLOCK, IPC = "busy_cpus", "clock", "ipc"
INSTRUCTIONS, CYCLES, TIME = "instructions_per_operation", "cycles_per_operation", "cpu_time_per_operation"
COSTS = (INSTRUCTIONS, CYCLES, TIME)  # less of these is better
LEVELS = ((BUSY, CLOCK, IPC, INSTRUCTIONS), (BUSY, CLOCK, CYCLES), (BUSY, TIME))  # the finest first
MODES = ("user", "system", "interrupt")
LEAST_BUSY = 0.02  # CPUs
SLACK = 0.02  # by which figures that ought to be equal may differ


class Factor(NamedTuple):
    """`gain` is above 1 where the factor favours the candidate."""

    name: str
    baseline: float
    candidate: float
    gain: float
    interval: Interval | None


class Split(NamedTuple):
    """`modes` has the CPU time of an operation on each side, by mode."""

    factors: list[Factor]
    modes: dict[str, tuple[float, float]]

    @property
    def gain(self) -> float:
        return math.prod(factor.gain for factor in self.factors)

    @property
    def largest(self) -> Factor | None:
        """The one that does most for the faster side, if it differs by more than its own noise."""
        sign = 1 if self.gain > 1 else -1
        factor = max(self.factors, key=lambda it: sign * math.log(it.gain))
        return factor if factor.interval and all(sign * math.log(end) > 0 for end in factor.interval) else None


def split(baseline: MeasuredPoint, candidate: MeasuredPoint, gain: float, same_instructions: bool) -> Split | None:
    """None where the use of CPU is unknown, or the result does not follow the rate of operations, as a latency may not.

    Instructions are compared only on one architecture.
    """
    figures = {id(sample): _figures(sample) for point in (baseline, candidate) for sample in point.usable}
    levels = LEVELS if same_instructions else LEVELS[1:]
    names = next((level for level in levels if all(it.keys() >= set(level) for it in figures.values())), None)
    if names is None:
        return None
    *factors, last = (_factor(name, baseline, candidate, _reader(figures, name)) for name in names)
    rest = gain / math.prod(factor.gain for factor in (*factors, last))
    if abs(rest - 1) > SLACK:
        return None
    known = [mode for mode in MODES if all(mode in it for it in figures.values())]
    modes = {
        mode: (_mean(baseline, _reader(figures, mode)), _mean(candidate, _reader(figures, mode))) for mode in known
    }
    return Split([*factors, last._replace(gain=last.gain * rest)], modes)


def cpu_time(point: MeasuredPoint) -> float | None:
    """The seconds of CPU for each operation, as in a split."""
    if not point.usable or not all(map(_figures, point.usable)):
        return None
    return geometric_mean(_by_run(point, lambda sample: _figures(sample)[TIME], geometric_mean))


def _reader(figures: dict[int, dict[str, float]], name: str) -> Callable[[Sample], float]:
    return lambda sample: figures[id(sample)][name]


def _figures(sample: Sample) -> dict[str, float]:
    """Cycles count only if the sample's clock is theirs, so that the product holds."""
    known = {name: metric.value for name, metric in sample.metrics.items() if metric.value is not None}
    busy = known.get(BUSY, 0)
    if not sample.operations or sample.operations < 0 or busy < LEAST_BUSY:
        return {}
    seconds = busy / sample.operations
    found = {BUSY: busy, TIME: seconds}
    found.update({mode: known[name] for mode in MODES if (name := f"{mode}_time_per_operation") in known})
    clock, cycles, ipc = (max(0.0, known.get(name, 0)) for name in ("cpu_clock", CYCLES, IPC))
    if cycles and abs(clock * seconds / cycles - 1) <= SLACK:
        found.update({CLOCK: clock, CYCLES: clock * seconds})
        found.update({IPC: ipc, INSTRUCTIONS: clock * seconds * ipc} if ipc else {})
    return found


def _factor(name: str, baseline: MeasuredPoint, candidate: MeasuredPoint, of: Callable[[Sample], float]) -> Factor:
    centres = [geometric_mean(_by_run(point, of, geometric_mean)) for point in (baseline, candidate)]
    repeats = [
        _by_run(point, of, geometric_mean) if len(point.by_run) > 1 else list(map(of, point.usable))
        for point in (baseline, candidate)
    ]
    below, above = (1, 0) if name in COSTS else (0, 1)
    logs = trimmed_logs(repeats[below]), trimmed_logs(repeats[above])
    interval = ratio_interval(*logs, ALPHA) if min(map(len, repeats)) > 1 else None
    return Factor(name, centres[0], centres[1], centres[above] / centres[below], interval)


def _mean(point: MeasuredPoint, of: Callable[[Sample], float]) -> float:
    return fmean(_by_run(point, of, fmean))


def _by_run(
    point: MeasuredPoint, of: Callable[[Sample], float], mean: Callable[[Iterable[float]], float]
) -> list[float]:
    """Over the very repeats that trimming kept for the result. Trimmed by themselves, factors would not multiply."""
    means = []
    for day in point.by_run.values():
        ordered, cut = sorted(day.usable, key=lambda sample: sample.value or 0), int(TRIM * len(day.usable))
        means.append(mean(map(of, ordered[cut : len(ordered) - cut])))
    return means
