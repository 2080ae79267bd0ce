"""Decides what is compared with what: hosts within a run, variants on a host, and hosts between runs."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..results.model import Record, StoredRun, WorkloadKey, mapping, mappings, sequence
from ..results.sample import identity, includes
from .points import MeasuredPoint, points_of, value_order
from .verdicts import Comparison, judge

_UNTUNED = ("stock", "default")


@dataclass(eq=False)
class System:
    """One host in one run, or with `days` in several. `label` is what the report calls it, and `side` the user."""

    label: str
    host: str
    run: StoredRun
    points: dict[WorkloadKey, MeasuredPoint] = field(default_factory=dict)
    side: str = ""
    days: list[System] = field(default_factory=list)

    @property
    def record(self) -> Record:
        return self.run.records.get(self.host, {})

    @property
    def by_run(self) -> list[System]:
        return self.days or [self]


class Missing(NamedTuple):
    """A point that only one side measured. `side` is the one that lacks it: baseline or candidate."""

    side: str
    workload: WorkloadKey


@dataclass
class Contest:
    """A candidate against its baseline. `kind` is hosts, variants or runs; for variants both are one system."""

    kind: str
    baseline: System
    candidate: System
    pairs: list[tuple[MeasuredPoint, MeasuredPoint]]
    missing: list[Missing]
    comparisons: list[Comparison] = field(default_factory=list)


def systems_of(run: StoredRun) -> list[System]:
    """The run's measured hosts, in the inventory's order where run.json gives it."""
    systems: dict[str, System] = {}
    for point in points_of(run):
        systems.setdefault(point.host, System(point.host, point.host, run)).points[point.workload] = point
    listed = {str(host): place for place, host in enumerate(sequence(run.info.get("hosts")))}
    return sorted(systems.values(), key=lambda system: (listed.get(system.host, len(listed)), value_order(system.host)))


def decide(contests: list[Contest], margin: float) -> None:
    """Fill in the comparisons. All of a report's contests are one family for the correction."""
    comparisons = iter(judge([pair for contest in contests for pair in contest.pairs], margin))
    for contest in contests:
        contest.comparisons = [next(comparisons) for _pair in contest.pairs]


def between_hosts(systems: list[System], baseline_host: str | None) -> list[Contest]:
    """Every other host of a run against the baseline host, by default the first."""
    if not systems:
        return []
    baseline = _named(systems, baseline_host) if baseline_host else systems[0]
    return [_contest("hosts", baseline, system) for system in systems if system is not baseline]


def between_runs(baselines: list[System], candidates: list[System], baseline_host: str | None) -> list[Contest]:
    """Each host of a candidate run against the chosen baseline host, its namesake, or those that did its work."""
    if baseline_host:
        baselines = [_named(baselines, baseline_host)]
    contests = []
    for candidate in candidates:
        shared = {system: len(system.points.keys() & candidate.points.keys()) for system in baselines}
        namesakes = [system for system in baselines if system.host == candidate.host and shared[system]]
        most = max(shared.values())
        partners = namesakes or [system for system in baselines if shared[system] == most]
        contests += [_contest("runs", baseline, candidate) for baseline in partners]
    paired = {contest.baseline for contest in contests}
    for baseline in baselines:
        if baseline not in paired:
            run = candidates[0].run
            contests.append(_contest("runs", baseline, System(run.folder.name, "", run)))
    return contests


def between_variants(systems: list[System], baseline_variant: Record) -> list[Contest]:
    """On each host, every variant of a workload against its baseline variant."""
    contests = []
    for system in systems:
        contest = Contest("variants", system, system, [], [])
        for first, *others in _rivals(system, baseline_variant):
            if first not in system.points:
                contest.missing += [Missing("baseline", other) for other in others if other in system.points]
                continue
            contest.pairs += [
                (system.points[first], system.points[other]) for other in others if other in system.points
            ]
            contest.missing += [Missing("candidate", other) for other in others if other not in system.points]
        if contest.pairs or contest.missing:
            contests.append(contest)
    return contests


def variants_in_order(system: System, workloads: list[WorkloadKey], baseline_variant: Record) -> dict[str, Record]:
    """The variants of these workloads by their identities, the baseline first."""
    planned = _planned_values(system.run, workloads[0].suite, workloads[0].case)
    variants = {workload.key[3]: workload.variant for workload in workloads}
    return dict(sorted(variants.items(), key=lambda item: _variant_rank(item[1], baseline_variant, planned)))


def _rivals(system: System, chosen: Record) -> Iterator[list[WorkloadKey]]:
    """For each set of parameters, its workload under every variant that the case has of the same variables.

    The baseline comes first. Some of the workloads may not have been measured.
    """
    cases: dict[tuple[str, str], dict[str, list[WorkloadKey]]] = defaultdict(lambda: defaultdict(list))
    for workload in system.points:
        cases[workload.key[:2]][workload.key[2]].append(workload)
    for (suite, case), groups in cases.items():
        variants = variants_in_order(system, [workload for group in groups.values() for workload in group], chosen)
        for params_key, group in groups.items():
            varied = {frozenset(workload.variant) for workload in group}
            yield [
                WorkloadKey((suite, case, params_key, key), suite, case, group[0].params, variants[key])
                for key in variants
                if frozenset(variants[key]) in varied
            ]


def _planned_values(run: StoredRun, suite: str, case: str) -> dict[str, list[str]]:
    """The values of each varied variable, in the order that the plan gives them."""
    planned: dict[str, list[str]] = defaultdict(list)
    for entry in mappings(run.info.get("plan")):
        if (entry.get("suite"), entry.get("case")) == (suite, case):
            for name, values in mapping(entry.get("vary")).items():
                planned[name] += [identity(value) for value in sequence(values)]
    return planned


def _variant_rank(variant: Record, chosen: Record, planned: dict[str, list[str]]) -> tuple[Any, ...]:
    """Lowest for the baseline: the user's choice, no variant at all, the plan's first, `stock`, the smallest."""
    places = []
    for name in sorted(variant):
        as_planned = name if name in planned else re.sub(r"^storage_pools\.[^.]+", "pool", name)
        order, value = planned.get(as_planned, []), variant[name]
        place = order.index(identity(value)) if identity(value) in order else len(order)
        places.append((place, value not in _UNTUNED, value_order(value)))
    return -sum(includes(variant, {name: value}) for name, value in chosen.items()), places


def _contest(kind: str, baseline: System, candidate: System) -> Contest:
    ours, theirs = baseline.points, candidate.points
    pairs = [(point, theirs[workload]) for workload, point in ours.items() if workload in theirs]
    missing = [Missing("candidate", workload) for workload in ours if workload not in theirs]
    missing += [Missing("baseline", workload) for workload in theirs if workload not in ours]
    return Contest(kind, baseline, candidate, pairs, missing)


def _named(systems: list[System], host: str) -> System:
    return next(system for system in systems if system.host == host)
