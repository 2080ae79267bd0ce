"""Chooses the charts that a case deserves and gathers their data. plot.py draws them."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..results.model import P99, PEAK, Record, mapping, number, sequence
from ..results.reader import full_records
from ..results.sample import identity
from ..stats.points import MeasuredPoint, magnitude, value_order
from . import words
from .analysis import Analysis, Case, SystemPoint
from .best import is_throughput
from .figures import MAX_LINES, Axis, Chart, ChartMark, Line
from .peaks import pilot_charts, search_groups
from .tables import held_text

_MAX_BARS = 16
_NODES = ("cpu_node", "memory_node")
_PERCENTILES = {"p50": 50, "p90": 90, "p95": 95, "p99": 99, "p99_9": 99.9, "p99_99": 99.99}


def choose_charts(analysis: Analysis) -> tuple[dict[str, list[Chart]], bool]:
    """Charts by case or peak search, and whether more existed. They take turns, so that each gets its best ones."""
    chosen: dict[str, list[Chart]] = defaultdict(list)
    sources = {case.name: case_charts(case, analysis) for case in analysis.cases.values()}
    sources.update({name: pilot_charts(searches) for name, searches in search_groups(analysis).items()})
    room = analysis.options.max_charts
    while sources:
        for name, source in list(sources.items()):
            chart = next(source, None)
            if chart is None:
                del sources[name]
            elif room == 0:
                return chosen, True
            else:
                chosen[name].append(chart)
                room -= 1
    return chosen, False


def case_charts(case: Case, analysis: Analysis) -> Iterator[Chart]:
    entries = [entry for entry in case.entries if entry.point.result]
    if not entries:
        return
    measure = Counter((point.primary, point.unit) for _system, point in entries).most_common(1)[0][0]
    entries = [entry for entry in entries if (entry.point.primary, entry.point.unit) == measure]
    matrix = [entry for entry in entries if entry.point.workload.params.keys() >= set(_NODES)]
    if len({_cell(entry.point) for entry in matrix}) > 1:
        yield from _heat_maps(case, matrix)
        entries = [entry for entry in entries if not entry.point.workload.params.keys() >= set(_NODES)]
    swept = _along(case, entries)
    if swept is None:
        yield from _bars(case, entries)
        detailed = entries
    else:
        apart = [entry for entry in entries if entry.point.workload.params.get(swept, PEAK) == PEAK]
        curves = _curves(case, [entry for entry in entries if entry not in apart], swept)
        for subtitle, facet in _facets(curves):
            yield _scaling(subtitle, facet, swept)
            yield from _latency_against_throughput(subtitle, facet, swept, analysis)
        ends = [members[-1] for members in curves.values()] + [entry for entry in apart if entry.point.peak]
        detailed = entries if len(entries) <= MAX_LINES else ends
        yield from _bars(case, apart)
    for start in range(0, len(detailed), MAX_LINES):
        named = {_name(case, entry): entry for entry in detailed[start : start + MAX_LINES]}
        yield from _percentiles(named)
        yield from _time_series(named)


def _name(case: Case, entry: SystemPoint) -> str:
    several = any(system is not entry.system for system, _point in case.entries)
    label = case.point_label(entry.point)
    return f"{entry.system.label} {label}".strip() if several or not label else label


def _value_axis(point: MeasuredPoint) -> Axis:
    return Axis(f"{point.primary} ({point.metrics[point.primary].better} is better)", point.unit)


def _along(case: Case, entries: list[SystemPoint]) -> str | None:
    """The parameter for the x axis: the one with most values, if at least two of them are numbers."""
    counts = {}
    for name in case.swept:
        values = {magnitude(point.workload.params.get(name)) for _system, point in entries}
        if len(values - {None}) > 1:
            counts[name] = len(values), name in entries[0].point.typical.load_params
    return max(counts, key=counts.__getitem__, default=None)


def _curves(case: Case, entries: list[SystemPoint], swept: str) -> dict[tuple[str, str], list[SystemPoint]]:
    """Entries that differ only in `swept`, by their other parameters and by whose they are."""
    several = len({system for system, _point in entries}) > 1
    curves = defaultdict(list)
    for entry in entries:
        workload = entry.point.workload
        whose = f"{entry.system.label if several else ''} {words.settings(workload.variant)}".strip()
        whose = f"{whose} {case.method_label(entry.point)}".strip()
        curves[words.settings(workload.params, set(case.swept) - {swept}), whose].append(entry)
    for members in curves.values():
        members.sort(key=lambda entry: value_order(entry.point.workload.params[swept]))
    return curves


def _facets(curves: dict[tuple[str, str], list[SystemPoint]]) -> Iterator[tuple[str, dict[str, list[MeasuredPoint]]]]:
    """Split crowded charts by the other parameters, so that rivals stay on one chart."""
    crowded = len(curves) > MAX_LINES // 2 and any(whose for _others, whose in curves)
    facets: dict[str, dict[str, list[MeasuredPoint]]] = defaultdict(dict)
    for (others, whose), members in curves.items():
        label = whose if crowded else f"{whose} {others}".strip()
        facets[others if crowded else ""][label or members[0].system.label] = [point for _system, point in members]
    for subtitle, facet in facets.items():
        for start in range(0, len(facet), MAX_LINES):
            yield subtitle, dict(islice(facet.items(), start, start + MAX_LINES))


def _scaling(subtitle: str, facet: dict[str, list[MeasuredPoint]], swept: str) -> Chart:
    values = {identity(p.workload.params[swept]): p.workload.params[swept] for points in facet.values() for p in points}
    ordered = sorted(values, key=lambda key: value_order(values[key]))
    sizes = [size for key in ordered if (size := magnitude(values[key])) is not None]
    to_scale = len(set(sizes)) == len(ordered) and (sizes[0] > 0 or sizes[-1] < 100)
    places = dict(zip(ordered, sizes if to_scale else map(float, range(len(ordered)))))
    log = to_scale and sizes[0] > 0 and sizes[-1] / sizes[0] >= 8
    x = Axis(swept, log=log, ticks={place: words.plain(values[key]) for key, place in places.items()})
    first = next(iter(facet.values()))[0]
    lines = [
        Line(
            label, [ChartMark(places[identity(p.workload.params[swept])], *p.estimates[p.primary][:2]) for p in points]
        )
        for label, points in facet.items()
    ]
    return Chart("curves", f"Scaling with {swept}", subtitle, x, _value_axis(first), lines)


def _latency_against_throughput(
    subtitle: str, facet: dict[str, list[MeasuredPoint]], swept: str, analysis: Analysis
) -> Iterator[Chart]:
    first = next((point for points in facet.values() for point in points if P99 in point.estimates), None)
    if first is None or swept not in first.typical.load_params or not is_throughput(first):
        return
    unit, limit = first.metrics[P99].unit, analysis.options.p99_limit
    lines = [
        Line(
            label,
            [ChartMark(p.estimates[p.primary].centre, *p.estimates[P99][:2]) for p in points if _has(p, P99, unit)],
        )
        for label, points in facet.items()
    ]
    subtitle = f"as {swept} grows" + (f", {subtitle}" if subtitle else "")
    axes = Axis(first.primary, first.unit), Axis("p99 latency", unit, log=True)
    yield Chart(
        "curves", "Latency against throughput", subtitle, *axes, lines, limit.expressed_in(unit) if limit else None
    )


def _has(point: MeasuredPoint, name: str, unit: str) -> bool:
    """Whether the metric can go on a logarithmic axis of that unit."""
    return name in point.estimates and point.metrics[name].unit == unit and point.estimates[name].minimum > 0


def _bars(case: Case, entries: list[SystemPoint]) -> Iterator[Chart]:
    systems = list(dict.fromkeys(system for system, _point in entries))
    for start in range(0, len(entries) if len(entries) > 1 else 0, _MAX_BARS):
        shown = entries[start : start + _MAX_BARS]
        lines = [Line(system.label, []) for system in systems]
        for row, (system, point) in enumerate(shown):
            lines[systems.index(system)].marks.append(ChartMark(row, *point.estimates[point.primary][:2]))
        names = [", ".join(filter(None, (_name(case, entry), held_text(entry.point)))) for entry in shown]
        rows = Axis("", ticks={float(row): name for row, name in enumerate(names)})
        yield Chart("bars", entries[0].point.primary, "with 95% intervals", rows, _value_axis(entries[0].point), lines)


def _percentiles(named: dict[str, SystemPoint]) -> Iterator[Chart]:
    places = {name: -math.log10(1 - share / 100) for name, share in _PERCENTILES.items()}
    units = [p.metrics[P99].unit for _system, p in named.values() if P99 in p.metrics]
    unit = units[0] if units else "s"
    lines = [
        Line(
            label,
            [
                ChartMark(x, *point.estimates[f"latency_{name}"][:2])
                for name, x in places.items()
                if _has(point, f"latency_{name}", unit)
            ],
        )
        for label, (_system, point) in named.items()
    ]
    if any(len(line.marks) > 2 for line in lines):
        used = {mark.x for line in lines for mark in line.marks}
        x = Axis("percentile", ticks={x: f"{_PERCENTILES[name]:g}" for name, x in places.items() if x in used})
        yield Chart("curves", "Latency by percentile", "", x, Axis("latency", unit, log=True), lines)


def _full(entry: SystemPoint) -> Record:
    with full_records(entry.system.run) as fetch:
        return fetch(entry.point.typical)


def _time_series(named: dict[str, SystemPoint]) -> Iterator[Chart]:
    """The tool's own series, then how busy the servers were."""
    records = {label: _full(entry) for label, entry in named.items()}
    found: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for label, record in records.items():
        for name, series in mapping(record.get("series")).items():
            found[name, str(mapping(series).get("unit") or "")].append(_seconds(label, series))
    for label, record in records.items():
        busy = mapping(mapping(record.get("telemetry")).get(record["host"])).get("cpu_busy")
        found["busy share of the CPUs", "1"].append(_seconds(label, busy))
    for (name, unit), lines in found.items():
        if any(len(line.marks) > 1 for line in lines):
            subtitle = "the sample nearest each point's centre"
            yield Chart("series", f"{name} over time", subtitle, Axis("seconds"), Axis(name, unit), lines)


