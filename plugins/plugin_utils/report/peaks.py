"""The page's part on peak searches: what each host settled on and why, and its pilots as charts and as a table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from ..results.model import StoredPilot
from . import words
from .analysis import Analysis
from .cells import Cell, Row, Table
from .figures import MAX_LINES, Axis, Chart, ChartMark, Line
from .searches import PeakSearch, p99_limit_of

_ENDINGS = {
    "plateau": "throughput stopped rising",
    "p99_limit": "p99 passed its limit",
    "client": "the client gave out",
    "link": "the link was full",
    "tool": "the tool gave out",
    "pilots": "the pilots ran out",
}


def search_groups(analysis: Analysis) -> dict[str, list[PeakSearch]]:
    """The searches by their heading. The hosts and variants of one workload share it."""
    groups = defaultdict(list)
    for search in analysis.searches:
        groups[words.planned_name({**search.workload.as_record(), "variant": {}})].append(search)
    return groups


def outcomes_table(searches: list[PeakSearch]) -> Table:
    rows: list[Row] = [
        [Cell(search.host, "name"), words.settings(search.workload.variant), *_outcome(search)] for search in searches
    ]
    return Table.of(["Host", "Variant", "Chosen", "The search ended because"], rows)


def _outcome(search: PeakSearch) -> Row:
    peak = search.peak
    if peak is None:
        return ["", Cell("no repeat has run at its result", "warn")]
    ending = "the lowest load was too high" if peak.overloaded else _ENDINGS.get(peak.ended, peak.ended)
    return [Cell(words.load(peak), "strong"), Cell(ending, "" if peak.reached else "warn", peak.reason)]


def pilots_table(searches: list[PeakSearch]) -> Table:
    rows: list[Row] = [
        [
            Cell(search.host, "name"),
            words.settings(search.workload.variant),
            str(pilot.sample.repeat),
            f"{pilot.parameter}={pilot.load}",
            words.quantity(pilot.operations, "1/s"),
            words.quantity(pilot.p99, "s"),
            Cell(pilot.sample.status, "" if pilot.sample.status == "valid" else "warn", pilot.sample.reason),
        ]
        for search in searches
        for pilot in search.pilots
    ]
    figures = ["Pilot", "Throughput", "p99"]
    return Table.of(["Host", "Variant", "Pilot", "Load", "Throughput", "p99", "Status"], rows, figures)


def pilot_charts(searches: list[PeakSearch]) -> Iterator[Chart]:
    for start in range(0, len(searches), MAX_LINES):
        shown = searches[start : start + MAX_LINES]
        yield from _against_load(shown, Axis("throughput", "1/s"), lambda pilot: pilot.operations)
        yield from _against_load(
            shown, Axis("p99 latency", "s", log=True), lambda pilot: pilot.p99, p99_limit_of(shown[0].workload)
        )


def _against_load(
    searches: list[PeakSearch], y: Axis, figure: Callable[[StoredPilot], float | None], limit: float | None = None
) -> Iterator[Chart]:
    lines = [_line(search, figure) for search in searches]
    if loads := sorted({mark.x for line in lines for mark in line.marks}):
        parameter = searches[0].parameter
        x = Axis(parameter, log=True, ticks={load: words.count(load) for load in loads})
        title = f"{y.label.replace('throughput', 'Throughput')} against {parameter}"
        yield Chart("curves", title, "single pilots; a ring marks the chosen load", x, y, lines, limit)


def _line(search: PeakSearch, figure: Callable[[StoredPilot], float | None]) -> Line:
    """Of pilots at one load, the last usable one is drawn."""
    known = {it.load: value for it in search.pilots if it.sample.usable and (value := figure(it)) and value > 0}
    label = f"{search.host} {words.settings(search.workload.variant)}".strip()
    marks = [ChartMark(load, known[load]) for load in sorted(known)]
    if search.peak is None:
        return Line(label, marks)
    return Line(f"{label}: {words.load(search.peak)}", marks, search.peak.value)
