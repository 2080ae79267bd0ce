"""What the servers drew, and what they did for each joule. A figure meets only those of the same scope."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ..results.model import Record, WorkloadKey, mapping, number
from ..stats.pairing import Contest, System
from ..stats.points import MeasuredPoint
from ..stats.ranking import MAX_LEFT_OUT
from ..stats.verdicts import Comparison
from . import words
from .cells import Cell, Row, Table

SCOPES = {
    "server": "Whole server",
    "cpu_and_memory": "CPU and memory",
    "cpu": "CPU",
    "memory": "Memory",
}  # widest first


def watts(point: MeasuredPoint, scope: str) -> float | None:
    return _centre(point, f"{scope}_power")


def per_joule(point: MeasuredPoint, scope: str) -> float | None:
    return _centre(point, f"operations_per_{scope}_joule")


def _centre(point: MeasuredPoint, metric: str) -> float | None:
    estimate = point.estimates.get(metric)
    return estimate.centre if estimate and estimate.centre > 0 else None


def efficiency(comparison: Comparison) -> Record | None:
    """Operations for each joule, in the widest scope that both sides know."""
    for scope in SCOPES if comparison.interval else ():
        baseline, candidate = (per_joule(point, scope) for point in (comparison.baseline, comparison.candidate))
        if baseline and candidate:
            return {"scope": scope, "baseline": baseline, "candidate": candidate, "ratio": candidate / baseline}
    return None


def loaded_watts(servers: list[System], shares: Mapping[WorkloadKey, float]) -> dict[str, float]:
    """The whole server's mean power over the score's points, and over the same ones for all that measured it."""

    def known(server: System) -> set[WorkloadKey]:
        return {workload for workload in shares if watts(server.points[workload], "server")}

    def suffices(workloads: set[WorkloadKey]) -> bool:
        return math.fsum(shares[workload] for workload in workloads) >= 1 - MAX_LEFT_OUT - 1e-9

    metered = [server for server in servers if suffices(known(server))]
    common = set(shares).intersection(*map(known, metered))
    if not suffices(common):
        return {}
    total = math.fsum(shares[workload] for workload in common)
    return {
        it.label: math.fsum(shares[workload] * (watts(it.points[workload], "server") or 0) for workload in common)
        / total
        for it in metered
    }


def idle_power(system: System) -> dict[str, Record]:
    drawn = mapping(mapping(system.run.info.get("idle_power")).get(system.host))
    return {scope: mapping(drawn[scope]) for scope in SCOPES if scope in drawn}


def idle_table(systems: list[System]) -> Table:
    def cell(draw: Record) -> Cell:
        about = draw.get("reason") or draw.get("source")
        return Cell(words.quantity(number(draw.get("watts")), "W"), remark=words.plain(about) if about else "")

    drawing = [(system, drawn) for system in systems if (drawn := idle_power(system))]
    rows: list[Row] = [
        [Cell(it.label, "name"), *(cell(drawn.get(scope, {})) for scope in SCOPES)] for it, drawn in drawing
    ]
    return Table.of(["Host", *SCOPES.values()], rows, list(SCOPES.values()))


def power_table(points: list[tuple[str, System, MeasuredPoint]]) -> Table:
    """Each point by its name: the watts of each scope, with their source and the operations for each joule."""

    def cell(point: MeasuredPoint, scope: str) -> Cell:
        drawn, work = watts(point, scope), per_joule(point, scope)
        source = (point.typical.power_sources or {}).get(scope)
        remarks = [words.quantity(work, "1/J") if work else "", words.plain(source) if drawn and source else ""]
        return Cell(words.quantity(drawn, "W"), "lines", "\n".join(filter(None, remarks)))

    rows: list[Row] = [
        [Cell(name, "label"), Cell(system.label, "name"), *(cell(point, scope) for scope in SCOPES)]
        for name, system, point in points
        if any(watts(point, scope) for scope in SCOPES)
    ]
    return Table.of(["Point", "Host", *SCOPES.values()], rows, list(SCOPES.values()))


def efficiency_table(contest: Contest, names: Mapping[WorkloadKey, str]) -> Table:
    compared = ((it, found) for it in contest.comparisons if (found := efficiency(it)))
    rows: list[Row] = [
        [
            Cell(names[it.candidate.workload], "label"),
            SCOPES[found["scope"]],
            *(words.quantity(found[side], "1/J") for side in ("baseline", "candidate")),
            Cell(words.change(found["ratio"]), "strong"),
        ]
        for it, found in compared
    ]
    sides = ["Baseline", "Variant"] if contest.kind == "variants" else [contest.baseline.label, contest.candidate.label]
    return Table.of(["Point", "Covers", *sides, "Change"], rows, [*sides, "Change"])
