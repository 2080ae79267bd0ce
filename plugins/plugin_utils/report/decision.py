"""Which server to buy: the ranking, the requirements, how firm the result is, and the money."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ..benchmark import catalogue
from ..lock.sorting import Difference
from ..results.model import WorkloadKey
from ..stats import firmness
from ..stats.pairing import Contest, System
from ..stats.ranking import Ranking
from ..stats.robust import ALPHA
from ..stats.score import Ratio, ratio_of
from ..stats.weights import Weights
from .differences import between_sides, may_affect
from .energy import loaded_watts
from .gate import Condition, requirements
from .money import ServerCost, ValueForMoney, cost_of, values_for_money
from .options import Options

Area = tuple[str, ...]  # a suite, or a suite and a case


@dataclass
class Decision:
    """`servers` starts with the baseline. `unmet` holds the requirements that rule each server out."""

    servers: list[System]
    ranking: Ranking
    unmet: dict[str, list[Condition]]
    untested: list[str]
    costs: dict[str, ServerCost]
    options: Options
    metered: set[str]  # the servers whose watts were measured, since none were given

    @cached_property
    def values(self) -> dict[str, ValueForMoney]:
        return values_for_money(self.ranking, self.costs)

    @cached_property
    def tipping_points(self) -> list[firmness.Tipping]:
        return firmness.tipping_points(self.ranking)

    @cached_property
    def suspect_share(self) -> float:
        return firmness.suspect_share(self.ranking)

    @cached_property
    def accidents(self) -> dict[str, list[Difference]]:
        """How each server differs by accident from the baseline."""
        baseline, *others = self.servers
        contests = (Contest("hosts" if it.run is baseline.run else "runs", baseline, it, [], []) for it in others)
        found = {it.candidate.label: between_sides(it, self.options.accepted) or [] for it in contests}
        return {name: [it for it in differences if it.kind == "accidental"] for name, differences in found.items()}

    @cached_property
    def accidental_share(self) -> float | None:
        """The share of the score that an accidental difference may have moved. None without every host's record."""
        if not all(server.record for server in self.servers):
            return None
        names = {it.name for found in self.accidents.values() for it in found}
        points = self.servers[0].points
        touched = (it for it in self.ranking.shares if any(may_affect(name, points[it]) for name in names))
        return math.fsum(self.ranking.shares[workload] for workload in touched)

    def areas(self, depth: int) -> dict[Area, list[WorkloadKey]]:
        """The points that count, by suite (depth 1) or by case (depth 2)."""
        grouped: dict[Area, list[WorkloadKey]] = defaultdict(list)
        for workload in self.ranking.shares:
            grouped[workload.key[:depth]].append(workload)
        return grouped

    def share(self, workloads: list[WorkloadKey]) -> float:
        return math.fsum(self.ranking.shares[workload] for workload in workloads)

    def ratios_over(self, workloads: list[WorkloadKey]) -> dict[str, Ratio]:
        """Every server against the baseline on a part of the score."""
        scores, baseline = self.ranking.scores_over(workloads), self.ranking.baseline
        ratios = {name: ratio_of(score, scores[baseline], ALPHA) for name, score in scores.items()}
        return {**ratios, baseline: Ratio(1.0, (1.0, 1.0))}


def decide(servers: list[System], weights: Weights, costs: dict[str, ServerCost], options: Options) -> Decision | None:
    """None unless there are several servers, and some point that two of them have."""
    workloads = [workload for server in servers for workload in server.points]
    if len(set(workloads)) == len(workloads):
        return None
    unmet, untested = requirements(options.thresholds, servers)
    sides = {server.label: server.points for server in servers}
    ranking = Ranking(sides, weights, options.margin, set(unmet), _unmeasured(weights, set(workloads)))
    drawn = {name: it for name, it in loaded_watts(servers, ranking.shares).items() if costs[name].watts is None}
    costs = {**costs, **{name: cost_of(costs[name].price, watts, options) for name, watts in drawn.items()}}
    return Decision(servers, ranking, unmet, untested, costs, options, set(drawn))


def _unmeasured(weights: Weights, workloads: set[WorkloadKey]) -> list[WorkloadKey]:
    """A stand-in for each suite or case that has a weight and no point, so that its weight counts as left out."""
    measured = {name for it in workloads for name in (it.suite, f"{it.suite}.{it.case}")}
    suites = {*(it.suite for it in workloads), *catalogue.suite_names()}
    missing = []
    for name in (name for name in weights if name not in measured):
        suite, _dot, case = (name, "", "") if name in suites else name.rpartition(".")
        missing.append(WorkloadKey((suite, case, "", ""), suite, case, {}, {}))
    with_cases = {it.suite for it in missing if it.case}
    return [it for it in missing if it.case or it.suite not in with_cases]
