"""Hold what is asked of the report against the plan, hours before the report would find it out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..benchmark import catalogue
from ..contract.point import Point, assignments
from ..core.display import counted, some
from ..core.spelling import advice
from ..report.options import Options, Threshold
from ..results.model import MIN_REPEATS
from ..results.sample import identity, includes
from ..run.evidence import METRICS as OF_EVERY_SUITE

Plans = Mapping[str, Sequence[Point]]  # by server
WITHOUT_GATE = "For a trial run, add -e report_thresholds=[] -e report_gate=false."


def notes(options: Options, plans: Plans) -> list[str]:
    """What the report will pass over. One inventory serves every vendor, so it may well name absent hosts."""
    found = []
    for amounts in (options.prices, options.watts):
        if absent := [name for name in amounts.by_name if name not in plans]:
            lacking = [name for name in plans if name not in amounts.by_name]
            rest = f" It has nothing for {some(lacking)}." if lacking else ""
            found.append(f"{amounts.variable} names {some(absent)}, which this run does not measure.{rest}")
    if options.baseline_host not in (None, *plans):
        first = next(iter(plans))
        found.append(
            f"report_baseline_host is {options.baseline_host}, which this run does not measure. {first} is used."
        )
    if options.baseline_variant and not _variants(plans):
        found.append("The plan varies nothing, so report_baseline_variant is not used.")
    planned = {name for it in _points(plans) for name in (it.suite, f"{it.suite}.{it.case}")}
    if absent := [name for name, weight in options.weights.items() if weight and name not in planned]:
        found.append(f"{options.weights_variable} names {some(absent)}, which the plan does not measure.")
    return found


def problems(options: Options, plans: Plans) -> list[str]:
    """What is sure to fail the gate, whatever is measured, and a baseline that is none of the variants."""
    found = [f"{it.name}: {problem}" for it in options.thresholds for problem in _threshold(it, plans)]
    variants = _variants(plans)
    if variants and not any(includes(it, options.baseline_variant) for it in variants):
        typed = assignments(options.baseline_variant)
        found.append(f"report_baseline_variant: no point has {typed}. {advice(typed, map(assignments, variants))}")
    return [*found, *(f"report_gate: {it}" for it in (_gate(options, plans) if options.gate else ()))]


def _points(plans: Plans) -> list[Point]:
    return [point for points in plans.values() for point in points]


def _variants(plans: Plans) -> list[Mapping[str, Any]]:
    return list({identity(it.variant): it.variant for it in _points(plans) if it.variant}.values())


def _gate(options: Options, plans: Plans) -> Iterator[str]:
    compared = [it for it in _points(plans) if len(plans) > 1 or it.variant]
    if not compared and not options.thresholds:
        yield "one server without variants has no rival. Give report_thresholds, or use compare_gate."
    if len(plans) > 1 and options.baseline_host not in (None, *plans):
        yield f'the baseline "{options.baseline_host}" is not measured. {advice(options.baseline_host, plans)}'
    yield from _too_few(compared)


def _too_few(points: Sequence[Point]) -> Iterator[str]:
    if short := [it for it in points if it.repeats < MIN_REPEATS]:
        has = counted(short[0].repeats, "repeat")
        yield f"{short[0].label} has {has}, and it takes {MIN_REPEATS} to pass. Raise the repeats. {WITHOUT_GATE}"


def _threshold(threshold: Threshold, plans: Plans) -> Iterator[str]:
    host = threshold.where.get("host")
    if host not in (None, *plans):
        yield f'the host "{host}" is not measured. {advice(host, plans)}'
        return
    points = list(plans[host]) if host else _points(plans)
    for key in (key for key in ("suite", "case") if key in threshold.where):
        typed, names = threshold.where[key], dict.fromkeys(getattr(it, key) for it in points)
        if typed not in names:
            yield f'the plan has no {key} "{typed}". {advice(typed, names)}'
            return
        points = [it for it in points if getattr(it, key) == typed]
    selected = [it for it in points if _may_select(threshold, it)]
    if not selected:
        typed = assignments({**threshold.params, **threshold.variant})
        planned = dict.fromkeys(assignments({**it.params, **it.variant}) or "(none)" for it in points)
        yield f"no point is declared with {typed}. {advice(typed, planned)}"
    yield from _too_few(selected)
    yield from dict.fromkeys(problem for it in selected for problem in _metric(threshold, it))


def _may_select(threshold: Threshold, point: Point) -> bool:
    """A host may give a point further parameters, and of another collection's suite it is not known which."""
    fitted = catalogue.suite(point.suite).FITTED_PARAMS if point.suite in catalogue.suite_names() else threshold.params
    params = {name: value for name, value in threshold.params.items() if name not in fitted}
    return replace(threshold, params=params).selects(vars(point))


def _metric(threshold: Threshold, point: Point) -> Iterator[str]:
    own, name = catalogue.suite(point.suite).metric_units(point), threshold.metric
    if not own or not name:
        return
    units = {**OF_EVERY_SUITE, **own}
    if name not in units:
        ending = [it for it in own if it.endswith(f"_{name.lower().replace('.', '_')}")]
        way_out = f'Did you mean "{min(ending, key=len)}"?' if ending else advice(name, units)
        yield f'{point.suite} has no metric "{name}". {way_out}'
        return
    for bound in (threshold.minimum, threshold.maximum):
        if bound and bound.expressed_in(units[name]) is None:
            yield f"{name} is in {units[name]}, and the bound in {bound.unit}."
