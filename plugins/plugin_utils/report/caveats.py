"""What a reader must know about a run before trusting its numbers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from ..benchmark import catalogue
from ..core.display import counted
from ..results.model import StoredRun, mapping, mappings, sequence
from ..stats.pairing import System
from ..stats.points import MeasuredPoint
from . import words

BETWEEN_RUNS = "The sides were measured in separate runs, so these verdicts leave out day-to-day variation."


def caveats_of(run: StoredRun) -> list[str]:
    return [
        *_progress(run),
        *run.warnings,
        *_samples(run),
        *_hosts(run),
        *map(words.plain, sequence(run.info.get("notes"))),
    ]


def point_caveats(systems: list[System]) -> Iterator[str]:
    """One line for each kind of trouble on each host, with the cases that have it."""
    for system in systems:
        for describe in _POINT_TROUBLES:
            groups: dict[str, list[MeasuredPoint]] = defaultdict(list)
            for point in system.points.values():
                if trouble := describe(point):
                    groups[trouble].append(point)
            for trouble, points in groups.items():
                cases = list(dict.fromkeys(f"{it.workload.suite} {it.workload.case}" for it in points))
                where = f"{system.label}, {counted(len(points), 'point')} of {words.listing(cases)}"
                yield f"{where}: {trouble}{_advice(points) if describe is _held else ''}"
    if len({"method" in it.work for system in systems for it in system.points.values() if it.cores}) > 1:
        yield (
            "Some samples come from a release that divided by all the cores given, and others by those that could do "
            "the work. Do not compare their figures per core."
        )


def _held(point: MeasuredPoint) -> str | None:
    return point.held and f"held by the {point.held.resource}, so the server may do better."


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


_POINT_TROUBLES: tuple[Callable[[MeasuredPoint], str | None], ...] = (_held, _unfinished, _superseded, _inconsistent)


def _progress(run: StoredRun) -> Iterator[str]:
    for host, reason in mapping(run.info.get("lost")).items():
        yield f"{host} was lost, so its results are missing or partial: {words.plain(reason)}"
    state, expected = run.info.get("state"), run.info.get("expected")
    if isinstance(expected, int) and len(run.samples) < expected:
        yield f"The run is incomplete: it holds {len(run.samples):,} of {expected:,} planned samples."
    elif state == "running":
        yield "The run has not finished: it is still going, or was interrupted."
    elif state == "failed":
        yield "The run ended as failed."
    if skipped := mappings(run.info.get("skipped")):
        reasons = list(dict.fromkeys(words.plain(point.get("reason")) for point in skipped))
        yield f"{counted(len(skipped), 'point')} skipped: {words.listing(reasons, 2)}"
    if run.info.get("interleaved") is False:
        yield (
            "Variants were not interleaved, because switching between them is too costly. "
            "Drift over the run can look like a difference between variants."
        )


def _samples(run: StoredRun) -> Iterator[str]:
    total = counted(len(run.samples), "sample")
    if rejected := sum(not sample.usable for sample in run.samples):
        yield f"{rejected:,} of {total} rejected, and left out of every figure."
    if suspect := sum(sample.usable and sample.status == "suspect" for sample in run.samples):
        yield f"{suspect:,} of {total} suspect: counted, but a check warned."
    suites = {sample.workload.suite for sample in run.samples if sample.work.get("load") == "local"}
    if local := sorted(name for name in suites if name not in catalogue.suite_names() or catalogue.suite(name).SERVICE):
        yield f"The load for {', '.join(local)} ran on the server itself, not on a separate client."


def _hosts(run: StoredRun) -> Iterator[str]:
    for host, record in run.records.items():
        settings = mappings(record.get("settings"))
        statuses = Counter(words.plain(setting.get("status")) for setting in settings)
        others = [f"{n} {status}" for status, n in statuses.items() if status not in ("applied", "kernel_managed")]
        if others:
            yield f"{host}: not every setting is in force ({', '.join(others)})."
        if risky := [words.plain(setting.get("name")) for setting in settings if setting.get("risk")]:
            yield f"{host}: settings that carry a risk were chosen: {words.listing(risky)}."
        if findings := [words.plain(finding.get("name")) for finding in mappings(record.get("findings"))]:
            yield f"{host}: {counted(len(findings), 'finding')} may limit its results: {words.listing(findings)}."
