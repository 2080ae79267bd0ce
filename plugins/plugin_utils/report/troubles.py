"""The caveats that concern single points, gathered by host and kind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ..checks.thermal import KEPT_CLOCK, WARMER
from ..core.display import counted
from ..results.model import P99
from ..stats.pairing import System
from ..stats.points import MeasuredPoint
from . import words
from .caveats import Caveat, Concern
from .searches import p99_limit_of


def point_caveats(systems: list[System]) -> Iterator[Caveat]:
    """One line for each kind of trouble on each host, with the cases that have it."""
    for system in systems:
        for describe in _POINT_TROUBLES:
            groups: dict[str, list[MeasuredPoint]] = defaultdict(list)
            for point in system.points.values():
                if trouble := describe(point):
                    groups[trouble].append(point)
            for trouble, points in groups.items():
                cases = list(dict.fromkeys(f"{it.workload.suite} {it.workload.case}" for it in points))
                where = f"at {counted(len(points), 'point')} of {words.listing(cases)}"
                text = f"{where}, {trouble}{_advice(points) if describe is _held else ''}"
                yield Caveat(Concern.CERTAINTY, text, system.label)
    if len({"method" in it.work for system in systems for it in system.points.values() if it.cores}) > 1:
        yield Caveat(
            Concern.DETAIL,
            "Some samples come from a release that divided by all the cores given, and others by those that could do "
            "the work. Do not compare their figures per core.",
        )


def _held(point: MeasuredPoint) -> str | None:
    return point.held and f"the result was held by the {point.held.resource}, so the server may do better."


def _advice(points: list[MeasuredPoint]) -> str:
    first, *others = dict.fromkeys(point.held.advice for point in points if point.held)
    return f" For example: {first}" if others else f" {first}"


def _unfinished(point: MeasuredPoint) -> str | None:
    if point.peak is None or point.peak.reached or point.held:
        return None
    if point.peak.overloaded:
        return "the search found no load that was low enough, so no verdict rests on the result."
    return "the search ended before it found the peak, so the server may do better."


def _superseded(point: MeasuredPoint) -> str | None:
    if not point.superseded:
        return None
    return (
        "the method was corrected between releases while the run was under way. "
        "Only the repeats of the newest method count."
    )


def _inconsistent(point: MeasuredPoint) -> str | None:
    return point.inconsistency and "the repeats do not belong together, so no verdict rests on their figures."


def _beyond_limit(point: MeasuredPoint) -> str | None:
    """One pilot within the limit chose the load, and it may have been a lucky one."""
    limit, p99 = p99_limit_of(point.workload), point.estimates.get(P99)
    if point.peak and not point.peak.overloaded and limit and p99 and p99.centre > limit:
        return "the repeats' p99 is above the p99_limit that the pilot at their load kept."
    return None


def _imprecise(point: MeasuredPoint) -> str | None:
    result, precision = point.result, point.precision
    if precision and result and result.interval and result.interval[1] > result.centre * (1 + 2 * precision) > 0:
        return f"the interval is over twice as wide as the precision of {precision * 100:g}% that was asked for."
    return None


def _warmed(point: MeasuredPoint) -> str | None:
    """Each sample's own check sees one window. A server can also take many of them to warm up."""
    repeats = sorted(point.usable, key=lambda sample: sample.repeat)
    if len(repeats) < 4 or not {"cpu_clock", "cpu_temperature"} <= point.estimates.keys():
        return None
    clocks, degrees = ([it.metrics[name].value or 0 for it in repeats] for name in ("cpu_clock", "cpu_temperature"))
    if max(clocks[-2:]) < KEPT_CLOCK * clocks[0] and min(degrees[-2:]) >= degrees[0] + WARMER:
        return "the clock fell from the first repeat to the last ones, as the processor grew warmer."
    return None


_POINT_TROUBLES = (_held, _warmed, _unfinished, _beyond_limit, _superseded, _inconsistent, _imprecise)
