"""Turns the runs of a comparison into servers, and names them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ..core.errors import LabError
from ..results.model import StoredRun
from ..stats.days import pooled
from ..stats.pairing import System, systems_of


class Side(NamedTuple):
    """`runs` go by the names that the report gives them. A side may have only figures that its vendor reported."""

    name: str
    runs: dict[str, StoredRun]
    servers: list[System]


def named_sides(given: Mapping[str, list[StoredRun]]) -> list[Side]:
    """The sides of `compare_runs`. A server is known from run to run by its host's name, or by being the only one."""
    return [_side(name, runs) for name, runs in given.items()]


def unnamed_sides(runs: list[StoredRun]) -> list[Side]:
    """A side for each run. Servers go by their hosts' names where those tell them apart."""
    names = _run_names(runs, ["baseline", *(f"candidate{place}" for place in range(1, len(runs)))])
    sides = [_side(name, [run]) for name, run in zip(names, runs)]
    servers = [server for side in sides for server in side.servers]
    if len({server.host for server in servers}) == len(servers):
        for server in servers:
            server.label = server.host
    return sides


def _side(name: str, runs: list[StoredRun]) -> Side:
    _check(name, runs)
    own_names = _run_names(runs, [f"run {place}" for place in range(1, len(runs) + 1)])
    measured = {own: systems_of(run) for own, run in zip(own_names, runs) if not run.reported}
    alone = all(len(systems) == 1 for systems in measured.values())
    by_label: dict[str, dict[str, System]] = defaultdict(dict)
    for own, systems in measured.items():
        for system in systems:
            by_label[name if alone else f"{name}/{system.host}"][own] = system
    servers = []
    for label, days in by_label.items():
        for own, system in days.items():
            system.side, system.label = name, f"{label} ({own})" if len(days) > 1 else label
        servers.append(pooled(label, list(days.values())) if len(days) > 1 else system)
    return Side(name, {f"{name} ({own})" if len(runs) > 1 else name: run for own, run in zip(own_names, runs)}, servers)


def _check(name: str, runs: list[StoredRun]) -> None:
    for place, run in enumerate(runs):
        if not run.samples:
            raise LabError(f"{run.folder} holds no samples, so there is nothing to compare.")
        for earlier in runs[:place]:
            if _overlap(earlier, run):
                raise LabError(
                    f"compare_runs.{name}: {run.folder} holds the same samples as {earlier.folder}. "
                    "One run must not count as two. Remove one of them."
                )


def _overlap(one: StoredRun, other: StoredRun) -> bool:
    """A copy of a run starts as the original does, even if one of them was resumed or extended since."""
    first, second = (run.samples[0] for run in (one, other))
    same_start = bool(first.started) and (first.started, first.metrics) == (second.started, second.metrics)
    return one.folder == other.folder or same_start


def _run_names(runs: list[StoredRun], by_place: list[str]) -> list[str]:
    """The first naming that tells the runs apart: their folders, the folders above, or their places."""
    for names in ([run.folder.name for run in runs], [run.folder.parent.name for run in runs]):
        if max(Counter(names).values()) == 1:
            return names
    return by_place
