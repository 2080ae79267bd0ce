"""Which points are measured in another way than the first method did, so that their numbers may differ."""

from __future__ import annotations

from ...contract.point import Point
from ...core import forms
from . import script
from .params import MIB, displaced
from .spread import Job, file_count
from .stages import BOUNDS, stages
from .traits import flushes, is_background


def of_point(point: Point) -> int:
    options, jobs = point.options, stages(point)[0]
    if script.is_written(point):
        written = script.read(point).typed
        if "command_line" in options or _read_as_fio_does(written, jobs, point):
            return 3
        mixed = "rwmixwrite" in written and "rwmixread" in {*written, *point.declared}
        unpinned = "numa_cpu_nodes" in written and bool(options.keys() & {"cores", "queues"})
        differs = mixed or unpinned or any(job.get("size", "").endswith("%") for job in jobs)
        names = set(written)
    else:
        differs = any(_shared_a_file(job, point) for job in jobs if not is_background(job) and "files" not in job)
        names = set(options)
    conditioned = options["precondition"] or options["steady_state"]
    return 2 if differs or conditioned or names & displaced(point.declared) or any(map(flushes, jobs)) else 1


def _read_as_fio_does(written: dict[str, list[str]], jobs: list[Job], point: Point) -> bool:
    """Whether it matters that a size ends a job, has no ramp before it and is not rounded, or that files add up."""
    sizes = [job["size"] for job in jobs if not job.get("size", "%").endswith(("%", "x", "/drive"))]
    decimal = any("ib" in it.lower() for name in ("size", "offset", "offset_increment") for it in written.get(name, ()))
    no_ramp = bool(written.keys() & BOUNDS) and "ramp_time" not in point.declared
    return (
        decimal
        or any(forms.size(size) % MIB for size in sizes)
        or any(not job["time_based"] or len(job["files"].named) > 1 for job in jobs)
        or any(no_ramp and job["ramp_time"] == "0s" for job in jobs)
    )


def _shared_a_file(job: Job, point: Point) -> bool:
    """Whether it matters that the working set lies in several files."""
    relative = job["size"].endswith(("%", "x", "/drive"))
    several = relative or file_count(forms.size(job["size"]), forms.size(job["bs"])) > 1
    return several and (job["numjobs"] != 1 or point.peak == "numjobs" or "random_distribution" in job)
