"""When jobs end: after a fixed time, or once their I/O is done."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from ...core import forms
from . import values
from .spread import Job
from .traits import rate_limits, verifies, write_share

TIMES = ("runtime", "ramp_time")
COUNTS = ("loops", "io_size", "number_ios")
ENDS_EARLY = ("steadystate", "latency_target", "number_ios")
USUAL_SIZE = 10 * 2**30  # for one that depends on the host
SECONDS_AN_IO = 1e-4
SECONDS_A_FLUSH = 5e-4
SLOWEST_IO = 0.02  # seconds: a seek of a hard disk and a flush
SLOWEST_RATE = 1e7  # bytes a second
SLOWEST_SHARE = 50  # times what is expected
AN_HOUR = 3600


class Duration(NamedTuple):
    """Seconds from fio's start, and the bytes to be written."""

    expected: float
    longest: float
    written: int


def with_times(job: Job, bounded: bool, declared: Mapping[str, Any], defaults: Mapping[str, Any]) -> Job:
    """A job that is `bounded` by an amount of I/O ends as it does in fio. Any other runs for a time, as a case does."""
    job = {name: value for name, value in job.items() if (name, value) != ("runtime", "0s")}
    written = job.get("time_based", False) and "runtime" in job
    timed = declared.get("time_based", "runtime" in declared or written or not bounded)
    lacking = {name: defaults[name] for name in (("runtime",) if bounded else TIMES)} if timed else {}
    return {"ramp_time": "0s", **lacking, **job, "time_based": timed}


def is_timed(stage: Sequence[Job]) -> bool:
    """Whether all jobs start together and run for one fixed time."""
    alike = {(job.get("runtime"), job["ramp_time"], str(job.get("startdelay", "0ms"))) for job in stage}
    early = any(not job["time_based"] or verifies(job) or any(job.get(it) for it in ENDS_EARLY) for job in stage)
    return len(alike) == 1 and not early and "-" not in alike.pop()[2]


def delay(job: Job) -> float:
    return max(map(forms.seconds, values.bounds(job.get("startdelay", 0))))


def amount(job: Job) -> float:
    """The bytes that one clone moves, at most."""
    files = len(job.get("filename", ())) or job.get("nrfiles", 1)
    whole = files * _bytes(values.bounds(job["filesize"])[-1], USUAL_SIZE) if "filesize" in job else None
    size = _bytes(job.get("size", "100%"), whole or USUAL_SIZE)
    size = _bytes(job.get("io_size") or "100%", min(size, whole or size))
    size = min(size, job.get("number_ios", 0) * fmean(values.block_sizes(job)) or size)
    return float(size * max(1, job.get("loops", 1)) * (2 if verifies(job) and job.get("do_verify", True) else 1))


def _bytes(size: int | str, whole: float) -> float:
    if str(size).endswith("%"):
        return whole * float(str(size)[:-1]) / 100
    return USUAL_SIZE if str(size).endswith(("x", "/drive")) else forms.size(size)


def _paced(job: Job, ios: float) -> float:
    """The seconds that its rate and its pauses take."""
    limited = [(ios if option == "rate_iops" else amount(job)) / limit for option, _way, limit in rate_limits(job)]
    pause = str(job.get("thinktime", 0)).lower().removesuffix("ec")
    thinking = forms.seconds(f"{pause}us" if pause.isdigit() else pause) * ios / max(1, job.get("thinktime_blocks", 1))
    return float(max([thinking, *limited]))


def duration(stage: Sequence[Job], rate: float) -> Duration:
    """`rate` is the bytes a second that the pool is expected to move."""
    clones = [job["numjobs"] if isinstance(job["numjobs"], int) else 1 for job in stage]
    counted = [(job, count * amount(job)) for job, count in zip(stage, clones) if not job["time_based"]]
    total = sum(moved for _job, moved in counted)
    all_ios = sum(moved / values.block_sizes(job)[0] for job, moved in counted)
    ends = []
    for job in stage:
        ios, flush = amount(job) / fmean(values.block_sizes(job)), job.get("fsync") or job.get("fdatasync")
        own = ios * (SECONDS_AN_IO / job["iodepth"] + (SECONDS_A_FLUSH / flush if flush else 0))
        expected = max(own, total / rate, _paced(job, ios))
        slowest = min(all_ios * SLOWEST_IO + total / SLOWEST_RATE, max(AN_HOUR, SLOWEST_SHARE * max(own, total / rate)))
        longest = slowest + 2 * _paced(job, ios)
        if "runtime" in job:
            longest = forms.seconds(job["runtime"])
            expected = longest if job["time_based"] else min(expected, longest)
        start = delay(job) + forms.seconds(job["ramp_time"])
        ends.append((start + expected, start + longest))
    first = any(job.get("exitall") and job.get("exit_what") == "all" for job in stage)
    expected = (min if first else max)(it for it, _longest in ends)
    written = sum(moved * write_share(job) for job, moved in counted)
    return Duration(expected, max(it for _expected, it in ends), int(min(written, rate * expected)))
