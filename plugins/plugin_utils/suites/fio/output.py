"""Read fio's report and its logs."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from statistics import fmean
from typing import Any, Final

from ....module_utils.suites.fio_command import report
from ...contract.load import latency_units
from ...contract.suite import Metric
from ...core.errors import LabError
from . import timing
from .spread import Job
from .traits import is_background, verifies, ways

WAYS: Final = ("read", "write")
EVERY_WAY: Final = (*WAYS, "trim")
PERCENTILES = {"p50": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99, "p99_9": 0.999, "p99_99": 0.9999}
METRICS = {
    **{
        f"{prefix}{name}": unit
        for prefix in ("", *(f"{it}_" for it in (*EVERY_WAY, "verify", "background")))
        for name, unit in (("iops", "1/s"), ("bandwidth", "B/s"), ("latency_p99", "s"))
    },
    **latency_units(),
    **latency_units("flush_"),
    "flushes": "1/s",
    "duration": "s",
    "final_bandwidth": "B/s",
}
ENDED_EARLY = 0.9  # of the runtime
LOG_MSEC = 500


@dataclass(frozen=True)
class Flow:
    """The I/O of some jobs in some directions. Latency runs from submission to completion.

    A part that writes holds the timing of its job's flushes, if there were any, as `flush_ns`. They count as latency.
    """

    parts: Sequence[Mapping[str, Any]]

    @classmethod
    def of(cls, jobs: Iterable[Mapping[str, Any]], directions: Sequence[str] = EVERY_WAY) -> Flow:
        return cls([_part(job, way) for job in jobs for way in directions if job.get(way, {}).get("total_ios")])

    def total(self, key: str) -> float:
        return float(sum(part[key] for part in self.parts))

    @property
    def flushes(self) -> Flow:
        """The flushes by themselves."""
        flushed = (part for part in self.parts if "flush_ns" in part)
        rated = ({"lat_ns": it["flush_ns"], "iops": 1000 * it["flush_ns"]["N"] / it["runtime"]} for it in flushed)
        return Flow(list(rated))

    @property
    def mean_latency(self) -> float | None:
        count = sum(part["lat_ns"]["N"] for part in self.parts)
        spent = sum(it["lat_ns"]["mean"] * it["lat_ns"]["N"] for it in (*self.parts, *self.flushes.parts))
        return spent / count / 1e9 if count else None

    @cached_property
    def _histogram(self) -> list[tuple[int, float]]:
        bins: dict[int, float] = defaultdict(int)
        for part in self.parts:
            for nanoseconds, count in _with_flushes(part):
                bins[nanoseconds] += count
        return sorted(bins.items())

    def percentile(self, share: float) -> Metric:
        """Taken from the sum of the jobs' histograms, never from a mean of their percentiles."""
        seen = list(accumulate(count for _nanoseconds, count in self._histogram))
        total, needed = round(seen[-1]) if seen else 0, round(1 / (1 - share))
        if total < needed:
            return Metric(None, "s", "lower", f"it takes {needed:,} I/Os, and {total:,} were timed")
        return Metric(self._histogram[bisect_left(seen, share * seen[-1])][0] / 1e9, "s", "lower")

    def summary(self, prefix: str) -> dict[str, Metric]:
        return {
            f"{prefix}iops": Metric(self.total("iops"), "1/s", "higher"),
            f"{prefix}bandwidth": Metric(self.total("bw_bytes"), "B/s", "higher"),
            f"{prefix}latency_p99": self.percentile(0.99),
        }

    def latencies(self, prefix: str = "") -> dict[str, Metric]:
        longest = max(part["lat_ns"]["max"] + part.get("flush_ns", {}).get("max", 0) for part in self.parts) / 1e9
        mean = self.mean_latency
        reason = None if mean else "no I/O was timed"
        return {
            f"{prefix}latency_mean": Metric(mean, "s", "lower", reason),
            **{f"{prefix}latency_{name}": self.percentile(share) for name, share in PERCENTILES.items()},
            f"{prefix}latency_max": Metric(longest if mean else None, "s", "lower", reason),
        }


