"""The ways in which a fio run lies."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....module_utils.suites import fio_steady
from ....module_utils.suites.fio_model import Convergence, Engine, Place, StartState
from ....module_utils.system.devices import DiskBytes
from ...checks.surroundings import LINK_SLACK
from ...checks.throughput import littles_law
from ...contract.suite import Check, judged, unknown
from .output import WAYS, Flow, mistimed
from .traits import verifies

Report = Mapping[str, Any]
Pairs = Sequence[tuple[Mapping[str, Any], Report]]  # each job's options with its report
Moved = Mapping[str, Mapping[str, int]]  # bytes by drive and direction
DEPTH_BUCKETS = {1: "1", 2: "2", 4: "4", 8: "8", 16: "16", 32: "32", 64: ">=64"}
PAUSES = (
    "rate",
    "rate_iops",
    "fsync",
    "fdatasync",
    "thinktime",
    "iodepth_low",
    "thinkcycles",
    "flow",
    "latency_target",
)
AT_DEPTH = 0.5
MOSTLY_CACHED, PARTLY_CACHED = 0.5, 0.8
FAIR_SHARE = 0.25  # of an even share
MIRRORS = ("raid1", "raid10")


def _pauses(job: Mapping[str, Any]) -> bool:
    return any(job.get(name) for name in PAUSES)


def _untimed(job: Mapping[str, Any]) -> bool:
    """With one I/O at a time, a flush is part of its latency. A deeper queue may drain for it."""
    timed = ("fsync", "fdatasync") if job["iodepth"] == 1 else ()
    return job["end_fsync"] or any(job.get(name) for name in PAUSES if name not in timed)


def depth(pairs: Pairs, as_written: bool = False) -> Check:
    """The share of I/Os that were issued with the queue as deep as asked, in the job where it is least.

    A job that is run `as_written` is measured rightly even if its engine has no queue, so it is only doubted.
    """
    shares = []
    for job, report in pairs:
        if job["iodepth"] > 1 and job["ioengine"] == "libaio" and not job["direct"]:
            shares.append((0.0, job))  # it blocks in submission, while fio counts a full queue
        elif job["iodepth"] == 1 or job["ioengine"] not in ("libaio", "io_uring") or not _pauses(job):
            least = max(min(job["iodepth"], 64) / 3, min(job["iodepth"], 2))  # batches drain a queue part of the way
            reached = (bucket for size, bucket in DEPTH_BUCKETS.items() if size >= least)
            shares.append((min(1.0, sum(report["iodepth_level"][it] for it in reached) / 100), job))
    if not shares:
        return unknown("queue_depth", "A job that pauses is not meant to keep its queue full.", AT_DEPTH)
    share, job = min(shares, key=lambda it: it[0])
    advice = (
        f"iodepth was {job['iodepth']}, but {job['ioengine']} kept no such queue. Only io_uring, and libaio with "
        "direct I/O, queue requests: use one of them, or iodepth 1 and more jobs."
    )
    if job["ioengine"] == "io_uring" or (job["ioengine"] == "libaio" and job["direct"]):
        advice = f"iodepth was {job['iodepth']}, but the queue seldom got so deep. Raise size, or lower iodepth."
        return judged("queue_depth", share < AT_DEPTH, share, AT_DEPTH, advice)
    return judged("queue_depth", share < AT_DEPTH, share, AT_DEPTH, advice, "suspect" if as_written else "invalid")


def in_flight(pairs: Pairs, timed: bool = True) -> Check:
    if not timed and (sum(job["numjobs"] for job, _report in pairs) > 1 or verifies(pairs[0][0])):
        return unknown("littles_law", "Jobs that end at different times keep no fixed number of I/Os in flight.")
    if any(_untimed(job) or mistimed(job, report) for job, report in pairs):
        return unknown("littles_law", "Time in pauses and flushes is in no I/O's latency.")
    flow = Flow.of(report for _job, report in pairs)
    stated = sum(job["numjobs"] * job["iodepth"] for job, _report in pairs)
    return littles_law(flow.total("iops"), flow.mean_latency, stated)


def cache(reports: Sequence[Report], counted: DiskBytes, moved: Moved, working_set: float) -> Check:
    """Hold the bytes that fio claims against those the kernel `counted` for it, and those the drives `moved`.

    Both include the ramp, and the drives may serve others too, so an honest run cannot fall short of either.
    `working_set` is a multiple of the host's memory.
    """
    shares = []
    for way in WAYS:
        if claimed := Flow.of(reports, [way]).total("io_bytes"):
            bounds = [counted[way], *([sum(it[way] for it in moved.values())] if moved else [])]
            shares.append((min(bounds) / claimed, way))
    if not shares:
        return unknown("cache", "Trims move no data.")
    share, way = min(shares)
    advice = (
        f"Only {share:.0%} of the bytes that fio claims to {way} reached a device; the rest were a cache's. "
        f"The working set is {working_set:.2g} times the memory: use direct: true, or size: 2x."
    )
    limit = PARTLY_CACHED
    return judged("cache", share < limit, share, limit, advice, "invalid" if share < MOSTLY_CACHED else "suspect")


def filled(reports: Sequence[Report], unwritten: float) -> Check:
    advice = "Some blocks were blank, and reading those never reaches the medium. Find what erased or trimmed them."
    return judged("filled", unwritten > 0 and bool(Flow.of(reports, ["read"]).parts), unwritten, 0, advice, "invalid")


def target(place: Place, before: Sequence[str], after: Sequence[str]) -> Check:
    if not place["drives"]:
        beneath = f"It lies on {', '.join(before)}." if before else "No block device shows beneath it."
        return unknown("target", f"A directory pool names no drives to compare with. {beneath}")
    advice = "The pool was unmounted during the sample, so other drives were measured. Run provision."
    return judged("target", sorted(before) != sorted(after), list(after), list(before), advice, "invalid")


def shares_of(moved: Moved) -> dict[str, float]:
    total = sum(sum(ways.values()) for ways in moved.values())
    return {drive: round(sum(ways.values()) / total, 4) for drive, ways in moved.items()} if total else {}


def members(shares: Mapping[str, float], layout: str, drives: Sequence[str], writes: bool) -> Check:
    """A volume that lies on some of a pool's `drives` leaves the others without any share."""
    if not shares:
        return unknown("member_share", "The drives' own counts are not known.")
    if layout in MIRRORS and not writes:
        return unknown("member_share", "A mirror may serve a stream of reads from one member.")
    every = {**dict.fromkeys(drives, 0.0), **shares}
    limit = FAIR_SHARE / len(every)
    idle = [drive for drive, share in every.items() if share < limit]
    advice = (
        f"{', '.join(idle)} did next to none of the I/O, so this is not the speed of {len(every)} drives. "
        "Stripe the pool, or use a size that spans all members."
    )
    return judged("member_share", bool(idle), min(every.values()), round(limit, 4), advice)


