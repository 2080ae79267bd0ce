"""Checks on what went on around the tool: neighbours, arrays, the hypervisor and the link."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from ...module_utils.instruments.model import Neighbours, Usage
from ..contract.suite import Check, judged, unknown
from .activity import MODES, Activity

SATURATED = 0.9
STEAL = 0.1
OTHERS_IO = 4 * 2**20  # bytes a second
OTHERS_CPUS = 0.2
OTHERS_SHARE = 0.02  # of the measured CPUs, where that is more than OTHERS_CPUS
# Outside a container, more is tolerated: the kernel's threads that work for it count there too.
OUTSIDE_CPUS = 0.4
OUTSIDE_SHARE = 0.1
LINK_SLACK = 1.02


def tolerated(cpus: int) -> Usage:
    """What other processes may use while `cpus` CPUs are measured."""
    return {"cpu": max(OTHERS_CPUS, OTHERS_SHARE * cpus), "io": OTHERS_IO}


def neighbours(name: str, used: Neighbours, cpus: int, when: str) -> Check:
    limits, over = tolerated(cpus), []
    if used["cpu"] > limits["cpu"]:
        over.append(f"{used['cpu']:.2f} CPUs ({', '.join(used['cpu_by'])})")
    if used["io"] > limits["io"]:
        over.append(f"{used['io'] / 2**20:.0f} MiB/s of disk I/O ({', '.join(used['io_by'])})")
    advice = f"Other processes used {' and '.join(over)} {when}. Stop them, or measure when they are done."
    return judged(name, bool(over), {"cpu": round(used["cpu"], 3), "io": round(used["io"])}, limits, advice)


def outside_container(server: Activity, cpus: Iterable[int], clients: float) -> float | None:
    """How many of a container's `cpus` the rest of its machine kept busy, apart from the lab's `clients` there."""
    chosen = tuple(cpus)
    machine, own = server.whole.share(chosen, MODES["user"] + MODES["system"]), server.whole.cgroup_cores()
    return None if machine is None or own is None else max(0.0, machine * len(chosen) - own - clients)


def with_outside(inside: Check, outside: float | None, cpus: int) -> Check:
    """Add to a container's check of its neighbours those that it cannot see as processes."""
    if outside is None:
        return inside
    most = max(OUTSIDE_CPUS, OUTSIDE_SHARE * cpus)
    both = replace(
        inside,
        observed={**inside.observed, "outside_cpu": round(outside, 3)},
        limit={**inside.limit, "outside_cpu": most},
    )
    if outside <= most:
        return both
    advice = f"Work outside this container kept {outside:.2f} of its {cpus} CPUs busy. Give it CPUs of its own."
    return replace(both, status="suspect", advice=f"{inside.advice} {advice}".strip())


def stolen_time(server: Activity) -> Check:
    if server.container:
        return unknown("stolen_time", "A container cannot tell what the rest of its machine took from it.", STEAL)
    share = server.whole.share(server.cpus, MODES["steal"])
    if share is None:
        return unknown("stolen_time", "The window was too short for the kernel to count CPU time.", STEAL)
    advice = f"The hypervisor gave {share:.0%} of the CPU time to other guests. Ask for dedicated cores."
    return judged("stolen_time", share > STEAL, share, STEAL, advice)


def arrays(server: Activity, drives: set[str]) -> Check:
    """A sync disproves a sample that measures the array's `drives`, and casts doubt on any other."""
    busy = server.record["arrays"]
    shown = [f"{name} ({array['action']})" for name, array in busy.items()]
    beneath = any(drives & set(array["drives"]) for array in busy.values())
    advice = f"md was at work on {', '.join(shown)} during the window. Wait for it (/proc/mdstat), then measure again."
    return judged("array_sync", bool(busy), shown, [], advice, "invalid" if beneath else "suspect")


def nic_ceiling(server: Activity, claimed: float) -> Check:
    ceiling = sum(server.record["links"].values())
    if not ceiling:
        return unknown("link_ceiling", "The server has no physical interface of known speed.")
    advice = "The tool claims more bytes than the server's links can carry. Find the proxy or cache that answered."
    return judged("link_ceiling", claimed > ceiling * LINK_SLACK, claimed, ceiling, advice, "invalid")
