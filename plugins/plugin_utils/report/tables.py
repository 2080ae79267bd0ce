"""The tables of results and comparisons."""

from __future__ import annotations

import math

from ..core.display import counted
from ..results.model import P99
from ..stats.pairing import Contest
from ..stats.points import MeasuredPoint
from ..stats.verdicts import Comparison
from . import words
from .analysis import Analysis, Case
from .best import PRICE_STEP, Best
from .cells import Bar, Cell, Row, Table
from .gate import Condition, Gate
from .labels import WorkloadLabels
from .makers import Columns

_WIDEST_RATIO = 4.0  # the interval bars stop here, so that one huge ratio does not flatten the others
_POINT_FIGURES = ["Result", "95% interval", "n", "Lowest to highest", "p50", "p99"]


def summary_table(analysis: Analysis) -> Table:
    """Every point on one line."""
    rows = []
    for case in analysis.cases.values():
        for system, point in case.entries:
            result, interval, n, _extremes, _p50, p99 = _figures(point)
            name = analysis.short_name(point.workload)
            peak = words.load(point.peak) if point.peak else ""
            rows.append([system.label, name, peak, point.primary, result, interval, n, p99, _health(point)])
    headers = ["Host", "Point", "Peak at", "Metric", "Result", "95% interval", "n", "p99", "Samples"]
    return Table.of(headers, rows, _POINT_FIGURES)


def case_table(case: Case, labels: WorkloadLabels) -> Table:
    mixed = len({point.primary for _system, point in case.entries if point.primary}) > 1
    rows: list[Row] = [
        [
            label if (label := labels.entry(point.workload)) and label != labels.case(case.suite, case.case) else "",
            Cell(case.point_label(point), remark=point.peak.reason if point.peak else ""),
            Cell(system.label, "name"),
            point.primary if mixed else "",
            *_figures(point),
            Cell(_health(point), "warn", point.flaw or _advice(point)),
        ]
        for system, point in case.entries
    ]
    return Table.of(["Entry", "Point", "Host", "Metric", *_POINT_FIGURES, "Samples"], rows, _POINT_FIGURES)


def metrics_table(case: Case) -> Table:
    """The centres of the metrics that the case's own table leaves out."""
    shown = {"latency_p50", P99}
    columns = Columns(system for system, _point in case.entries)
    known = [
        {columns.of_metric(name, system): name for name in (*point.estimates, *point.partial)}
        for system, point in case.entries
    ]
    others = (
        title for (_system, point), own in zip(case.entries, known) for title in own if own[title] != point.primary
    )
    names = [title for title in dict.fromkeys(others) if title not in shown]
    rows = [
        [case.label(point.workload), system.label, *(_centre(point, own.get(title, "")) for title in names)]
        for (system, point), own in zip(case.entries, known)
    ]
    return Table.of(["Point", "Host", *names], rows if names else [], names)


def comparison_table(analysis: Analysis, contest: Contest) -> Table:
    margin = analysis.options.margin
    ends = [end for item in contest.comparisons for end in (*(item.gain_interval or ()), item.gain) if end]
    reach = min(math.log(_WIDEST_RATIO), max([-2 * math.log(1 - margin), 0.02, *(abs(math.log(end)) for end in ends)]))
    variants = contest.kind == "variants"
    rows: list[Row] = [
        [
            Cell(analysis.short_name(item.candidate.workload), "label", analysis.label(item.candidate.workload)),
            Cell(words.settings(item.baseline.workload.variant) or "no variant" if variants else "", "label"),
            Cell(_measure(item.baseline), "quiet"),
            _side(item.baseline),
            _side(item.candidate),
            Cell(words.change(item.gain), "strong"),
            words.change_span(item.gain_interval),
            Cell("", item.verdict, shape=_bar(item, margin, reach)),
            Cell(item.verdict, f"verdict {item.verdict}", _doubt(item)),
        ]
        for item in contest.comparisons
    ]
    sides = ["Baseline", "Variant"] if variants else [contest.baseline.label, contest.candidate.label]
    figures = [*sides, "Change", "Interval"]
    return Table.of(["Point", "Against", "Metric", *figures, "", "Verdict"], rows, figures)


def missing_table(analysis: Analysis, contest: Contest) -> Table:
    lacking = {"baseline": contest.baseline.label, "candidate": contest.candidate.label}
    if contest.kind == "variants":
        lacking["baseline"] = "the baseline variant"
    rows = [[analysis.short_name(workload), lacking[side]] for side, workload in contest.missing]
    return Table.of(["Point", "Missing from"], rows)


def gate_table(gate: Gate, passed: bool) -> Table:
    """The conditions that were met, or those that were not."""
    return conditions_table([it for it in gate.conditions if it.passed == passed])


