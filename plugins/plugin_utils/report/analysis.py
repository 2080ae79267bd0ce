"""Everything that is concluded from one or several runs, before any of it is written out."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..core.errors import LabError
from ..lock.sorting import Difference
from ..results.model import Record, StoredProfile, StoredRun, WorkloadKey, mapping, number
from ..results.sample import identity
from ..stats import pairing
from ..stats.factors import cpu_time
from ..stats.pairing import Contest, System
from ..stats.points import MeasuredPoint, workload_order
from . import profiles, words
from .applicable import applicable, usable_weights
from .best import Best, best_throughput
from .causes import Explanation, explain
from .caveats import day_caveats, merged, run_caveats
from .decision import Decision, decide
from .differences import between_sides
from .gate import Gate, apply_gate
from .labels import WorkloadLabels
from .money import ServerCost, amounts_by_server, cost_of
from .options import Options
from .profiles import FunctionChange, Profile
from .reported import Claim, claims_of
from .searches import PeakSearch, searches_of
from .sides import Side
from .troubles import point_caveats
from .variants import VariantRanking, rank_variants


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
    """`runs` and `servers` start with the baseline. A server with several runs has a system for each."""

    runs: list[StoredRun]
    options: Options
    servers: list[System]
    contests: list[Contest]
    gate: Gate | None
    caveats: list[str]
    claims: list[Claim]

    def __post_init__(self) -> None:
        self.systems = [system for server in self.servers for system in server.by_run]
        prices, watts = (amounts_by_server(it, self.servers) for it in (self.options.prices, self.options.watts))
        self.costs: dict[str, ServerCost] = {
            it.label: cost_of(prices.get(it.label), watts.get(it.label), self.options) for it in self.servers
        }
        workloads = {workload for server in self.servers for workload in server.points}
        self.asked_weights = self.options.weights or next(iter(self.fixed_weights), {})
        self.weights, unused = usable_weights(self.asked_weights, workloads, self.options.weights_variable)
        self.caveats = [*unused, *self.caveats] if self.contests else self.caveats

    @cached_property
    def labels(self) -> WorkloadLabels:
        return WorkloadLabels(self.runs)

    @cached_property
    def fixed_weights(self) -> list[dict[str, float]]:
        """The weights that were set before there were results: the lock's, and those that each run began with."""
        stored = (mapping(run.info.get("weights")) for run in self.runs)
        sound = [it for it in stored if all(number(weight) is not None and weight >= 0 for weight in it.values())]
        return list({identity(it): it for it in (self.options.locked_weights, *sound) if it}.values())

    @cached_property
    def decision(self) -> Decision | None:
        return decide(self.servers, self.weights, self.costs, self.options)

    @cached_property
    def variant_rankings(self) -> list[VariantRanking]:
        servers = self.servers if self.options.role == "report" else []
        return [ranking for server in servers for ranking in rank_variants(server, self.weights, self.options)]

    @cached_property
    def cases(self) -> dict[tuple[str, str], Case]:
        grouped: dict[tuple[str, str], list[SystemPoint]] = defaultdict(list)
        entries = [SystemPoint(system, point) for system in self.systems for point in system.points.values()]
        for entry in sorted(entries, key=lambda entry: workload_order(entry.point.workload)):
            grouped[entry.point.workload.key[:2]].append(entry)
        return {key: Case(*key, entries) for key, entries in grouped.items()}

    @cached_property
    def best(self) -> list[Best]:
        prices = {system: self.costs[server.label].price for server in self.servers for system in server.by_run}
        return best_throughput(prices, self.options)

    @cached_property
    def searches(self) -> list[PeakSearch]:
        return searches_of(self.runs, self.systems)

    @cached_property
    def _differences(self) -> dict[int, list[Difference] | None]:
        return {id(contest): between_sides(contest, self.options.accepted) for contest in self.contests}

    def differences(self, contest: Contest) -> list[Difference] | None:
        """What differed between a contest's sides. None when nothing was recorded that could tell."""
        return self._differences[id(contest)]

    @cached_property
    def explanations(self) -> list[list[Explanation]]:
        """For each contest."""
        return [explain(contest, self.differences(contest) or []) for contest in self.contests]

    @cached_property
    def _profiles(self) -> dict[System, dict[WorkloadKey, tuple[StoredRun, StoredProfile]]]:
        return {server: profiles.stored_profiles(server) for server in self.servers}

    def profile(self, server: System, workload: WorkloadKey) -> Profile | None:
        """Read anew each time, since those of a large run would not fit into memory together."""
        stored = self._profiles.get(server, {}).get(workload)
        point = server.points.get(workload)
        return profiles.read_profile(*stored, cpu_time(point) if point else None) if stored else None

    def changed_functions(self, explanation: Explanation) -> list[FunctionChange]:
        """Two profiles always differ somewhere, so none are named without a verdict."""
        if explanation.slower is None:
            return []
        contest, (ours, theirs) = explanation.contest, explanation.points
        baseline, candidate = (
            self.profile(contest.baseline, ours.workload),
            self.profile(contest.candidate, theirs.workload),
        )
        return profiles.changed_functions(baseline, candidate) if baseline and candidate else []

    def label(self, workload: WorkloadKey) -> str:
        """What the user or the catalogue calls a workload. Empty where that is only its name."""
        label = self.labels.entry(workload) or self.labels.case(workload.suite, workload.case)
        return "" if label == workload.case else label

    def short_name(self, workload: WorkloadKey) -> str:
        """A workload's name without the parameters that its whole case shares."""
        case = self.cases[workload.key[:2]]
        return f"{case.name} {case.label(workload)}".strip()


