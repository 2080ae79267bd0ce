"""Groups a run's samples into points. A point belongs to one host: hosts are never pooled as repeats."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..results.model import HarnessLimit, Record, Sample, StoredMetric, StoredPeak, StoredRun, WorkloadKey
from ..results.sample import canonical, identity
from .precision import FIRST_REPEATS, two_stage_logs
from .robust import MAX_REJECTED, TRIM, Estimate, Trimmed, estimate, trimmed_logs

_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?([kmgt]?)(?:i?b)?", re.IGNORECASE)


@dataclass(eq=False)
class MeasuredPoint:
    """Every repeat of one workload on one host.

    `superseded` are the samples of an older method, which count for nothing. `precision` is that of the run.
    """

    host: str
    workload: WorkloadKey
    samples: list[Sample]
    superseded: list[Sample] = field(default_factory=list)
    precision: float | None = None

    @cached_property
    def usable(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.usable]

    @property
    def by_run(self) -> dict[int, MeasuredPoint]:
        """The point as each of its runs measured it."""
        return {0: self}

    @property
    def rejected(self) -> int:
        return len(self.samples) - len(self.usable)

    @property
    def suspect(self) -> int:
        return sum(sample.status == "suspect" for sample in self.usable)

    @property
    def primary(self) -> str:
        return next((sample.primary for sample in self.usable or self.samples if sample.primary), "")

    @cached_property
    def metrics(self) -> dict[str, StoredMetric]:
        """A specimen of each metric, for its unit and direction."""
        return {name: metric for sample in self.usable for name, metric in sample.metrics.items()}

    @property
    def unit(self) -> str:
        return self.metrics[self.primary].unit if self.usable else ""

    @cached_property
    def work(self) -> Record:
        """All that the usable repeats say about the work they did."""
        return {name: value for sample in self.usable for name, value in sample.work.items() if value is not None}

    @cached_property
    def method(self) -> int:
        return max(sample.method for sample in self.samples)

    @cached_property
    def peak(self) -> StoredPeak | None:
        return next((sample.peak for sample in reversed(self.usable or self.samples) if sample.peak), None)

    @cached_property
    def held(self) -> HarnessLimit | None:
        """What held the point back, if that happened to more repeats than trimming sets aside."""
        limits = [sample.held for sample in self.usable if sample.held]
        if len(limits) <= TRIM * len(self.usable):
            return None
        resource = Counter(limit.resource for limit in limits).most_common(1)[0][0]
        return next(limit for limit in limits if limit.resource == resource)

    @property
    def cores(self) -> float | None:
        """The cores that could do the work, if every usable repeat says so."""
        counts = [sample.cores or 0.0 for sample in self.usable]
        return max(counts) if counts and min(counts) > 0 else None

    @cached_property
    def partial(self) -> dict[str, int]:
        """The metrics that only some of the usable repeats know, and how many do."""
        known = Counter(name for sample in self.usable for name, it in sample.metrics.items() if it.value is not None)
        return {name: count for name, count in known.items() if count < len(self.usable)}

    @cached_property
    def logs(self) -> Trimmed:
        """The summary of the primary metric's logarithms. Every value must be positive."""
        if self.precision is None:
            return trimmed_logs(self.values)
        start = min(sample.repeat for sample in self.samples)
        first = [value for sample in self.usable if sample.repeat < start + FIRST_REPEATS and (value := sample.value)]
        return two_stage_logs(self.values, first, self.precision)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """An estimate for each metric that every usable repeat knows, in one unit.

        Figures seldom go missing by chance: it is the slow repeats that have too few operations for a p99.9.
        """
        found: dict[str, list[float]] = defaultdict(list)
        mixed = set()
        for sample in self.usable:
            for name, (value, unit, _better) in sample.metrics.items():
                if value is not None:
                    found[name].append(value)
                    if unit != self.metrics[name].unit:
                        mixed.add(name)
        return {
            name: estimate(values, self.logs if values == self.values and min(values) > 0 else None)
            for name, values in found.items()
            if name not in mixed and len(values) == len(self.usable)
        }

    @property
    def result(self) -> Estimate | None:
        """The estimate of the primary metric."""
        return self.estimates.get(self.primary)

    @cached_property
    def values(self) -> list[float]:
        return [value for sample in self.usable if (value := sample.value) is not None]

    @property
    def typical(self) -> Sample:
        """The sample nearest the centre. Its series and counters stand for the point."""
        result = self.result
        if result is None:
            return self.samples[0]
        return min(self.usable, key=lambda sample: abs((sample.value or 0.0) - result.centre))

    @cached_property
    def flaw(self) -> str | None:
        """Why no verdict may rest on this point, however its numbers look."""
        if self.rejected > MAX_REJECTED * len(self.samples):
            return f"{self.rejected} of {len(self.samples)} samples were rejected, more than {MAX_REJECTED:.0%}"
        if self.peak and self.peak.overloaded:
            return "its search found no load that was low enough"
        return self.inconsistency

    @cached_property
    def inconsistency(self) -> str | None:
        """Why the usable samples are not repeats of one measurement."""
        if not self.usable:
            return None
        if len({(sample.primary, sample.metrics[sample.primary][1:]) for sample in self.usable}) > 1:
            return "its repeats differ in their primary metric, unit or direction"
        for sample in self.usable:
            if sample.work != self.work and (unlike := unlike_work(self.work, sample.work)):
                return f"its repeats did unlike work: {unlike}"
        if len(loads := sorted({sample.peak[:2] for sample in self.usable if sample.peak})) > 1:
            return f"its repeats ran at different loads: {' and '.join(f'{name}={value}' for name, value in loads)}"
        repeat, count = Counter(sample.repeat for sample in self.usable).most_common(1)[0]
        if count > 1:
            lines = [str(sample.line) for sample in self.usable if sample.repeat == repeat]
            return f"repeat {repeat} appears {count} times (samples.jsonl, lines {' and '.join(lines[:2])})"
        return None