def _part(job: Mapping[str, Any], way: str) -> Mapping[str, Any]:
    flushed = job.get("sync", {}).get("lat_ns", {})
    return {**job[way], "flush_ns": flushed} if way == "write" and flushed.get("N") else job[way]


def _bins(timing: Mapping[str, Any]) -> list[tuple[int, int]]:
    return [(int(nanoseconds), count) for nanoseconds, count in timing.get("bins", {}).items()]


def _with_flushes(part: Mapping[str, Any]) -> Iterator[tuple[int, float]]:
    """fio times writes and flushes apart, so each write is taken to be as likely to meet one flush as another."""
    own, flushes = _bins(part["lat_ns"]), _bins(part.get("flush_ns", {}))
    flushed = sum(count for _nanoseconds, count in flushes)
    slots = max(flushed, sum(count for _nanoseconds, count in own))
    waits = [(0, slots - flushed), *flushes] if flushed < slots else flushes
    for nanoseconds, count in own:
        yield from ((nanoseconds + wait, count * times / slots) for wait, times in waits)


def mistimed(job: Mapping[str, Any], report: Mapping[str, Any]) -> bool:
    """Under libaio, fio 3.33 times a flush from the start of an earlier write."""
    return job["ioengine"] == "libaio" and bool(Flow.of([report]).flushes.parts)


def read_report(stdout: str, jobs: Sequence[Job], runtime: float | None) -> dict[str, Any]:
    """The report of a run in which every job worked to the end. `runtime` is that of all jobs, if they share one."""
    found = report(stdout)
    if found is None or not found.get("jobs"):
        raise LabError("fio printed no complete report.")
    if [it["jobname"] for it in found["jobs"]] != [job["name"] for job in jobs]:
        raise LabError("fio's report does not list the jobs that it was given.")
    for job, it in zip(jobs, found["jobs"]):
        name, flow = job["name"], Flow.of([it])
        if it["error"] and not it.get("total_err"):
            raise LabError(f'fio\'s job "{name}" failed with error {it["error"]}.')
        if not flow.total("io_bytes"):
            raise LabError(f'fio\'s job "{name}" finished no I/O.')
        seconds = max(part["runtime"] for part in flow.parts) / 1000
        if runtime and seconds < ENDED_EARLY * runtime:
            raise LabError(f'fio\'s job "{name}" was ended after {seconds:g} of {runtime:g} s.')
    if "fio: terminating on signal" in stdout:
        raise LabError("fio was ended by a signal before its jobs were done.")
    return found


def apart_from_verifying(job: Job, report: Mapping[str, Any]) -> dict[str, Any]:
    """Reads of a job that only writes check its data, and are not its workload."""
    return {**report, "read": {"total_ios": 0}} if verifies(job) and "read" not in ways(job) else dict(report)


def over_one_span(jobs: Sequence[Job], reports: Sequence[Mapping[str, Any]]) -> tuple[list[dict[str, Any]], float]:
    """The reports with their rates taken from the first start to the last end, and those seconds.

    The rates of jobs that did not run at the same time cannot be added up. fio reports a group in the same way.
    """
    starts = [timing.delay(job) for job in jobs]
    ends = (start + part["runtime"] / 1000 for start, it in zip(starts, reports) for part in Flow.of([it]).parts)
    seconds = max(max(ends) - min(starts), 0.001)

    def spread(part: Mapping[str, Any]) -> dict[str, Any]:
        rates = {"iops": part["total_ios"] / seconds, "bw_bytes": part.get("io_bytes", 0) / seconds}
        return {**part, **rates, "runtime": seconds * 1000}

    return [{**it, **{way: spread(it[way]) for way in EVERY_WAY}} for it in reports], seconds


