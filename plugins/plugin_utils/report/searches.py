"""The searches for a peak: each one's pilots, joined to the point that then ran at the load which it chose."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from ..core import forms
from ..results.model import PEAK_LIMIT, StoredPeak, StoredPilot, StoredRun, WorkloadKey
from ..stats.pairing import System
from ..stats.points import value_order, workload_order


class PeakSearch(NamedTuple):
    """One host's search. `peak` is None while no repeat has run at its result."""

    host: str
    workload: WorkloadKey
    parameter: str
    pilots: list[StoredPilot]
    peak: StoredPeak | None


def searches_of(runs: list[StoredRun], systems: list[System]) -> list[PeakSearch]:
    """In reading order. `host` is the name that the report uses."""
    found = []
    for run in runs:
        pilots: dict[str, dict[WorkloadKey, list[StoredPilot]]] = defaultdict(lambda: defaultdict(list))
        for pilot in run.pilots:
            pilots[pilot.sample.host][pilot.sample.workload].append(pilot)
        for system in systems:
            if system.run is run:
                peaks = {workload: point.peak for workload, point in system.points.items() if point.peak}
                found += _joined(system.label, pilots.pop(system.host, {}), peaks)
        for host in sorted(pilots, key=value_order):
            found += _joined(f"{run.folder.name}/{host}" if len(runs) > 1 else host, pilots[host], {})
    return sorted(found, key=lambda search: workload_order(search.workload))


def p99_limit_of(workload: WorkloadKey) -> float | None:
    """The limit that the workload's search had, in seconds."""
    if PEAK_LIMIT in workload.params:
        with suppress(ValueError):
            return forms.seconds(workload.params[PEAK_LIMIT])
    return None


def _joined(
    host: str, pilots: dict[WorkloadKey, list[StoredPilot]], peaks: dict[WorkloadKey, StoredPeak]
) -> list[PeakSearch]:
    return [
        PeakSearch(host, it, (peaks.get(it) or pilots[it][0]).parameter, pilots.get(it, []), peaks.get(it))
        for it in dict.fromkeys((*peaks, *pilots))
    ]
