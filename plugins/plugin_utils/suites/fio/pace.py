"""What set fio's pace, if the drives did not: a rate that was asked for, or its own CPU time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...checks.surroundings import SATURATED
from ...contract.suite import Check, judged, unknown
from ...core.host import Host
from .checks import Pairs, Report
from .jobs import Layout
from .traits import rate_limits

RATE_MET = 0.95
SPINS = ("hipri", "sqthread_poll", "thinktime", "thinktime_spin")


def _rate_share(job: Mapping[str, Any], report: Report, runtime: float | None) -> float | None:
    """How near a job came to the limit that it came nearest to: in a mix, one direction holds back the other.

    Without a `runtime` that all jobs share, its own counts.
    """
    shares = []
    for option, way, amount in rate_limits(job):
        count, seconds = report[way]["total_ios"], runtime or max(1, report[way]["runtime"]) / 1000
        each = 1 if option == "rate_iops" else report[way]["io_bytes"] / max(1, count)
        shares.append((count + job["numjobs"]) * each / (amount * job["numjobs"] * seconds))  # one may be under way
    return max(shares, default=None)


def rate(pairs: Pairs, runtime: float | None) -> Iterator[Check]:
    """A check only where some job has a rate."""
    shares = [(share, job["name"]) for job, it in pairs if (share := _rate_share(job, it, runtime)) is not None]
    if shares:
        share, name = min(shares)
        advice = (
            f'The job "{name}" reached {share:.1%} of its rate, so these figures are not those of that rate. '
            "Lower the rate, or raise iodepth or numjobs."
        )
        yield judged("rate", share < RATE_MET, min(1.0, share), RATE_MET, advice)


def tool_cpu(pairs: Pairs, layout: Layout, host: Host, wanted: bool) -> Check:
    """The share of the CPU time open to them that the jobs used: those of the busiest group, or all together."""
    if wanted:
        return unknown("tool_cpu", "With cpu_bound, the point asks what the CPUs can do.", SATURATED)
    free = [(job, it) for job, it in pairs if (_rate_share(job, it, layout.window) or 0) < RATE_MET]
    if not free or any(job.get(name) for job, _report in free for name in SPINS):
        return unknown("tool_cpu", "A job that polls, or that keeps to a rate, spins while it waits.", SATURATED)
    user, system = (sum(it[mode] / 100 * job["numjobs"] for job, it in free) for mode in ("usr_cpu", "sys_cpu"))
    together = (user + system) / min(len(layout.cpus), host.limits["cpu_quota"] or len(layout.cpus))
    share = min(1.0, max(together, *((it["usr_cpu"] + it["sys_cpu"]) / 100 for _job, it in free)))
    on_every_core = layout.cpus == host.cpus and layout.threads >= len(host.cores)
    if share >= SATURATED and on_every_core and system > user:
        return unknown("tool_cpu", "Every core was busy in the kernel: the server is the limit, not fio.", SATURATED)
    way_out = "Raise numjobs" if together < SATURATED else "Give fio more CPUs"
    way_out += ", or remove refill_buffers" if any(job.get("refill_buffers") for job, _report in free) else ""
    advice = f"fio's jobs used {share:.0%} of the CPU time open to them, so the drives may do more. {way_out}."
    return judged("tool_cpu", share >= SATURATED, share, SATURATED, advice)