def analyse_run(run: StoredRun, options: Options) -> Analysis:
    """Compare the hosts of one run, and the variants on each."""
    if run.reported:
        return Analysis([run], options, [], [], apply_gate([], [], [run], options), [], claims_of([("", run)], []))
    systems = pairing.systems_of(run)
    options, unused, wrong_baselines = applicable(options, systems, systems)
    contests = pairing.between_hosts(systems, options.baseline_host)
    contests += pairing.between_variants(systems, options.baseline_variant)
    pairing.decide(contests, options.margin)
    caveats = merged([*run_caveats({run.name: run}, systems), *point_caveats(systems), *unused])
    gate = apply_gate(contests, systems, [run], options, wrong_baselines)
    return Analysis([run], options, _baseline_first(systems, options), contests, gate, caveats, [])


def analyse_sides(sides: list[Side], options: Options) -> Analysis:
    """Compare any number of sides. The first that was measured is the baseline."""
    measured = [side for side in sides if side.servers]
    if not measured:
        raise LabError("These runs hold only imported figures, which are never scored. Add a run that was measured.")
    baseline, *candidates = measured
    others = [server for side in candidates for server in side.servers]
    options, unused, wrong_baselines = applicable(options, baseline.servers, [*baseline.servers, *others])
    contests = [
        it for side in candidates for it in pairing.between_runs(baseline.servers, side.servers, options.baseline_host)
    ]
    pairing.decide(contests, options.margin)
    servers = [*_baseline_first(baseline.servers, options), *others]
    gated = [run for side in (measured if options.gate else candidates) for run in side.runs.values()]
    gate = apply_gate(contests, others, [run for run in gated if not run.reported], options, wrong_baselines)
    systems = [system for server in servers for system in server.by_run]
    runs = {name: run for side in sides for name, run in side.runs.items()}
    caveats = [
        *(day_caveats(servers, options.accepted) if candidates else ()),
        *run_caveats({name: run for name, run in runs.items() if not run.reported}, systems),
        *point_caveats(systems),
        *unused,
    ]
    claims = claims_of([(side.name, run) for side in sides for run in side.runs.values() if run.reported], servers)
    return Analysis(list(runs.values()), options, servers, contests, gate, merged(caveats), claims)


def _baseline_first(servers: list[System], options: Options) -> list[System]:
    return sorted(servers, key=lambda server: server.host != options.baseline_host)