def unlike_work(one: Record, other: Record) -> str:
    """Name what differs between two descriptions of work. What either leaves unsaid cannot be judged."""
    return ", ".join(
        f"{name} is {one[name]} against {other[name]}"
        for name in one
        if one[name] is not None
        and other.get(name) is not None
        and one[name] != other[name]
        and identity(one[name]) != identity(other[name])
    )


def points_of(run: StoredRun) -> list[MeasuredPoint]:
    """The run's points in reading order, which the shuffled order of its samples does not affect."""
    grouped: dict[tuple[str, WorkloadKey], list[Sample]] = defaultdict(list)
    for sample in run.samples:
        grouped[sample.host, sample.workload].append(sample)
    points = [MeasuredPoint(*key, *_by_method(samples), run.precision) for key, samples in grouped.items()]
    return sorted(points, key=lambda point: (workload_order(point.workload), value_order(point.host)))


def _by_method(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    """The samples of the newest method, and the older ones.

    A sample that failed before it could describe its work goes by its place in the file.
    """
    newest = max(sample.method for sample in samples)
    older = [sample for sample in samples if sample.method < newest and (sample.work or sample.usable)]
    if not older:
        return samples, []
    since = min(sample.line for sample in samples if sample.method == newest)
    older += [sample for sample in samples if not sample.work and not sample.usable and sample.line < since]
    lines = {sample.line for sample in older}
    return [sample for sample in samples if sample.line not in lines], older


def workload_order(workload: WorkloadKey) -> tuple[Any, ...]:
    return workload.suite, workload.case, settings_order(workload.params), settings_order(workload.variant)


def settings_order(settings: Record) -> list[Any]:
    return [(name, value_order(settings[name])) for name in sorted(settings)]


def value_order(value: Any) -> tuple[Any, ...]:
    """A sort key under which 2 < 16, 4k < 1M and sut2 < sut10, with words such as `all` after numbers."""
    size = magnitude(value)
    if size is not None:
        return 0, size
    return 1, re.sub(r"\d+", lambda digits: digits[0].zfill(12), str(value))


def magnitude(value: Any) -> float | None:
    """A parameter's value as a number, if it is one or a size such as 4k."""
    plain = canonical(value)
    if type(plain) in (int, float):
        return float(plain)
    match = _SIZE.fullmatch(plain) if isinstance(plain, str) else None
    return float(match[1]) * 1024.0 ** " kmgt".index(match[2].lower() or " ") if match else None