def _seconds(label: str, series: Any) -> Line:
    values = [number(value) for value in sequence(mapping(series).get("values"))]
    return Line(
        label, [ChartMark(second, math.nan if value is None else value) for second, value in enumerate(values, 1)]
    )


def _cell(point: MeasuredPoint) -> tuple[str, ...]:
    return tuple(words.plain(point.workload.params[name]) for name in _NODES)


def _heat_maps(case: Case, entries: list[SystemPoint]) -> Iterator[Chart]:
    grids: dict[str, dict[tuple[str, ...], MeasuredPoint]] = defaultdict(dict)
    for system, point in entries:
        others = words.settings(point.workload.params, set(case.swept) - set(_NODES))
        grids[words.one_line(f"{system.label} {others} {words.settings(point.workload.variant)}")][_cell(point)] = point
    top = max(point.estimates[point.primary].centre for _system, point in entries)
    for subtitle, grid in grids.items():
        rows, columns = (sorted({cell[side] for cell in grid}, key=value_order) for side in (0, 1))
        lines = [
            Line(
                row,
                [
                    ChartMark(x, p.estimates[p.primary].centre)
                    for x, column in enumerate(columns)
                    if (p := grid.get((row, column)))
                ],
            )
            for row in rows
        ]
        x = Axis("memory node", ticks={float(place): column for place, column in enumerate(columns)})
        note = "; blank pairs have no result" if len(grid) < len(rows) * len(columns) else ""
        yield Chart(
            "heat", "CPU node against memory node", subtitle + note, x, _value_axis(entries[0].point), lines, top
        )
