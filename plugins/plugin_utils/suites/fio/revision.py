"""Which points are measured in another way than the first method did, so that their numbers may differ."""

from __future__ import annotations

from ...contract.point import Point
from ...core import forms
from . import jobfile
from .jobs import flushes, is_background, stages
from .params import displaced
from .spread import Job, file_count


def of_point(point: Point) -> int:
    options, jobs = point.options, stages(point)[0]
    if "job_file" in options:
        written = jobfile.read(options["job_file"]).options
        mixed = "rwmixwrite" in written and "rwmixread" in {*written, *point.declared}
        unpinned = "numa_cpu_nodes" in written and bool(options.keys() & {"cores", "queues"})
        differs = mixed or unpinned or any(job["size"].endswith("%") for job in jobs)
    else:
        written = frozenset(options)
        differs = any(_shared_a_file(job, point) for job in jobs if not is_background(job))
    conditioned = options["precondition"] or options["steady_state"]
    return 2 if differs or conditioned or written & displaced(point.declared) or any(map(flushes, jobs)) else 1


def _shared_a_file(job: Job, point: Point) -> bool:
    """Whether it matters that the working set lies in several files."""
    relative = job["size"].endswith(("%", "x", "/drive"))
    several = relative or file_count(forms.size(job["size"]), forms.size(job["bs"])) > 1
    return several and (job["numjobs"] != 1 or point.peak == "numjobs" or "random_distribution" in job)