def conditions_table(conditions: list[Condition]) -> Table:
    return Table.of(["Of", "Evidence"], [[it.subject, Cell(it.detail, "note")] for it in conditions])


def best_title(analysis: Analysis) -> str:
    limit = analysis.options.p99_limit
    return "Best throughput" + (f" with p99 at most {words.quantity(limit.amount, 's')}" if limit else "")


def best_table(analysis: Analysis) -> Table:
    """A workload is left out when its row would only repeat its result."""
    limited = analysis.options.p99_limit is not None
    rows = [
        _best_row(analysis, best)
        for best in analysis.best
        if len(best.points) > 1 or best.per_core or best.per_price or (limited and P99 in best.points[0].metrics)
    ]
    figures = ["Throughput", "95% interval", "p99", "Per core", f"Per {PRICE_STEP:,} of price"]
    return Table.of(["Workload", "Host", "Best at", *figures], rows, figures)


def _best_row(analysis: Analysis, best: Best) -> Row:
    workload = best.points[0].workload
    case = analysis.cases[workload.key[:2]]
    name = f"{case.name} {words.settings(best.params, case.swept)} {words.settings(workload.variant)}"
    host, point = Cell(best.system.label, "name"), best.point
    if point is None:
        return [name, host, Cell(best.reason, "warn"), *[words.UNKNOWN] * 5]
    _result, interval, *_others, p99 = _figures(point)
    at = words.settings(point.workload.params, [param for param in case.swept if param not in best.params])
    return [
        name,
        host,
        f"{at} {case.marks(point)}".strip().removeprefix("at "),
        Cell(words.centre(point.result, point.unit), "strong", held_text(point)),
        interval,
        Cell("not measured", "warn") if best.reason else p99,
        Cell(words.quantity(best.per_core, point.unit), remark=_cores(point.cores) if best.per_core else ""),
        words.quantity(best.per_price, point.unit),
    ]


def _cores(count: float | None) -> str:
    return "1 core" if count == 1 else f"{round(count or 0, 2):g} cores"


def _figures(point: MeasuredPoint) -> Row:
    result = point.result
    return [
        Cell(words.centre(result, point.unit), "strong"),
        words.span(result.interval if result else None, point.unit),
        str(len(point.usable)),
        words.span((result.minimum, result.maximum) if result and result.n > 1 else None, point.unit),
        _centre(point, "latency_p50"),
        _centre(point, P99),
    ]


def _side(point: MeasuredPoint) -> Cell:
    remarks = [f"at {words.load(point.peak)}" if point.peak else "", held_text(point)]
    return Cell(words.centre(point.result, point.unit), remark="\n".join(filter(None, remarks)))


def held_text(point: MeasuredPoint) -> str:
    return f"held by the {point.held.resource}" if point.held else ""


def _advice(point: MeasuredPoint) -> str:
    """What to add, unless the search's own reason, in the same row, has said it."""
    return point.held.advice if point.held and not (point.peak and point.peak.reason == point.held.advice) else ""


def _centre(point: MeasuredPoint, name: str) -> str | Cell:
    if name in point.partial:
        return Cell("unknown", "quiet", f"in {len(point.usable) - point.partial[name]} of {len(point.usable)} repeats")
    return words.centre(point.estimates[name], point.metrics[name].unit) if name in point.estimates else words.UNKNOWN


def _health(point: MeasuredPoint) -> str:
    counts = (point.rejected, "rejected"), (point.suspect, "suspect"), (len(point.superseded), "of an older method")
    parts = [
        *(f"{n} {word}" for n, word in counts if n),
        "inconsistent" if point.inconsistency else "",
        held_text(point),
    ]
    return ", ".join(filter(None, parts))


def _measure(point: MeasuredPoint) -> str:
    lower = point.usable and point.metrics[point.primary].better == "lower"
    return f"{point.primary} (lower is better)" if lower else point.primary


def _doubt(item: Comparison) -> str:
    if item.verdict == "inconclusive":
        return f"needs about {item.repeats_needed} repeats" if item.interval and item.repeats_needed else item.reason
    if item.bounded:
        return "the true gap may be wider"
    suspect = item.baseline.suspect + item.candidate.suspect
    return f"rests on {counted(suspect, 'suspect sample')}" if suspect else ""


def _bar(item: Comparison, margin: float, reach: float) -> Bar | None:
    def place(ratio: float) -> float:
        return round(50 + 47 * max(-1.0, min(1.0, math.log(max(ratio, 1e-9)) / reach)), 1)

    if item.gain is None:
        return None
    ends = item.gain_interval
    low, high = (1 - margin, 1 + margin) if item.higher_is_better else (1 / (1 + margin), 1 / (1 - margin))
    return Bar(place(item.gain), (place(ends[0]), place(ends[1])) if ends else None, (place(low), place(high)))