def link_share(reports: Sequence[Report], links: Mapping[str, float | None]) -> float | None:
    """The busier direction's claimed rate, as a share of what the drives' PCIe links can signal."""
    if not links or not all(links.values()):
        return None
    return max(Flow.of(reports, [way]).total("bw_bytes") for way in WAYS) / sum(it or 0 for it in links.values())


def link(share: float | None) -> Check:
    if share is None:
        return unknown("link_ceiling", "The drives show no physical PCIe link.", 1.0)
    advice = "fio claims more than the drives' PCIe links can carry, so something above them answered. Find the cache."
    return judged("link_ceiling", share > LINK_SLACK, share, 1.0, advice, "invalid")


def errors(reports: Sequence[Report]) -> Iterator[Check]:
    """A check only where a job carries on after errors, since fio counts them only then."""
    if counts := [report["total_err"] for report in reports if "total_err" in report]:
        advice = "Some I/Os failed, and the job told fio to carry on. See the tool's output and dmesg."
        yield judged("io_errors", any(counts), sum(counts), 0, advice)


def engine(engines: Sequence[Engine]) -> Check:
    """`auto` takes the best engine there is. Anything asked for by name and not granted casts doubt."""

    def granted(it: Engine) -> bool:
        return all(value in ("auto", it["used"].get(name)) for name, value in it["wanted"].items())

    reasons = "; ".join(reason for it in engines for reason in it["reasons"])
    advice = f"fio fell back ({reasons}). Make the host offer what the plan asks for, or ask for what it has."
    used, wanted = [describe(it["used"]) for it in engines], [describe(it["wanted"]) for it in engines]
    return judged("engine", not all(map(granted, engines)), used, wanted, advice)


def describe(setup: Mapping[str, Any]) -> str:
    return "+".join([setup["ioengine"], *sorted(setup.keys() - {"ioengine", "direct"})])


def conditions(before: StartState, steady: Convergence | None) -> Iterator[Check]:
    advice = "ext4 was still zeroing inode tables in the background. Wait for the thread ext4lazyinit to end."
    yield judged("inode_tables", before["zeroing_inodes"], before["zeroing_inodes"], False, advice)
    if steady:
        limit = {"range": fio_steady.RANGE, "slope": fio_steady.SLOPE}
        advice = f"No steady state came within {len(steady['rounds'])} rounds. Raise round_time, or precondition."
        observed = {"range": steady["range"], "slope": steady["slope"]}
        yield judged("steady_state", not steady["reached"], observed, limit, advice)
