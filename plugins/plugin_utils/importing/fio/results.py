"""The figures of a set of fio's jobs, and the checks that need nothing but its output."""

from __future__ import annotations

from collections.abc import Iterator

from ...checks.surroundings import SATURATED
from ...contract.suite import Check, Metric, Outcome, judged, unknown
from ...results.model import number
from ...suites.fio import checks as suite_checks
from ...suites.fio.output import EVERY_WAY, PERCENTILES, Flow
from ...suites.fio.pace import SPINS
from ...suites.fio.traits import ways
from .. import checks
from ..model import Found, Omission, Result
from .asked import Preamble
from .model import ALL_CLIENTS, MIXED, Printout
from .workload import JobSet, job_sets

QUICKEST_DRIVE = 4e-6  # seconds for an I/O; Optane takes more
FEWEST_AT_DRIVES = 0.02  # requests for each I/O; fio's counts of the drives lag, and so are only a rough guide
WHOLE = 0.9  # of a group's total, which is rounded
ARITHMETIC = 0.1  # fio 2 counted the ramp's I/Os in one figure and not in the other


def of_printout(printout: Printout, preamble: Preamble) -> Iterator[Found]:
    tool = {"name": "fio", "version": printout.version or preamble.version}
    for jobs in job_sets(printout, preamble):
        failure = next((f'fio\'s job "{it.name}" failed with {it.error}.' for it in jobs.entries if it.error), None)
        if not jobs.ways and not failure:
            reason = "finished no I/O" if printout.closed else "is cut short before its figures"
            yield Omission(printout.start, f'fio\'s job "{jobs.entries[0].name}" {reason}')
            continue
        outcome = Outcome(jobs.primary, {}, tool)
        if not failure:
            outcome.metrics, outcome.operations = _metrics(jobs), jobs.flow.total("iops")
            outcome.checks = [*_checks(jobs, printout), *_circumstances(jobs, printout, preamble)]
        work = {"seconds": jobs.seconds}
        yield Result(printout.start, "fio", jobs.case, jobs.params, outcome, work, preamble.argv, failure)


def _metrics(jobs: JobSet) -> dict[str, Metric]:
    flows = {f"{way}_": flow for way in EVERY_WAY if (flow := Flow.of(jobs.reports, [way])).parts}
    found = {**jobs.flow.summary(""), **jobs.flow.latencies(), **_percentiles(jobs.flow, "", PERCENTILES)}
    for prefix, flow in flows.items() if len(flows) > 1 else ():
        found.update(flow.summary(prefix), **_percentiles(flow, prefix, {"p99": PERCENTILES["p99"]}))
    if jobs.flushes and (not jobs.flow.flushes.parts or jobs.option("ioengine") == "libaio"):
        untimed = Metric(None, "s", "lower", "the output does not tell how long the flushes held up each write")
        return {name: untimed if "latency" in name else metric for name, metric in found.items()}
    return found


def _percentiles(flow: Flow, prefix: str, shares: dict[str, float]) -> dict[str, Metric]:
    """Those of several jobs, directions or flushes can only be had from their histograms."""
    timings = [part["lat_ns"] for part in (*flow.parts, *flow.flushes.parts)]
    if all(timing.get("bins") for timing in timings):
        return {}
    printed = timings[0]["percentile"] if len(timings) == 1 else {}
    reason = "the output lacks it" if len(timings) == 1 else "percentiles cannot be added up: ask for json+"
    values = {name: printed.get(round(100 * share, 2)) for name, share in shares.items()}
    return {
        f"{prefix}latency_{name}": Metric(value / 1e9, "s", "lower") if value else Metric(None, "s", "lower", reason)
        for name, value in values.items()
    }


def _checks(jobs: JobSet, printout: Printout) -> Iterator[Check]:
    """The suite's own, where the output has what they need."""
    options = {
        **{name: jobs.option(name) not in (None, "0") for name in suite_checks.PAUSES},
        "ioengine": jobs.option("ioengine") or "its engine",
        "iodepth": jobs.depth,
        "direct": jobs.direct is not False,
        "end_fsync": jobs.option("end_fsync") not in (None, "0") or (jobs.flushes and not jobs.flow.flushes.parts),
    }
    pairs = [({**options, "numjobs": entry.jobs}, report) for entry, report in zip(jobs.entries, jobs.reports)]
    if jobs.depth:
        yield from (_depth(pairs, jobs.queues), suite_checks.in_flight(pairs))
    else:
        yield from (unknown(name, "The output gives no one depth.") for name in ("queue_depth", "littles_law"))
    yield _cache(jobs, printout)
    yield from suite_checks.errors(jobs.reports)
    yield _tool_cpu(jobs)
    if printout.is_json:
        derived, source = jobs.flow.total("total_ios") / jobs.seconds, "its count and its time"
    else:
        derived = jobs.flow.total("bw_bytes") / jobs.block if jobs.block else 0
        source = "its bandwidth and its block size"
    yield checks.adds_up(jobs.flow.total("iops"), derived, source, ARITHMETIC)
    yield checks.long_enough(jobs.seconds)


