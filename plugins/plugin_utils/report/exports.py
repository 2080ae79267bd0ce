"""The files for programs and spreadsheets: summary.json, comparison.json and samples.csv."""

from __future__ import annotations

import csv
import io
from typing import Any

from ..results.model import FORMAT, Record, Sample, StoredRun, mapping
from ..stats.pairing import Contest, System
from ..stats.points import MeasuredPoint
from ..stats.robust import Estimate
from . import energy, words
from .analysis import Analysis
from .best import PRICE_STEP, Best
from .causes import Explanation
from .decision_record import decision_record, variants_record
from .reported import claim_record
from .searches import PeakSearch
from .why import explanation_record

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def summary_document(analysis: Analysis) -> Record:
    points = [_point(system, point) for system in analysis.systems for point in system.points.values()]
    return {"format": FORMAT, **_run(analysis.runs[0]), **_conclusions(analysis), "points": points}


def comparison_document(analysis: Analysis) -> Record:
    baseline, *candidates = map(_run, analysis.runs)
    return {"format": FORMAT, "baseline": baseline, "candidates": candidates, **_conclusions(analysis)}


def _run(run: StoredRun) -> Record:
    return {
        "run": run.name,
        "state": run.info.get("state"),
        "samples": len(run.samples),
        "rejected": sum(not sample.usable for sample in run.samples),
        "lost": mapping(run.info.get("lost")),
    }


def _conclusions(analysis: Analysis) -> Record:
    gate, limit = analysis.gate, analysis.options.p99_limit
    return {
        "decision": decision_record(analysis),
        "variant_rankings": [variants_record(variants) for variants in analysis.variant_rankings],
        "reported": [claim_record(claim) for claim in analysis.claims],
        "margin": analysis.options.margin,
        "caveats": analysis.caveats,
        "gate": gate and {"passed": gate.passed, "conditions": [condition._asdict() for condition in gate.conditions]},
        "differences": [
            {"baseline_host": contest.baseline.label, "candidate_host": contest.candidate.label, **difference._asdict()}
            for contest in analysis.contests
            for difference in analysis.differences(contest) or []
        ],
        "comparisons": [
            record for pair in zip(analysis.contests, analysis.explanations) for record in _comparisons(analysis, *pair)
        ],
        "idle_power": {it.label: drawn for it in analysis.systems if (drawn := energy.idle_power(it))},
        "missing": [
            {**workload.as_record(), **_sides(contest), "missing_from": side}
            for contest in analysis.contests
            for side, workload in contest.missing
        ],
        "p99_limit": limit.amount if limit else None,
        "best_throughput": [_best(best) for best in analysis.best],
        "peak_searches": [_search(search) for search in analysis.searches],
    }


def _sides(contest: Contest) -> Record:
    return {"between": contest.kind, "baseline_host": contest.baseline.label, "candidate_host": contest.candidate.label}


def _comparisons(analysis: Analysis, contest: Contest, explanations: list[Explanation]) -> list[Record]:
    why = {id(it.comparison): explanation_record(analysis, it) for it in explanations}
    return [
        {
            **item.candidate.workload.as_record(),
            "metric": item.baseline.primary or item.candidate.primary,
            "ratio": item.ratio,
            "interval": item.interval,
            "verdict": item.verdict,
            "reason": item.reason,
            "repeats_needed": item.repeats_needed,
            "obstacle": item.obstacle or None,
            **_sides(contest),
            "baseline_variant": item.baseline.workload.variant,
            "baseline": _result(item.baseline),
            "candidate": _result(item.candidate),
            "why": why.get(id(item)),
            "operations_per_joule": energy.efficiency(item),
        }
        for item in contest.comparisons
    ]


def _point(system: System, point: MeasuredPoint) -> Record:
    return {
        "host": system.host,
        **point.workload.as_record(),
        "primary": point.primary,
        "samples": len(point.samples),
        "rejected": point.rejected,
        "suspect": point.suspect,
        "superseded": len(point.superseded),
        "flaw": point.flaw,
        **_circumstances(point),
        "partial_metrics": point.partial,
        "metrics": {name: _estimate(point, name, estimate) for name, estimate in point.estimates.items()},
    }


