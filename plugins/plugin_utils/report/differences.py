"""What differed between the two sides of a comparison."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..benchmark import catalogue
from ..lock import sorting
from ..lock.accepted import Accepted
from ..lock.entry import entry_of
from ..lock.sorting import Difference
from ..results.model import Record, mapping, mappings
from ..stats.pairing import Contest, System
from ..stats.points import MeasuredPoint
from . import words

CLIENT = "client."  # in front of what differed between the load generators
_SERVICES = ("nginx", "mysql")


def between_sides(contest: Contest, accepted: Accepted) -> list[Difference] | None:
    """What differed between a contest's two hosts and their clients. None when nothing was recorded that could tell."""
    if contest.kind == "variants":
        return []
    sides = contest.baseline, contest.candidate
    recorded = all(side.record for side in sides)
    found = differences(contest.baseline.record, contest.candidate.record, accepted) if recorded else []
    if contest.kind == "runs":
        found += _clients(*sides, accepted)
    return sorting.ordered(found + _tools_as_run(*sides, found, accepted)) or ([] if recorded else None)


def differences(baseline: Record, candidate: Record, accepted: Accepted | None = None) -> list[Difference]:
    """Compare two host records. What could spoil a comparison comes first; hardware is expected to differ."""
    return sorting.differences(entry_of(baseline), entry_of(candidate), accepted or {})


def may_affect(name: str, point: MeasuredPoint) -> bool:
    """Whether a difference of this name can have moved a point. What is not known to be another's concerns all."""
    if name.startswith(CLIENT):
        return point.work.get("load") != "local" and may_affect(name.removeprefix(CLIENT), point)
    if point.workload.suite not in catalogue.suite_names():
        return True
    suite, subject = catalogue.suite(point.workload.suite), name.removeprefix("software.packages.")
    subject = subject.removeprefix("software.tools.").partition(".")[0].partition("-")[0]
    if subject == "storage":
        return suite.POOL or bool(suite.SERVICE)
    if subject in _SERVICES:
        return subject == suite.SERVICE or suite.OWN_PROGRAMS
    return subject not in catalogue.tools() or subject in suite.TOOLS or suite.OWN_PROGRAMS or subject == "perf"


def _clients(baseline: System, candidate: System, accepted: Accepted) -> list[Difference]:
    """Hold every client of the candidate's run against the baseline's first. They are accepted by the plain name."""
    ours, theirs = (
        [record for record in side.run.records.values() if record.get("group") == "client"]
        for side in (baseline, candidate)
    )
    found = (it for model in ours[:1] for client in theirs for it in differences(model, client, accepted))
    return list(dict.fromkeys(sorting.accept(it._replace(name=CLIENT + it.name), accepted) for it in found))


def _tools_as_run(baseline: System, candidate: System, named: list[Difference], accepted: Accepted) -> list[Difference]:
    """The versions that the samples state, unless the hosts' records have told the same."""
    ours, theirs = _tool_versions(baseline), _tool_versions(candidate)
    told = {it.name.rpartition(".")[2] for it in named if it.kind == "accidental" or "software.tools." in it.name}
    return [
        sorting.accept(Difference("accidental", f"software.tools.{tool}", ours[tool], theirs[tool], "as run"), accepted)
        for tool in ours
        if theirs.get(tool, ours[tool]) != ours[tool] and tool not in told
    ]


def _tool_versions(system: System) -> dict[str, str]:
    versions: dict[str, set[str]] = defaultdict(set)
    for point in system.points.values():
        for sample in point.usable:
            if sample.tool:
                versions[sample.tool[0]].add(sample.tool[1])
    return {tool: ", ".join(sorted(seen)) for tool, seen in versions.items()}


def facts(record: Record, kind: str) -> dict[str, str]:
    """One part of a host record (settings, software, limits, hardware, overview) as dotted names and words."""
    if kind == "settings":
        settings = mappings(record.get("settings"))
        return {
            f"{setting.get('role')}: {setting.get('name')}": words.plain(setting.get("observed"))
            for setting in settings
        }
    if kind == "overview":  # alike devices are counted, not listed
        return flatten(entry_of(record).hardware) if record.get("hardware") else {}
    if kind == "limits":  # a quota that is null is not unknown: there is none
        return {name: "none" if it is None else words.plain(it) for name, it in mapping(record.get(kind)).items()}
    return flatten(record.get(kind) or {})


def flatten(value: Any, name: str = "") -> dict[str, str]:
    if isinstance(value, dict) and not words.is_unknown(value):
        parts = [(f"{name}.{key}" if name else str(key), item) for key, item in value.items()]
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        parts = [(f"{name}[{index}]", item) for index, item in enumerate(value)]
    elif isinstance(value, list) and any(isinstance(item, str) and ", " in item for item in value):
        return {name: "\n".join(map(words.plain, value))}
    else:
        return {name: words.plain(value)}
    return {path: text for key, item in parts for path, text in flatten(item, key).items()}


def accepted_sentences(found: Iterable[Difference]) -> list[str]:
    """Each reason that was given, with the differences that it accepts."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for difference in (it for it in found if it.kind == "accepted"):
        names[difference.reason][difference.name] = None
    return [f"Accepted ({words.listing(list(items))}): {reason}" for reason, items in names.items()]
