"""How firm a ranking is: the weights at which another side comes first, and what rests on suspect samples."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..results.model import WorkloadKey
from .ranking import Ranking, direction
from .weights import weight_of

_Area = tuple[str, ...]  # a suite, or a suite and a case


class Tipping(NamedTuple):
    """With `needed` in place of an area's `weight`, and all else the same, `rival` draws level with the leader."""

    area: _Area
    weight: float
    needed: float
    rival: str

    @property
    def factor(self) -> float:
        """How many times larger or smaller the weight must become."""
        return max(self.needed / self.weight, self.weight / self.needed)


def tipping_points(ranking: Ranking) -> list[Tipping]:
    """For each weight that can take the winner's place from it, the nearest such value. The nearest comes first."""
    if ranking.winner is None:
        return []
    found = [it for rival in list(ranking.ranks)[1:] for it in _against(ranking, ranking.winner, rival)]
    nearest: dict[_Area, Tipping] = {}
    for tipping in sorted(found, key=lambda it: it.factor):
        nearest.setdefault(tipping.area, tipping)
    return list(nearest.values())


def _against(ranking: Ranking, winner: str, rival: str) -> Iterator[Tipping]:
    share: dict[_Area, float] = defaultdict(float)
    lead: dict[_Area, float] = defaultdict(float)
    for workload, part in ranking.shares.items():
        ours, theirs = ranking.sides[winner][workload], ranking.sides[rival][workload]
        for area in (workload.key[:depth] for depth in range(3)):
            share[area] += part
            lead[area] += part * direction(ours) * (ours.logs.mean - theirs.logs.mean)
    for area in filter(None, share):
        if factor := _levelling_factor(area, share, lead):
            weight = weight_of(ranking.weights, *area)
            yield Tipping(area, weight, weight * factor, rival)


def _levelling_factor(area: _Area, share: Mapping[_Area, float], lead: Mapping[_Area, float]) -> float | None:
    """An area competes for weight with the others of its parent only, so the lead outside the parent stays."""
    parent = area[:-1]
    part, outside = share[area] / share[parent], lead[()] - lead[parent]
    own, others = lead[area] + outside * part, lead[parent] - lead[area] + outside * (1 - part)
    return -others / own if own * others < 0 and min(abs(own), abs(others)) > 1e-12 else None


def suspect_share(ranking: Ranking) -> float:
    """The share of the score that suspect samples make up, taking at each point the side that has most."""
    return math.fsum(share * _suspicion(ranking, workload) for workload, share in ranking.shares.items())


def without_suspect_points(ranking: Ranking) -> Ranking:
    clean = [workload for workload in ranking.shares if not _suspicion(ranking, workload)]
    sides = {name: {workload: points[workload] for workload in clean} for name, points in ranking.sides.items()}
    return replace(ranking, sides=sides, unmeasured=[])


def _suspicion(ranking: Ranking, workload: WorkloadKey) -> float:
    return max(points[workload].suspect / len(points[workload].usable) for points in ranking.sides.values())
