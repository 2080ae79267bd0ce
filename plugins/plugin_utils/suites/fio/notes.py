"""Tell the user what has become of their jobs' paths and options."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils.suites.fio_command import ENGINE_OPTIONS
from ...contract.point import Point
from ...core.display import cell
from . import options, script
from .jobs import Layout
from .stages import stages
from .traits import writes

MOST_PATHS = 32


def of_point(point: Point, layout: Layout) -> list[str]:
    written = script.read(point) if script.is_written(point) else None
    typed = {**(written.typed if written else {}), **{name: [str(it)] for name, it in point.declared.items()}}
    said = [f"{path} is mapped to {target}." for path, target in layout.paths.items()]
    said[MOST_PATHS:] = [f"So are {len(said) - MOST_PATHS} more paths."] if len(said) > MOST_PATHS else []
    for reason in options.SET_ASIDE:
        if names := [name for name in typed if options.WHY_SET_ASIDE.get(name) == reason]:
            said.append(f"Set aside, since {reason}: {', '.join(names)}.")
    if written:
        said += [*_of_script(written, layout), *_of_jobs(point, layout)]
    return [cell(f"fio {written.label if written else point.case}: {it}") for it in dict.fromkeys(said)]


def _of_script(written: script.JobScript, layout: Layout) -> Iterator[str]:
    for name in script.SIZED:
        for value in written.typed.get(name, ()) if "kb_base" not in written.typed else ():
            if "ib" in value.lower():
                yield f"{name}={value} counts in thousands, as it does in fio. 4k is 4096, and 4KiB is 4000."
    if "readonly" in written.typed:
        yield "readonly holds for the jobs. What they read in the pool is written first."
    if layout.prelude:
        yield f"[{layout.prelude[0]['name']}] runs again before each sample that verifies its data."


def _of_jobs(point: Point, layout: Layout) -> Iterator[str]:
    for job in stages(point)[0]:
        if writes(job) and not job["direct"] and "end_fsync" not in job:
            yield "Buffered writes end with an fsync, which counts. end_fsync=0 leaves it out."
        for name in job.keys() & ENGINE_OPTIONS.keys():
            if job["ioengine"] not in ("auto", *ENGINE_OPTIONS[name]):
                yield f"Set aside, since {job['ioengine']} has no such option: {name}."
        if job.get("fill_device") and not layout.extent.raw:
            yield "fill_device stops at 90% of the filesystem."
