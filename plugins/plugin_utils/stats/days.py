"""Joins the runs that one server had on several days. Each run then counts as one observation."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from ..results.model import StoredPeak, WorkloadKey
from .pairing import System
from .points import MeasuredPoint, unlike_work, workload_order
from .robust import Trimmed


@dataclass(eq=False)
class PooledPoint(MeasuredPoint):
    """One workload in several runs. `days` holds each run's point, by the run's place among the server's."""

    days: dict[int, MeasuredPoint] = field(default_factory=dict)

    @property
    def by_run(self) -> dict[int, MeasuredPoint]:
        return self.days

    @cached_property
    def logs(self) -> Trimmed:
        """Runs that agree by chance do not make the error smaller than their repeats allow."""
        summaries, count = [day.logs for day in self.days.values()], len(self.days)
        mean = math.fsum(it.mean for it in summaries) / count
        between = sum((it.mean - mean) ** 2 for it in summaries) / (count * (count - 1))
        return Trimmed(mean, max(between, sum(it.variance for it in summaries) / count**2), count)

    @cached_property
    def peak(self) -> StoredPeak | None:
        """Each run searches for itself, so there is one load only if they all chose it."""
        first, *others = (day.peak for day in self.days.values())
        return first if first and all(it and it.value == first.value for it in others) else None

    @cached_property
    def inconsistency(self) -> str | None:
        if len({(day.primary, day.metrics[day.primary][1:]) for day in self.days.values()}) > 1:
            return "its runs differ in their primary metric, unit or direction"
        unlike = (unlike_work(self.work, day.work) for day in self.days.values())
        return next((f"its runs did unlike work: {it}" for it in unlike if it), None)


def pooled(label: str, days: list[System]) -> System:
    """One server from its systems in several runs. The first run's record describes it."""
    found: dict[WorkloadKey, dict[int, MeasuredPoint]] = defaultdict(dict)
    for place, day in enumerate(days):
        for workload, point in day.points.items():
            found[workload][place] = point
    points = {workload: _joined(found[workload]) for workload in sorted(found, key=workload_order)}
    return System(label, days[0].host, days[0].run, points, days[0].side, days)


def _joined(days: dict[int, MeasuredPoint]) -> MeasuredPoint:
    """A run in which the point is flawed, or has an older method, is left out."""
    sound = {place: point for place, point in days.items() if point.result and not point.flaw}
    newest = max((point.method for point in sound.values()), default=1)
    sound = {place: point for place, point in sound.items() if point.method == newest}
    first = next(iter((sound or days).values()))
    if len(sound) < 2:
        return first
    samples = [sample for point in sound.values() for sample in point.samples]
    return PooledPoint(first.host, first.workload, samples, days=sound)
