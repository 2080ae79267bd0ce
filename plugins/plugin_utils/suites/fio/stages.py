"""The groups of jobs that a point stands for, before they are placed on a pool."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...contract.point import Point
from ...core import forms
from ...core.errors import LabError
from ...core.host import Host
from ...core.spelling import advice
from . import paths, script, timing, values
from .params import FIO_OPTIONS, MIB, overridden, settled
from .spread import Job
from .timing import COUNTS, TIMES
from .traits import trims, verifies, writes

FIO_DEFAULTS = {"rw": "read", "bs": "4k", "ioengine": "psync", "iodepth": 1, "numjobs": 1, "direct": False}
BOUNDS = ("size", "filesize", "fill_device", *COUNTS)
LAYS_OUT = ("filename", "filesize", "nrfiles", "offset", "offset_increment", "fill_device")
SECTOR = 512


def every_stage(point: Point, host: Host | None = None) -> list[list[Job]]:
    """A job that has `files` is laid out as fio would, and any other is spread over the pool by the suite."""
    declared = {name: value for name, value in point.declared.items() if name in FIO_OPTIONS}
    if "filename" in declared:
        try:
            declared["filename"] = paths.named(declared["filename"], None)
        except ValueError as error:
            raise LabError(f"filename: {error}") from error
    found = _written(point, declared, host) if script.is_written(point) else [_case(point, declared)]
    return [[_checked(job) for job in stage] for stage in found]


def chosen(point: Point, found: list[list[Job]]) -> list[int]:
    """Which of the stages the point measures."""
    if "section" not in point.options:
        return list(range(len(found)))
    by_job, section = {job["name"]: at for at, stage in enumerate(found) for job in stage}, point.options["section"]
    if paths.plain(section) not in by_job:
        raise LabError(f'section: there is no job "{section}". {advice(section, by_job)}')
    return [by_job[paths.plain(section)]]


def stages(point: Point, host: Host | None = None) -> list[list[Job]]:
    found = every_stage(point, host)
    return [found[index] for index in chosen(point, found)]


def writer(found: list[list[Job]], index: int) -> int | None:
    """The earlier stage whose data this one verifies, if it does."""
    readers = [job for job in found[index] if verifies(job) and (not writes(job) or job.get("verify_only"))]
    earlier = [at for at in range(index) if any(verifies(job) and writes(job) for job in found[at])]
    if readers and not earlier:
        raise LabError(
            f"[{readers[0]['name']}] verifies data that no earlier job writes. "
            "Put a job that writes with verify before it and a stonewall between them, or remove verify."
        )
    return earlier[-1] if readers else None


def _case(point: Point, declared: Mapping[str, Any]) -> list[Job]:
    options = point.options
    inherited = {name: it for name, it in options.items() if name in FIO_OPTIONS and name not in (*declared, *TIMES)}
    job = overridden({**FIO_DEFAULTS, **inherited, "name": "foreground"}, declared)
    job = timing.with_times(job, bool(declared.keys() & COUNTS) and "runtime" not in declared, declared, options)
    if options["background"] != "none" and not timing.is_timed([job]):
        raise LabError("A background load needs jobs that run for a fixed time. Set runtime, or remove background.")
    beside = list(_background(job, options))
    if not declared.keys() & LAYS_OUT:
        return [job, *beside]
    if declared.keys() & {"filesize", "fill_device"} and "size" not in declared:
        del job["size"]
    return [*paths.mapped([[job]])[0], *beside]


def _background(job: Job, options: Mapping[str, Any]) -> Iterator[Job]:
    if options["background"] == "none":
        return
    direct = options["background"] == "direct_write"
    yield {
        **FIO_DEFAULTS,
        **{name: job[name] for name in ("size", "time_based", "startdelay", *TIMES) if name in job},
        **({"ioengine": "auto", "iodepth": options["background_iodepth"], "direct": True} if direct else {}),
        "name": "background",
        "rw": "write",
        "bs": options["background_bs"],
        "rate": options["background_rate"],
    }


def _written(point: Point, declared: Mapping[str, Any], host: Host | None) -> list[list[Job]]:
    machine = {"ncpus": len(host.cpus), "mb_memory": host.memory // MIB} if host else script.USUAL_MACHINE
    written = script.read(point, machine).stages
    found = paths.mapped([[_under(job, declared) for job in stage] for stage in written])
    made: set[str] = set()  # the files that an earlier job has given a size
    for stage, typed in zip(found, written):
        for index, own in enumerate(typed):
            files = stage[index]["files"]
            names = set(files.of_clone(0, 1))
            bounded = bool(own.keys() & BOUNDS or declared.keys() & COUNTS or files.devices or names <= made)
            made.update(names if bounded else ())
            stage[index] = timing.with_times(stage[index], bounded, declared, point.options)
    return found


def _under(job: Job, declared: Mapping[str, Any]) -> Job:
    try:
        return overridden(settled(FIO_DEFAULTS, job), declared)
    except LabError as error:
        raise LabError(f"{job['where']}: {error}") from error


def _checked(job: Job) -> Job:
    """Refuse what fio would, but before any host is changed."""
    job = dict(job)
    where = f"{job.pop('where')}: " if "where" in job else ""
    if job.pop("readonly", False) and (writes(job) or trims(job)):
        raise LabError(f"{where}readonly contradicts rw={job['rw']}. Remove one of the two.")
    if values.per_direction(job.get("rate", 0)) and values.per_direction(job.get("rate_iops", 0)):
        raise LabError(f"{where}rate and rate_iops exclude each other. Keep one of the two.")
    offsets = (job[name] for name in ("offset", "offset_increment") if isinstance(job.get(name), int))
    for amount in (*values.block_sizes(job), *offsets) if job["direct"] and not job.get("bs_unaligned") else ():
        if amount % SECTOR:
            units = " To fio 4KiB is 4000, and 4k is 4096." if where and amount % 1000 == 0 else ""
            raise LabError(
                f"{where}Direct I/O needs blocks and offsets that are multiples of {SECTOR} bytes, and {amount} is "
                f"none.{units} Change it, or set direct: false."
            )
    if "runtime" in job and forms.seconds(job["runtime"]) < 0.1:
        raise LabError(f"{where}runtime is too short to measure. Use 100ms or more.")
    if verifies(job):  # the reader must draw the writer's blocks, and fio would leave its state in a file
        job = {"randrepeat": True, **job, "verify_state_save": False}
    return job