def _result(point: MeasuredPoint) -> Record | None:
    return {**_estimate(point, point.primary, point.result), **_circumstances(point)} if point.result else None


def _circumstances(point: MeasuredPoint) -> Record:
    return {
        "method": point.method,
        "peak": point.peak and point.peak._asdict(),
        "held": point.held and point.held._asdict(),
    }


def _search(search: PeakSearch) -> Record:
    pilots = [
        {"value": pilot.load, "status": pilot.sample.status, "operations": pilot.operations, "latency_p99": pilot.p99}
        for pilot in search.pilots
    ]
    peak = search.peak and search.peak._asdict()
    return {"host": search.host, **search.workload.as_record(), "peak": peak, "pilots": pilots}


def _estimate(point: MeasuredPoint, name: str, estimate: Estimate) -> Record:
    return {
        "centre": estimate.centre,
        "interval": estimate.interval,
        "n": estimate.n,
        "min": estimate.minimum,
        "max": estimate.maximum,
        "unit": point.metrics[name].unit,
        "better": point.metrics[name].better,
    }


def _best(best: Best) -> Record:
    point = best.point or best.points[0]
    return {
        "host": best.system.label,
        **point.workload.as_record(),
        "params": point.workload.params if best.point else best.params,
        "metric": point.primary,
        "result": _result(point) if best.point else None,
        "per_core": best.per_core,
        "cores": point.cores if best.point else None,
        "per_price": None if best.per_price is None else best.per_price / PRICE_STEP,
        "reason": best.reason or None,
    }


def samples_csv(run: StoredRun) -> bytes:
    """A row for each sample, rejected ones too, and a column for each parameter, variable and metric."""
    workloads = {sample.workload for sample in run.samples}
    params = sorted({name for workload in workloads for name in workload.params})
    varied = sorted({name for workload in workloads for name in workload.variant})
    metrics = list(
        dict.fromkeys((name, metric.unit) for sample in run.samples for name, metric in sample.metrics.items())
    )
    described = {
        workload: [
            _cell(value)
            for value in (
                workload.suite,
                workload.case,
                *map(workload.params.get, params),
                *map(workload.variant.get, varied),
            )
        ]
        for workload in workloads
    }
    extras = list(dict.fromkeys(name for sample in run.samples for name in _extras(sample)))
    output = io.StringIO()
    writer = csv.writer(output)
    header = ["host", "suite", "case", *(f"params.{name}" for name in params), *(f"variant.{name}" for name in varied)]
    header += ["repeat", "status", "reason", "started", "primary", *(f"{name} ({unit})" for name, unit in metrics)]
    writer.writerow(map(_cell, [*header, *extras, "commands", "run"]))
    for sample in run.samples:
        values = {(name, metric.unit): metric.value for name, metric in sample.metrics.items()}
        texts = map(_cell, (sample.status, sample.reason, sample.started, sample.primary))
        commands = _cell("; ".join(command.text for command in sample.commands))
        writer.writerow(
            [
                _cell(sample.host),
                *described[sample.workload],
                sample.repeat,
                *texts,
                *map(values.get, metrics),
                *(_cell({"method": sample.method, **_extras(sample)}.get(name)) for name in extras),
                commands,
                _cell(run.name),
            ]
        )
    text = output.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # without the mark, Excel misreads UTF-8


def _extras(sample: Sample) -> Record:
    """The columns that a run has only if one of its samples needs them."""
    extras: Record = {"method": sample.method} if sample.method > 1 else {}
    if sample.held:
        extras["held_by"] = sample.held.resource
    if sample.peak:
        extras.update({f"peak.{name}": value for name, value in sample.peak._asdict().items()})
    return extras


def _cell(value: Any) -> Any:
    """Numbers as they are; text so that no spreadsheet takes it for a formula."""
    if value is None or type(value) in (int, float):
        return value
    text = words.one_line(words.plain(value)) if not isinstance(value, str) or not value.isprintable() else value
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
