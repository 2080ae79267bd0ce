"""Ranks servers, or the variants of one, by a weighted geometric mean of the points that all of them have."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..results.model import MIN_REPEATS, Record, WorkloadKey
from .points import MeasuredPoint, unlike_work, workload_order
from .robust import ALPHA
from .score import LogScore, Ratio, log_scores, ratio_of
from .weights import Weights, shares

MAX_LEFT_OUT = 1 / 3  # of the weight; with more, there is no winner

Points = Mapping[WorkloadKey, MeasuredPoint]


class LeftOut(NamedTuple):
    """A point that does not count, the share that it would have had, why, and on which sides."""

    workload: WorkloadKey
    share: float
    cause: str
    sides: tuple[str, ...] = ()


@dataclass
class Ranking:
    """`sides` are by name, the baseline first. `unmeasured` stands for what has a weight but no point anywhere."""

    sides: Mapping[str, Points]
    weights: Weights
    margin: float
    ruled_out: Collection[str] = ()
    unmeasured: list[WorkloadKey] = field(default_factory=list)

    @property
    def baseline(self) -> str:
        return next(iter(self.sides))

    @property
    def eligible(self) -> list[str]:
        return [name for name in self.sides if name not in self.ruled_out]

    @cached_property
    def planned(self) -> dict[WorkloadKey, float]:
        """The shares, had every point been comparable."""
        workloads = {workload for points in self.sides.values() for workload in points}
        return shares([*sorted(workloads, key=workload_order), *self.unmeasured], self.weights)

    @cached_property
    def left_out(self) -> list[LeftOut]:
        found = ((it, _obstacle({name: points.get(it) for name, points in self.sides.items()})) for it in self.planned)
        return [LeftOut(workload, self.planned[workload], *obstacle) for workload, obstacle in found if obstacle]

    @property
    def left_out_share(self) -> float:
        return math.fsum(it.share for it in self.left_out)

    @property
    def representative(self) -> bool:
        """Whether enough of the weight counts for a winner to be named."""
        return bool(self.shares) and round(self.left_out_share - MAX_LEFT_OUT, 9) <= 0

    @cached_property
    def shares(self) -> dict[WorkloadKey, float]:
        """The shares of the points that count. What is left out goes to the rest of its case, or else of its suite."""
        lost = {it.workload for it in self.left_out}
        return shares((workload for workload in self.planned if workload not in lost), self.weights)

    def scores_over(self, workloads: Iterable[WorkloadKey]) -> dict[str, LogScore]:
        """Every side's score on some of the points that count."""
        chosen = {workload: self.shares[workload] for workload in workloads}
        total = math.fsum(chosen.values())
        terms = [
            [(share / total * direction(points[workload]), points[workload]) for workload, share in chosen.items()]
            for points in self.sides.values()
        ]
        return dict(zip(self.sides, log_scores(terms))) if chosen else {}

    @cached_property
    def scores(self) -> dict[str, LogScore]:
        return self.scores_over(self.shares)

    def ratio(self, name: str, other: str, alpha: float = ALPHA) -> Ratio:
        return Ratio(1.0, (1.0, 1.0)) if name == other else ratio_of(self.scores[name], self.scores[other], alpha)

    def leads(self, name: str, other: str) -> bool:
        """As the ranks have it: with the correction for all pairs, unless the one is alone in a higher rank."""
        rank = self.ranks.get(name, math.inf)
        if rank < self.ranks.get(other, 0) and list(self.ranks.values()).count(self.ranks[name]) == 1:
            return True
        return self._is_lead(self.ratio(name, other, self._alpha_of_all_pairs))

    def ranks_per(self, costs: Mapping[str, float]) -> dict[str, int]:
        """Rank the sides in `costs` by score per cost.

        The best of the rest is alone in its rank if it leads every one of them. Chance alone seldom does that, so it
        takes no correction. Otherwise it shares its rank with all that it does not lead once that is made.
        """

        def led(best: str, rest: list[str], alpha: float) -> list[str]:
            return [it for it in rest if self._is_lead(self.ratio(best, it, alpha).times(costs[it] / costs[best]))]

        waiting = sorted(costs, key=lambda name: (math.log(costs[name]) - self.scores[name].mean, name))
        ranks: dict[str, int] = {}
        while waiting:
            best, *rest = waiting
            behind = rest if led(best, rest, ALPHA) == rest else led(best, rest, self._alpha_of_all_pairs)
            ranks.update(dict.fromkeys([it for it in waiting if it not in behind], len(ranks) + 1))
            waiting = behind
        return ranks

    @property
    def _alpha_of_all_pairs(self) -> float:
        return ALPHA / math.comb(len(self.sides), 2)  # Bonferroni's correction

    def _is_lead(self, ratio: Ratio) -> bool:
        """A lead is sure, and at least as large as the margin."""
        return ratio.interval[0] > 1 and ratio.centre >= 1 + self.margin

    @cached_property
    def ranks(self) -> dict[str, int]:
        """The best first, without those that are ruled out."""
        return self.ranks_per(dict.fromkeys(self.eligible, 1.0)) if self.shares else {}

    @property
    def order(self) -> list[str]:
        """Every side that has a score, with those that are ruled out last."""
        out = [name for name in self.scores if name in self.ruled_out]
        return [*self.ranks, *sorted(out, key=lambda name: (-self.scores[name].mean, name))]

    @property
    def first(self) -> list[str]:
        return [name for name, rank in self.ranks.items() if rank == 1]

    @property
    def winner(self) -> str | None:
        return self.first[0] if len(self.first) == 1 and self.representative else None


def direction(point: MeasuredPoint) -> int:
    return 1 if point.metrics[point.primary].better == "higher" else -1


def _obstacle(by_side: Mapping[str, MeasuredPoint | None]) -> tuple[str, tuple[str, ...]] | None:
    """Why a point does not compare all the sides, and the sides to blame."""
    causes = {name: cause for name, point in by_side.items() if (cause := _unfit(point))}
    if causes:
        first = min(causes.values())
        blamed = sorted(name for name in causes if causes[name] == first)
        return first, () if len(blamed) == len(by_side) else tuple(blamed)
    points = [point for point in by_side.values() if point]
    if len({point.method for point in points}) > 1:
        return "measured by different methods", ()
    work: Record = {}
    for point in points:
        if unlike_work(work, point.work):
            return "unlike work", ()
        work.update(point.work)
    return ("unlike metrics", ()) if len({(it.primary, it.unit, direction(it)) for it in points}) > 1 else None


def _unfit(point: MeasuredPoint | None) -> str | None:
    if point is None:
        return "not measured"
    if point.inconsistency:
        return "repeats that do not belong together"
    if point.flaw:
        return "no load was low enough" if point.peak and point.peak.overloaded else "too many rejected samples"
    if len(point.usable) < MIN_REPEATS:
        return f"fewer than {MIN_REPEATS} repeats"
    if point.held:
        return f"held by the {point.held.resource}"
    return "a value of zero or less" if min(point.values) <= 0 else None
