"""Name the resource that most likely set a sample's pace."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .activity import MODES, Activity
from .surroundings import SATURATED


class Candidate(NamedTuple):
    resource: str
    share: float
    evidence: str


def link_candidates(hosts: Mapping[str, Activity]) -> list[Candidate]:
    """Each host's busiest NIC, the fullest first."""
    links = ((host, link) for host, activity in hosts.items() if (link := activity.busiest_link()))
    found = [
        Candidate("link", share, f"{nic} on {host} carried {share:.0%} of its speed") for host, (share, nic) in links
    ]
    return sorted(found, key=lambda it: -it.share)


def interrupt_candidates(clients: Mapping[str, Activity]) -> Iterator[Candidate]:
    """A client whose packets all arrive on one CPU gives out while its others are idle."""
    for host, client in clients.items():
        if not client.container:
            share, cpu = max((client.whole.share([it], MODES["irq"] + MODES["softirq"]) or 0, it) for it in client.cpus)
            yield Candidate("client", share, f"CPU {cpu} of {host} spent {share:.0%} of its time on interrupts")


def server_candidates(server: Activity, busy: float | None, threads: float | None) -> Iterator[Candidate]:
    """In the order in which they are blamed. A drive comes last, since one with a request in flight counts as busy.

    `busy` is the share of the measured CPUs in use, and `threads` that of a tool which runs on the server.
    """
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
