"""Everything that is concluded from one or several runs, before any of it is written out."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..core.errors import LabError
from ..lock.sorting import Difference
from ..results.model import Record, StoredRun, WorkloadKey, mapping
from ..results.sample import identity
from ..stats import pairing
from ..stats.pairing import Contest, System
from ..stats.points import MeasuredPoint, workload_order
from . import words
from .best import Best, best_throughput, price_names
from .caveats import BETWEEN_RUNS, caveats_of
from .differences import between_sides
from .gate import Gate, apply_gate
from .options import Options
from .searches import PeakSearch, searches_of
from .troubles import point_caveats


class SystemPoint(NamedTuple):
    system: System
    point: MeasuredPoint


@dataclass
class Case:
    """The points of one case on all systems. Labels give only what tells its points apart."""

    suite: str
    case: str
    entries: list[SystemPoint]

    @property
    def name(self) -> str:
        return f"{self.suite} {self.case}"

    @cached_property
    def swept(self) -> list[str]:
        """The parameters that differ between points."""
        params = [workload.params for workload in {point.workload for _system, point in self.entries}]
        names = sorted({name for values in params for name in values})
        return [name for name in names if len({identity(values.get(name)) for values in params}) > 1]

    @property
    def fixed(self) -> Record:
        return {name: value for name, value in self.entries[0].point.workload.params.items() if name not in self.swept}

    def label(self, workload: WorkloadKey) -> str:
        return f"{words.settings(workload.params, self.swept)} {words.settings(workload.variant)}".strip()

    @cached_property
    def _mixes_methods(self) -> bool:
        methods: dict[WorkloadKey, set[int]] = defaultdict(set)
        for _system, point in self.entries:
            methods[point.workload].update([point.method] if point.usable else [])
        return any(len(seen) > 1 for seen in methods.values())

    def method_label(self, point: MeasuredPoint) -> str:
        """Empty unless the systems measured one of the case's workloads in different ways."""
        return f"(method {point.method})" if self._mixes_methods and point.usable else ""

    def marks(self, point: MeasuredPoint) -> str:
        """What may differ from host to host at one workload: the load that a search chose, and the method."""
        peak = f"at {words.load(point.peak)}" if point.peak else ""
        return f"{peak} {self.method_label(point)}".strip()

    def point_label(self, point: MeasuredPoint) -> str:
        label, marks = self.label(point.workload), self.marks(point)
        return f"{label} {marks}".strip()


@dataclass
class Analysis:
    """`runs` starts with the baseline when several are compared."""

    runs: list[StoredRun]
    options: Options
    systems: list[System]
    contests: list[Contest]
    gate: Gate | None
    caveats: list[str]

    @cached_property
    def cases(self) -> dict[tuple[str, str], Case]:
        grouped: dict[tuple[str, str], list[SystemPoint]] = defaultdict(list)
        entries = [SystemPoint(system, point) for system in self.systems for point in system.points.values()]
        for entry in sorted(entries, key=lambda entry: workload_order(entry.point.workload)):
            grouped[entry.point.workload.key[:2]].append(entry)
        return {key: Case(*key, entries) for key, entries in grouped.items()}

    @cached_property
    def best(self) -> list[Best]:
        return best_throughput(self.systems, self.options)

    @cached_property
    def searches(self) -> list[PeakSearch]:
        return searches_of(self.runs, self.systems)

    @cached_property
    def _differences(self) -> dict[int, list[Difference] | None]:
        return {id(contest): between_sides(contest, self.options.accepted) for contest in self.contests}

    def differences(self, contest: Contest) -> list[Difference] | None:
        """What differed between a contest's sides. None when nothing was recorded that could tell."""
        return self._differences[id(contest)]

    def short_name(self, workload: WorkloadKey) -> str:
        """A workload's name without the parameters that its whole case shares."""
        case = self.cases[workload.key[:2]]
        return f"{case.name} {case.label(workload)}".strip()


def analyse_run(run: StoredRun, options: Options) -> Analysis:
    """Compare the hosts of one run, and the variants on each."""
    systems = pairing.systems_of(run)
    _check_prices(systems, options)
    contests = pairing.between_hosts(systems, options.baseline_host)
    contests += pairing.between_variants(systems, options.baseline_variant)
    pairing.decide(contests, options.margin)
    caveats = [*caveats_of(run), *point_caveats(systems)]
    return Analysis([run], options, systems, contests, apply_gate(contests, systems, [run], options), caveats)


def analyse_runs(baseline: StoredRun, candidates: list[StoredRun], options: Options) -> Analysis:
    """Compare any number of runs with a baseline run."""
    runs = [baseline, *candidates]
    for run in runs:
        if not run.samples:
            raise LabError(f"{run.folder} holds no samples, so there is nothing to compare.")
    per_run = [pairing.systems_of(run) for run in runs]
    systems = [system for group in per_run for system in group]
    names = _run_names(runs)
    if max(Counter(system.host for system in systems).values()) > 1:
        for name, group in zip(names, per_run):
            for system in group:
                system.label = f"{name}/{system.host}" if len(group) > 1 else name
    _check_prices(systems, options)
    contests = [
        contest for group in per_run[1:] for contest in pairing.between_runs(per_run[0], group, options.baseline_host)
    ]
    pairing.decide(contests, options.margin)
    gate = apply_gate(contests, systems[len(per_run[0]) :], runs if options.gate else candidates, options)
    caveats = [BETWEEN_RUNS, *(f"{name}: {caveat}" for name, run in zip(names, runs) for caveat in caveats_of(run))]
    return Analysis(runs, options, systems, contests, gate, [*caveats, *point_caveats(systems)])


def _run_names(runs: list[StoredRun]) -> list[str]:
    """The first naming that tells the runs apart: their folders, the folders above, or their places."""
    for names in ([run.folder.name for run in runs], [run.folder.parent.name for run in runs]):
        if len(set(names)) == len(runs):
            return names
    return ["baseline", *(f"candidate{place}" for place in range(1, len(runs)))]


def _check_prices(systems: list[System], options: Options) -> None:
    known = {name for system in systems for name in price_names(system)}
    known.update(str(host) for system in systems for host in system.run.records)
    known.update(str(host) for system in systems for host in mapping(system.run.info.get("lost")))
    for name in options.prices:
        if systems and name not in known:
            labels = ", ".join(system.label for system in systems)
            raise LabError(f"{options.role}_prices names {name}, which was not measured. Choose from: {labels}.")
