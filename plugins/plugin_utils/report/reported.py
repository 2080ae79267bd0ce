"""Figures that somebody else reported, each set beside the nearest measured point. They enter no verdict or score."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ..core.display import size_text
from ..results.model import Record, Sample, StoredMetric, StoredRun, mapping, mappings
from ..results.reader import full_records
from ..stats.pairing import System
from ..stats.points import magnitude, workload_order
from . import words
from .cells import Cell, Row, Table
from .nearest import Contrast, Nearest, nearest

MARK = "reported, unchecked"
LOADS = ("iodepth", "numjobs", "threads", "connections")
SIZES = ("bs", "size", "answer_size")
HEADERS = ("From", "Workload", "Reported", "Nearest point", "Measured", "Reported vs measured", "Differs", "Checks")


@dataclass(frozen=True)
class Claim:
    """One reported result. `match` is the nearest point of `system`, if that has any of the same tool."""

    side: str
    sample: Sample
    source: Record  # the file and the line where the output stands
    checks: list[Record]
    system: System | None
    match: Nearest | None

    @property
    def figure(self) -> StoredMetric | None:
        return self.sample.metrics.get(self.sample.primary)

    @property
    def measured(self) -> float | None:
        return self.match.point.estimates[self.sample.primary].centre if self.match else None

    @property
    def ratio(self) -> float | None:
        """Above 1 if the reported figure is the better one. None if a check disproved it, or the work is unlike."""
        if not (self.match and self.match.same_kind and self.sample.usable and self.figure):
            return None
        if not (self.figure.value and self.measured):
            return None
        return (
            self.figure.value / self.measured if self.figure.better == "higher" else self.measured / self.figure.value
        )

    @property
    def findings(self) -> list[Record]:
        """The checks that did not pass, the worst first."""
        return [it for status in ("invalid", "suspect") for it in self.checks if it.get("status") == status]


def claims_of(reported: list[tuple[str, StoredRun]], systems: list[System]) -> list[Claim]:
    """A claim for each reported sample and each system that it is set beside. The text is the run's side."""
    claims = []
    measured = [system for system in systems if not system.run.reported]
    for side, run in reported:
        with full_records(run) as fetch:
            for sample in sorted(run.samples, key=lambda it: (_order(it), workload_order(it.workload))):
                record = fetch(sample)
                origin = side, sample, mapping(record.get("source")), mappings(record.get("checks"))
                beside = [(it, nearest(sample, it.points.values())) for it in _beside(side, sample.host, measured)]
                found = [Claim(*origin, system, match) for system, match in beside if match]
                claims += found or [Claim(*origin, beside[0][0] if len(beside) == 1 else None, None)]
    return claims


def _order(sample: Sample) -> tuple[Any, ...]:
    params = sample.workload.params
    return sample.workload.suite, sample.workload.case, [magnitude(params.get(name)) or 0 for name in LOADS]


def _beside(side: str, host: str, systems: list[System]) -> list[System]:
    """The systems of the claim's side, or else those named as its host is, or else all."""
    own = [it for it in systems if it.label == side or it.label.startswith(f"{side}/")]
    return [it for it in own or systems if host in (it.host, it.label)] or own or systems


def claims_table(claims: list[Claim]) -> Table:
    return Table.of(HEADERS, [_row(claim) for claim in claims], ("Measured", "Reported vs measured"))


def _row(claim: Claim) -> Row:
    sample, unit = claim.sample, claim.figure.unit if claim.figure else ""
    loads = words.settings(sample.workload.params, LOADS)
    place = f"{claim.source['file']}, line {claim.source.get('line')}" if claim.source.get("file") else ""
    figure = f"{words.quantity(sample.value, unit)} ({MARK})" if sample.value is not None else "no figure"
    return [
        Cell(claim.side, "name"),
        Cell(f"{sample.workload.suite} {sample.workload.case} {loads}".strip(), remark=place),
        figure,
        _point_cell(claim),
        words.quantity(claim.measured, unit),
        Cell("unlike work", "quiet") if claim.match and not claim.match.same_kind else words.change(claim.ratio),
        Cell(_contrasts_text(claim.match.contrasts) if claim.match else "", "list"),
        _checks_cell(claim),
    ]


def _point_cell(claim: Claim) -> Cell:
    if not (claim.system and claim.match):
        return Cell("none like it was measured" if claim.system else "", "quiet")
    point = claim.match.point
    name = words.workload_name(point.workload) + (f" at {words.load(point.peak)}" if point.peak else "")
    name = name if len(name) <= 80 else f"{name[:79]}…"  # a pasted command is a parameter
    return Cell(name if claim.system.label == claim.side else f"{claim.system.label}: {name}", remark=point.flaw or "")


def _contrasts_text(contrasts: list[Contrast]) -> str:
    stated = [
        f"{it.name} {_value(it.name, it.reported)}, ours {_value(it.name, it.measured)}"
        for it in contrasts
        if it.reported is not None
    ]
    unstated = [it.name for it in contrasts if it.reported is None]
    return ";\n".join([*stated, *([f"not stated: {', '.join(unstated)}"] if unstated else [])]) or "nothing that shows"


def _value(name: str, value: Any) -> str:
    amount = magnitude(value)
    if amount is None or (isinstance(value, str) and name not in SIZES):
        return words.plain(value)
    return size_text(amount) if name in SIZES else f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"


def _checks_cell(claim: Claim) -> Cell:
    status = claim.sample.status
    if status == "valid":
        return Cell(f"{sum(it.get('status') == 'passed' for it in claim.checks)} passed", "quiet")
    found = [_first_sentence(words.plain(it.get("advice") or it.get("name"))) for it in claim.findings]
    return Cell(f"{status}: " + ("\n".join(found) or claim.sample.reason), "list warn")


def _first_sentence(advice: str) -> str:
    """What was found. The rest tells whoever runs the tool what to change."""
    return re.split(r"(?<=\.) (?=[A-Z])", advice)[0]


def claim_record(claim: Claim) -> Record:
    sample, match, figure = claim.sample, claim.match, claim.figure
    measured = None
    if claim.system and match:
        estimate = match.point.estimates[sample.primary]
        measured = {
            "system": claim.system.label,
            **match.point.workload.as_record(),
            "value": estimate.centre,
            "interval": list(estimate.interval) if estimate.interval else None,
        }
    return {
        "side": claim.side,
        "host": sample.host,
        "reported": True,
        **sample.workload.as_record(),
        "source": claim.source,
        "metric": sample.primary or None,
        **(figure._asdict() if figure else dict.fromkeys(StoredMetric._fields)),
        "status": sample.status,
        "reason": sample.reason or None,
        "checks": claim.checks,
        "nearest": measured,
        "ratio": claim.ratio,
        "differences": [it._asdict() for it in match.contrasts] if match else [],
    }