def _depth(pairs: suite_checks.Pairs, queues: bool) -> Check:
    """An engine that keeps no queue has a depth of 1, even where the sender has cut out the line that shows it."""
    if queues and not all(report["iodepth_level"] for _job, report in pairs):
        return unknown("queue_depth", "The output lacks the depths that were reached.", suite_checks.AT_DEPTH)
    shallow = {**dict.fromkeys(suite_checks.DEPTH_BUCKETS.values(), 0), "1": 100}
    whole = [(job, {"iodepth_level": {**shallow, **report["iodepth_level"]}}) for job, report in pairs]
    return suite_checks.depth(whole, as_written=True)


def _cache(jobs: JobSet, printout: Printout) -> Check:
    """Whether memory may have answered in place of a drive."""
    mean, count = jobs.flow.mean_latency, jobs.flow.total("total_ios")
    if jobs.option("ioengine") == "null":
        return judged("cache", True, "null", None, "The engine null does no I/O at all.", "invalid")
    if jobs.direct is False and not jobs.flushes and jobs.option("sync") in (None, "0", "none"):
        advice = "The I/O was buffered, so the page cache may have answered. Ask for a run with direct=1."
        return judged("cache", True, "buffered", "direct", advice)
    if mean and mean < QUICKEST_DRIVE and not jobs.flushes:
        advice = (
            f"An I/O took {mean * 1e6:.2g} µs, which is quicker than any drive. Memory answered: ask what it ran on."
        )
        return judged("cache", True, round(mean, 9), QUICKEST_DRIVE, advice)
    if jobs.direct is not None:
        return judged("cache", False, "direct" if jobs.direct else "flushed", "direct", "")
    if printout.disk_ios is not None and printout.disk_ios < FEWEST_AT_DRIVES * count:
        advice = f"The drives saw {printout.disk_ios:,} requests for {count:,.0f} I/Os. Ask whether it had direct=1."
        return judged("cache", True, printout.disk_ios / count, FEWEST_AT_DRIVES, advice)
    return unknown("cache", "fio's text does not say whether the I/O was direct. Ask for the command, or for JSON.")


def _tool_cpu(jobs: JobSet) -> Check:
    used = [[number(report.get(mode)) for mode in ("usr_cpu", "sys_cpu")] for report in jobs.reports]
    if any(None in modes for modes in used) or any(jobs.option(name) for name in (*SPINS, "rate", "rate_iops")):
        return unknown("tool_cpu", "The output lacks the CPU time, or the jobs spin while they wait.", SATURATED)
    share = min(1.0, max(sum(filter(None, modes)) for modes in used) / 100)
    advice = f"fio's jobs used {share:.0%} of their CPU time, so the drives may do more. Ask for a run with more jobs."
    return judged("tool_cpu", share >= SATURATED, share, SATURATED, advice)


def _circumstances(jobs: JobSet, printout: Printout, preamble: Preamble) -> Iterator[Check]:
    yield checks.complete(*_missing(jobs, printout, preamble))
    if preamble.interrupted:
        yield judged("full_time", True, jobs.seconds, None, "fio was ended by a signal before its jobs were done.")
    if jobs.entries[0].name == ALL_CLIENTS:
        yield judged(
            "one_host", True, ALL_CLIENTS, None, "This is fio's sum of all clients, which may be several servers."
        )
    if jobs.pattern == MIXED:
        advice = "fio reported unlike jobs as one. Ask for a run without group_reporting."
        yield judged("one_workload", True, MIXED, None, advice)


def _missing(jobs: JobSet, printout: Printout, preamble: Preamble) -> tuple[str | None, bool]:
    """What the text lacks, and whether that is a part of these jobs' total."""
    group = [entry for entry in printout.entries if entry.group == jobs.entries[0].group]
    if printout.closed:
        moved = Flow.of(entry.figures for entry in group).total("bw_bytes")
        share = moved / total if (total := printout.totals.get(group[0].group)) else 1
        return f"its jobs come to {share:.0%} of their group's total" if share < WHOLE else None, True
    reported = sum(entry.jobs for entry in printout.entries)
    if preamble.started and reported < preamble.started and group[-1] is printout.entries[-1] and group[-1].jobs == 1:
        return f"it has {reported} of the {preamble.started} jobs that fio started", True
    if jobs.pattern and jobs.pattern != MIXED and set(ways({"rw": jobs.pattern})) - set(jobs.ways) - {MIXED}:
        return f"{jobs.pattern} has only its {jobs.ways[0]}s", MIXED not in jobs.ways
    return 'it ends before "Run status", so jobs or directions may be missing', False
