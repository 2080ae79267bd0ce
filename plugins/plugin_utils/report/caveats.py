"""What a reader must know about a run before trusting its numbers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from ..benchmark import catalogue
from ..core.display import counted
from ..results.model import Record, StoredRun, mapping, mappings, sequence
from ..stats.pairing import System
from . import words
from .differences import differences
from .extensions import extension_caveats

BETWEEN_RUNS = "The sides were measured in separate runs, so these verdicts leave out day-to-day variation."


class Concern(IntEnum):
    """What a caveat puts in doubt, the gravest first."""

    COMPLETENESS = 0
    FAIRNESS = 1
    CERTAINTY = 2
    DETAIL = 3


class Caveat(NamedTuple):
    """`subject` is the run or the host that it is about; empty for all."""

    concern: Concern
    text: str
    subject: str = ""


def merged(caveats: Iterable[Caveat]) -> list[str]:
    """The gravest first. What is said of several subjects is said once."""
    subjects: dict[str, dict[str, None]] = defaultdict(dict)
    for caveat in sorted(caveats, key=lambda it: it.concern):
        subjects[caveat.text][caveat.subject] = None
    return [text if "" in named else f"{', '.join(named)}: {text}" for text, named in subjects.items()]


def run_caveats(runs: Mapping[str, StoredRun], systems: list[System]) -> list[Caveat]:
    """`runs` go by their names in the report. What holds for all of them names none."""
    found = [it._replace(subject=name) for name, run in runs.items() for it in _of_run(run)]
    common = {text for text, count in Counter(it.text for it in set(found)).items() if count == len(runs)}
    caveats = [it._replace(subject="") if it.text in common else it for it in found]
    labels = {(id(system.run), system.host): system.label for system in systems}
    for name, run in runs.items():
        for host, record in run.records.items():
            label = labels.get((id(run), host), f"{name}/{host}" if len(runs) > 1 else host)
            caveats += [Caveat(concern, text, label) for concern, text in _of_host(record)]
    return caveats


def day_caveats(servers: list[System], accepted: Mapping[str, str]) -> Iterator[Caveat]:
    """For servers that were measured apart: whether day-to-day variation is known, and each stayed as it was."""
    repeated = [server for server in servers if any(len(point.by_run) > 1 for point in server.points.values())]
    if not repeated:
        yield Caveat(Concern.CERTAINTY, BETWEEN_RUNS)
        return
    for server in servers:
        if server not in repeated:
            text = "one run only, so it is taken to vary from day to day as the others do."
            yield Caveat(Concern.CERTAINTY, text, server.label)
        first, *later = [day.record for day in server.by_run if day.record] or [{}]
        found = (it for record in later for it in differences(first, record, accepted))
        if changed := list(dict.fromkeys(it.name for it in found if it.kind in ("accidental", "hardware"))):
            yield Caveat(Concern.FAIRNESS, f"it changed between its runs, in {words.listing(changed)}.", server.label)


def _of_run(run: StoredRun) -> Iterator[Caveat]:
    by_concern = {
        Concern.COMPLETENESS: _progress(run),
        Concern.FAIRNESS: (*extension_caveats(run), *_conditions(run)),
        Concern.DETAIL: (*run.warnings, *_suites(run), *_samples(run), *_notes(run)),
    }
    return (Caveat(concern, text) for concern, texts in by_concern.items() for text in texts)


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


def _conditions(run: StoredRun) -> Iterator[str]:
    if run.info.get("interleaved") is False:
        yield (
            "Variants were not interleaved, because switching between them is too costly. "
            "Drift over the run can look like a difference between variants."
        )
    suites = {sample.workload.suite for sample in run.samples if sample.work.get("load") == "local"}
    if local := sorted(name for name in suites if name not in catalogue.suite_names() or catalogue.suite(name).SERVICE):
        yield f"The load for {', '.join(local)} ran on the server itself, not on a separate client."


def _suites(run: StoredRun) -> Iterator[str]:
    shipped = {sample.workload.suite for sample in run.samples} & set(catalogue.suite_names())
    return filter(None, (catalogue.suite(name).CAVEAT for name in sorted(shipped)))


def _samples(run: StoredRun) -> Iterator[str]:
    if skipped := mappings(run.info.get("skipped")):
        reasons = list(dict.fromkeys(words.plain(point.get("reason")) for point in skipped))
        yield f"{counted(len(skipped), 'point')} skipped: {words.listing(reasons, 2)}"
    total = counted(len(run.samples), "sample")
    if rejected := sum(not sample.usable for sample in run.samples):
        yield f"{rejected:,} of {total} rejected, and left out of every figure."
    if suspect := sum(sample.usable and sample.status == "suspect" for sample in run.samples):
        yield f"{suspect:,} of {total} suspect: counted, but a check warned."


def _notes(run: StoredRun) -> Iterator[str]:
    return map(words.plain, sequence(run.info.get("notes")))


def _of_host(record: Record) -> Iterator[tuple[Concern, str]]:
    settings = mappings(record.get("settings"))
    statuses = Counter(words.plain(setting.get("status")) for setting in settings)
    others = [f"{n} {status}" for status, n in statuses.items() if status not in ("applied", "kernel_managed")]
    if others:
        yield Concern.CERTAINTY, f"not every setting is in force ({', '.join(others)})."
    if risky := [words.plain(setting.get("name")) for setting in settings if setting.get("risk")]:
        yield Concern.DETAIL, f"settings that carry a risk were chosen: {words.listing(risky)}."
    if findings := [words.plain(finding.get("name")) for finding in mappings(record.get("findings"))]:
        concern = Concern.DETAIL if record.get("group") == "client" else Concern.FAIRNESS
        yield concern, f"{counted(len(findings), 'finding')} may limit the results: {words.listing(findings)}."
