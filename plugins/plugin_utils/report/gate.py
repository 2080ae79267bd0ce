"""The acceptance gate. It passes on evidence only: what is missing, untested or uncertain fails it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..core.display import counted
from ..results.model import MIN_REPEATS, Record, StoredRun, WorkloadKey, mapping, mappings
from ..stats.pairing import Contest, System
from ..stats.points import MeasuredPoint
from . import words
from .options import Options, Threshold


class Condition(NamedTuple):
    subject: str
    passed: bool
    detail: str


class Gate(NamedTuple):
    conditions: list[Condition]

    @property
    def failures(self) -> list[Condition]:
        return [condition for condition in self.conditions if not condition.passed]

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def headline(self) -> str:
        total = counted(len(self.conditions), "condition")
        return (
            f"Gate passed: {total} met." if self.passed else f"Gate failed: {len(self.failures):,} of {total} not met."
        )


def apply_gate(
    contests: list[Contest],
    candidates: list[System],
    runs: list[StoredRun],
    options: Options,
    wrong_baselines: Sequence[str] = (),
) -> Gate | None:
    """Hold the candidates, and the runs that the gate rests on, to what the user asked. None if that is nothing."""
    if not options.gate and not options.thresholds:
        return None
    conditions = [condition for run in runs for condition in _completeness(run)]
    if options.gate:
        conditions += [Condition("the baseline", False, it) for it in wrong_baselines]
        conditions += [condition for contest in contests for condition in _no_loss(contest, options.margin)]
        conditions += _skipped_variants(runs[0]) if len(runs) == 1 else []
        if not options.thresholds and not any(contest.comparisons for contest in contests):
            conditions.append(Condition("the gate", False, "nothing was compared and no threshold was given"))
    for threshold in options.thresholds:
        conditions += _threshold(threshold, candidates)
    return Gate(conditions)


def requirements(thresholds: list[Threshold], servers: list[System]) -> tuple[dict[str, list[Condition]], list[str]]:
    """What each server that misses a threshold fails to show, and the thresholds that select nothing."""
    unmet: dict[str, list[Condition]] = defaultdict(list)
    for threshold in thresholds:
        for server, condition in _conditions(threshold, servers):
            if not condition.passed:
                unmet[server.label].append(condition)
    return dict(unmet), [threshold.name for threshold in thresholds if not _selected(threshold, servers)[1]]


def _completeness(run: StoredRun) -> Iterator[Condition]:
    for host, reason in mapping(run.info.get("lost")).items():
        yield Condition(host, False, f"lost during run {run.name}: {words.plain(reason)}")
    expected = run.info.get("expected")
    if isinstance(expected, int) and len(run.samples) < expected:
        yield Condition(f"run {run.name}", False, f"holds {len(run.samples):,} of {expected:,} planned samples")
    elif run.info.get("state") == "running":
        yield Condition(f"run {run.name}", False, "has not finished")


def _skipped_variants(run: StoredRun) -> list[Condition]:
    return [
        _skipped(words.plain(item.get("host")), item)
        for item in mappings(run.info.get("skipped"))
        if item.get("variant")
    ]


def _skipped(host: str, item: Record) -> Condition:
    return Condition(f"{host}: {words.planned_name(item)}", False, f"skipped: {words.plain(item.get('reason'))}")


def _no_loss(contest: Contest, margin: float) -> Iterator[Condition]:
    for comparison in contest.comparisons:
        passed = comparison.excludes_loss(margin)
        detail = comparison.reason
        if comparison.interval and not comparison.baseline.held:
            outcome = "excludes" if passed else "does not exclude"
            detail = f"{words.change_span(comparison.gain_interval)} {outcome} a loss beyond {margin * 100:g}%"
        if not passed:
            detail += _held("the baseline", comparison.baseline) + _held("the candidate", comparison.candidate)
        yield Condition(_subject(contest.candidate, comparison.candidate.workload), passed, detail)
    for side, workload in contest.missing:
        if side == "candidate":
            yield Condition(_subject(contest.candidate, workload), False, "not measured, though the baseline was")


def _held(side: str, point: MeasuredPoint) -> str:
    return f"; {side} was held by the {point.held.resource}: {point.held.advice.rstrip('.')}" if point.held else ""


def _threshold(threshold: Threshold, systems: list[System]) -> Iterator[Condition]:
    if not _selected(threshold, systems)[1]:
        yield Condition(threshold.name, False, "selects no measured point")
    yield from (condition for _system, condition in _conditions(threshold, systems))


def _selected(threshold: Threshold, systems: list[System]) -> tuple[list[System], list[WorkloadKey]]:
    host = threshold.where.get("host")
    systems = [system for system in systems if host in (None, system.host, system.label, system.side)]
    workloads = (workload for system in systems for workload in system.points)
    return systems, [workload for workload in dict.fromkeys(workloads) if threshold.selects(workload.as_record())]


def _conditions(threshold: Threshold, systems: list[System]) -> Iterator[tuple[System, Condition]]:
    """A selected workload is expected of every selected host, so that skipping it is no way to pass.

    Of a server with several runs, each run that has the point must meet the bounds.
    """
    systems, workloads = _selected(threshold, systems)
    for system in systems:
        for workload in workloads:
            if workload not in system.points:
                yield system, Condition(_subject(system, workload), False, "not measured")
            for day in (day for day in system.by_run if workload in day.points):
                yield system, Condition(_subject(day, workload), *_holds(threshold, day.points[workload]))
        for day in system.by_run:
            for skipped in mappings(day.run.info.get("skipped")):
                if skipped.get("host") == day.host and threshold.selects(skipped):
                    yield system, _skipped(day.label, skipped)


def _holds(threshold: Threshold, point: MeasuredPoint) -> tuple[bool, str]:
    """Whether the metric's whole 95% interval is inside the bounds, and the evidence."""
    name = threshold.metric or point.primary
    estimate = point.estimates.get(name)
    if point.flaw:
        return False, point.flaw
    if name in point.partial:
        return False, f"{name} is known for only {point.partial[name]} of {len(point.usable)} samples"
    if estimate is None:
        return False, f"{name} was not measured; the point has {', '.join(point.estimates)}"
    if estimate.interval is None or estimate.n < MIN_REPEATS:
        return False, f"too few repeats: {estimate.n} usable, and a threshold needs {MIN_REPEATS}"
    unit = point.metrics[name].unit
    passed, demands = True, []
    for word, bound in (("at least", threshold.minimum), ("at most", threshold.maximum)):
        if bound is None:
            continue
        amount = bound.expressed_in(unit)
        if amount is None:
            return False, f"{name} is in {unit}, but {threshold.name} is in {bound.unit}"
        passed &= estimate.interval[0] >= amount if word == "at least" else estimate.interval[1] <= amount
        demands.append(f"{word} {words.quantity(amount, unit)}")
    detail = f"{name} is {words.span(estimate.interval, unit)}, and must be {' and '.join(demands)}"
    return passed, detail + _held("it", point)


def _subject(system: System, workload: WorkloadKey) -> str:
    return f"{system.label}: {words.workload_name(workload)}"
