"""The time and the writes that a point takes beside its samples."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ....module_utils.suites import fio_steady
from ...contract.point import digest
from ...contract.suite import Cost
from ...core import forms
from . import timing
from .jobs import Layout
from .spread import Job
from .traits import rate_limits, trims, write_share, writes
from .values import USUAL_BLOCK, per_direction

SECONDS_TO_RUN = 0.4  # for fio to start and to end
SECONDS_A_THREAD = 0.003
USUAL_ROUNDS = 2 * fio_steady.WINDOW
SECONDS_A_WRITE = 5e-5  # one at a time, into a drive's buffer
RANDOM_SHARE = 0.4  # of the rate of writes in order
CACHE_RATE = 1.5e9  # bytes a second that one job copies into the page cache
DIRTY_SHARE = 0.2  # of the memory: the kernel's default vm.dirty_ratio


def of_point(layout: Layout, options: Mapping[str, Any], memory: int) -> Iterator[Cost]:
    rate, pool = layout.extent.write_rate, f"{layout.place['name']} {layout.place['directory']}"
    sets = _data_sets(layout)
    for subject, size in sets.items():
        seconds, start = size / rate, SECONDS_TO_RUN / len(sets)
        yield Cost("filling", seconds + 2 * start, size, "run", f"fio's {subject} on {pool}")
        if any(map(trims, layout.jobs)):
            yield Cost("filling", seconds + 2 * start, size)
        if options["precondition"]:
            yield Cost("preconditioning", seconds + start, size, "run", f"second pass of fio's {subject} on {pool}")
    if options["steady_state"]:
        each, first = forms.seconds(options["round_time"]), USUAL_ROUNDS - 1
        seconds, size = each + SECONDS_TO_RUN, written(layout, each)
        yield Cost("preconditioning", first * seconds, first * size, "run", f"rounds of {digest(layout.jobs)} {pool}")
        yield Cost("preconditioning", seconds, size)
    if layout.prelude:
        first_pass = timing.duration(layout.prelude, rate)
        yield Cost("filling", first_pass.expected + SECONDS_TO_RUN, first_pass.written)
    by_time = written(layout, layout.ramp_time + layout.runtime)
    yield Cost("starting", SECONDS_A_THREAD * layout.threads, layout.duration.written or by_time)
    if flush := seconds_to_flush(layout, memory):
        yield Cost("flushing", flush)


def _data_sets(layout: Layout) -> dict[str, int]:
    """The bytes of each raw drive, or of each job's files. Other points find them by the same names."""
    if layout.extent.raw:
        return {f"drive {identity}": size for identity, size in layout.needs.items()}
    sets: dict[str, int] = {}
    for name, size in layout.needs.items():
        stem = f"{name.partition('.')[0]} files"
        sets[stem] = sets.get(stem, 0) + size
    return sets


def written(layout: Layout, seconds: float) -> int:
    rates = sum(_write_rate(job, layout.extent.write_rate) for job in layout.jobs)
    share = 1 if any(writes(job) and not job["rw"].startswith("rand") for job in layout.jobs) else RANDOM_SHARE
    return int(min(rates, share * layout.extent.write_rate) * seconds)


def seconds_to_flush(layout: Layout, memory: int) -> float:
    """How long the drives need for what buffered writes have left in the cache at the end."""
    buffered = [job for job in layout.jobs if writes(job) and not job["direct"]]
    surplus = sum(_write_rate(job, CACHE_RATE * job["numjobs"]) for job in buffered) - layout.extent.write_rate
    dirty = min(max(0, surplus) * (layout.ramp_time + layout.runtime), DIRTY_SHARE * memory, layout.working_set)
    return dirty / layout.extent.write_rate


def _write_rate(job: Job, most: float) -> float:
    """Bytes a second of a job and its clones, if nothing else holds them below `most`."""
    if not writes(job):
        return 0
    block = per_direction(job["bs"]).get("write", USUAL_BLOCK)
    caps = [cap * (block if option == "rate_iops" else 1) for option, way, cap in rate_limits(job) if way == "write"]
    share = write_share(job)
    return float(min(most, job["numjobs"] * min([share * job["iodepth"] * block / SECONDS_A_WRITE, *caps])))