def figures(
    jobs: Sequence[Job], reports: Sequence[Mapping[str, Any]], runtime: float | None
) -> tuple[dict[str, Metric], float]:
    """A sample's metrics, and the seconds for which its foreground jobs ran."""
    sides, seconds = [], []
    for background in (False, True):
        pairs = [pair for pair in zip(jobs, reports) if is_background(pair[0]) == background]
        own, span = [apart_from_verifying(*pair) for pair in pairs], runtime or 0.0
        if pairs and not runtime:
            own, span = over_one_span([job for job, _report in pairs], own)
        sides.append(own)
        seconds.append(span)
    found = metrics(*sides)
    if not runtime:
        found["duration"] = Metric(seconds[0], "s", "lower")
    verifying = Flow.of((it for job, it in zip(jobs, reports) if "read" not in ways(job)), ["read"])
    found.update(verifying.summary("verify_") if verifying.parts else {})
    for job in (job for job, it in zip(jobs, reports) if mistimed(job, it)):
        prefixes = ("background_",) if is_background(job) else ("", "write_", "flush_")
        found = without_latencies(found, tuple(f"{prefix}latency" for prefix in prefixes))
    return found, seconds[0]


def metrics(foreground: Sequence[Mapping[str, Any]], background: Sequence[Mapping[str, Any]]) -> dict[str, Metric]:
    whole, flows = Flow.of(foreground), {way: flow for way in EVERY_WAY if (flow := Flow.of(foreground, [way])).parts}
    found = {**whole.summary(""), **whole.latencies()}
    if len(flows) > 1:
        for way, flow in flows.items():
            found.update(flow.summary(f"{way}_"))
    if (flushes := whole.flushes).parts:
        found.update(flushes=Metric(flushes.total("iops"), "1/s", "higher"), **flushes.latencies("flush_"))
    if background:
        found.update(Flow.of(background).summary("background_"))
    return found


def without_latencies(found: Mapping[str, Metric], prefixes: tuple[str, ...]) -> dict[str, Metric]:
    reason = "fio's times for flushes cannot be trusted under libaio: use ioengine psync or io_uring"
    return {name: Metric(None, "s", "lower", reason) if name.startswith(prefixes) else it for name, it in found.items()}


def series(jobs: list[Job], files: Mapping[str, str], runtime: float) -> dict[str, dict[str, Any]]:
    found = {}
    for name, background in (("iops", False), ("background_iops", True)):
        own = {job["name"] for job in jobs if is_background(job) == background}
        logs = (text for file, text in files.items() if re.sub(r"_iops\.\d+\.log$", "", file) in own)
        if values := per_second(logs, runtime):
            found[name] = {"unit": "1/s", "values": values}
    return found


def final_bandwidth(metrics: Mapping[str, Metric], iops: list[float]) -> Metric:
    """Over the last quarter of the run, when caches have filled."""
    block = (metrics["bandwidth"].value or 0) / (metrics["iops"].value or 1)
    return Metric(fmean(iops[-(len(iops) // 4) :]) * block, "B/s", "higher")


def per_second(logs: Iterable[str], runtime: float) -> list[float]:
    """Add up IOPS logs into whole seconds."""
    values = [0.0] * math.floor(runtime)
    entries = [entry for log in logs for way in ("0", "1", "2") for entry in _entries(log, way, runtime)]
    for start, end, rate in entries:
        for second in range(int(start), min(math.ceil(end), len(values))):
            values[second] += rate * (min(end, second + 1) - max(start, second))
    return [round(value, 1) for value in values] if entries else []


def _entries(log: str, way: str, runtime: float) -> Iterator[tuple[float, float, float]]:
    """Each entry's start, end and rate. fio logs nothing for an interval without I/O, and may omit the last one."""
    interval, previous, rate = LOG_MSEC / 1000, 0.0, 0.0
    for row in (line.split(", ") for line in log.splitlines()):
        if row[2:3] == [way]:
            end, rate = int(row[0]) / 1000, float(row[1])
            yield previous if end - previous < 1.9 * interval else end - interval, end, rate
            previous = end
    if rate and 0 < runtime - previous < 1.9 * interval:
        yield previous, runtime, rate
