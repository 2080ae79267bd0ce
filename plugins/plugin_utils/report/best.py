"""The best throughput of each workload: under a p99 limit if one is given, per core, and per price."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ..results.model import P99, PEAK_LIMIT, Record
from ..results.sample import identity
from ..stats.pairing import System
from ..stats.points import MeasuredPoint
from .options import Options, Quantity

PRICE_STEP = 1000


class Best(NamedTuple):
    """The winner among `points`, which differ only in load. `reason` says why there is none, or what to beware of."""

    system: System
    points: list[MeasuredPoint]
    params: Record
    point: MeasuredPoint | None
    per_core: float | None
    per_price: float | None
    reason: str


def best_throughput(prices: dict[System, float | None], options: Options) -> list[Best]:
    """`prices` has every system."""
    groups: dict[tuple[str, ...], dict[System, list[MeasuredPoint]]] = defaultdict(lambda: defaultdict(list))
    for system in prices:
        for workload, point in system.points.items():
            if is_throughput(point):
                key = workload.suite, workload.case, identity(_apart_from_load(point)), workload.key[3]
                groups[(*key, point.primary, point.unit)][system].append(point)
    return [_best(it, points, prices[it], options) for group in groups.values() for it, points in group.items()]


def is_throughput(point: MeasuredPoint) -> bool:
    is_rate = point.unit.endswith(("/s", "/min"))
    return point.result is not None and is_rate and point.metrics[point.primary].better == "higher"


def _apart_from_load(point: MeasuredPoint) -> Record:
    loads = {*point.typical.load_params, *((point.peak.parameter, PEAK_LIMIT) if point.peak else ())}
    return {name: value for name, value in point.workload.params.items() if name not in loads}


def _best(system: System, points: list[MeasuredPoint], price: float | None, options: Options) -> Best:
    params = _apart_from_load(points[0])
    eligible = [point for point in points if not point.flaw]
    newest = max((point.method for point in eligible), default=1)
    eligible = [point for point in eligible if point.method == newest or "method" in point.work]
    reason = points[0].flaw or ""
    timed = any(P99 in point.metrics for point in points)
    if options.p99_limit and eligible and timed:
        within = {point: _within(point, options.p99_limit) for point in eligible}
        eligible = [point for point in eligible if within[point]]
        reason = "no point met the p99 limit" if False in within.values() else "p99 was not measured"
    if not eligible:
        return Best(system, points, params, None, None, None, reason)
    winner = max(eligible, key=lambda point: point.estimates[point.primary].centre)
    rate, cores = winner.estimates[winner.primary].centre, winner.cores
    per_price = rate / price * PRICE_STEP if price else None
    reason = "the workload has no p99, so the limit was not applied" if options.p99_limit and not timed else ""
    return Best(system, points, params, winner, rate / cores if cores else None, per_price, reason)


def _within(point: MeasuredPoint, limit: Quantity) -> bool | None:
    """Whether the point's p99 meets the limit; None unless all its repeats know their p99."""
    p99 = point.estimates.get(P99)
    if p99 is None:
        return None
    amount = limit.expressed_in(point.metrics[P99].unit)
    return None if amount is None else p99.centre <= amount
