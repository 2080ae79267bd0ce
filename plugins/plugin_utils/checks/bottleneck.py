"""Name the resource that most likely set a sample's pace."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...module_utils.measure.model import CommandRecord
from .activity import Activity
from .surroundings import SATURATED


class Candidate(NamedTuple):
    resource: str
    share: float
    evidence: str


def command_use(commands: list[CommandRecord], threads: int | None, capacity: float) -> float:
    """The share that commands of `threads` threads each used of the CPU time open to them."""
    used = sum(command["cpu_seconds"] / command["seconds"] for command in commands)
    return float(used / min(capacity, threads * len(commands) if threads else capacity))


def server_candidates(server: Activity, busy: float | None, threads: float | None) -> Iterator[Candidate]:
    """In the order in which they are blamed. A drive comes last, since one with a request in flight counts as busy.

    `busy` is the share of the measured CPUs in use, and `threads` that of a tool which runs on the server.
    """
    if link := server.busiest_link():
        yield Candidate("link", link[0], f"{link[1]} carried {link[0]:.0%} of its speed")
    if busy is not None:
        yield Candidate("server CPU", busy, f"the {server.capacity:g} measured CPUs were {busy:.0%} busy")
    if threads is not None:
        yield Candidate("one core", threads, f"each thread of the tool kept a CPU {threads:.0%} busy")
    if cpu := server.busiest_cpu():
        yield Candidate("one core", cpu[0], f"CPU {cpu[1]} was {cpu[0]:.0%} busy")
    if drive := server.busiest_drive():
        yield Candidate("drive", drive[0], f"{drive[1]} had requests in flight for {min(drive[0], 1):.0%} of the time")


def likely_limit(candidates: list[Candidate]) -> dict[str, Any]:
    """The first saturated resource, or none with the busiest as evidence."""
    for candidate in candidates:
        if candidate.share >= SATURATED:
            return {"resource": candidate.resource, "evidence": candidate.evidence}
    busiest = max(candidates, key=lambda it: it.share, default=None)
    nearest = f"; at most, {busiest.evidence}" if busiest else ""
    return {"resource": None, "evidence": f"nothing that can be seen from here was saturated{nearest}"}
