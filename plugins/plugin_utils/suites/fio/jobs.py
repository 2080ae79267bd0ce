"""Turn a point into fio's jobs on one host, and the files or drives that they need."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ....module_utils.suites.fio_command import setup_of
from ....module_utils.suites.fio_model import Place
from ....module_utils.system.cpulist import format_cpus, parse_cpus
from ...contract.point import Point
from ...core import forms
from ...core.errors import DoesNotFit
from ...core.host import Drive, Host, Pool
from ...core.placement import physical_cores, placement, resolve
from ...core.spelling import advice
from . import queues, spread, stages, timing, values, written
from .params import MIB, MOST_JOBS
from .scale import Extent
from .spread import Job, Spread, Stretch
from .timing import TIMES, Duration
from .traits import is_background, writes

FILES_OF_A_JOB = 2  # beside its data: a ring and a log
FILES_OF_FIO = 64
FILL_BLOCK = 128 * 1024


@dataclass(frozen=True)
class Layout:
    """A point on a host.

    `needs` is how many bytes must be filled of each file, or of each raw drive by identity. The jobs reach
    `working_set` bytes of them. If they are `timed`, all run for `runtime` after `ramp_time`. Otherwise each has its
    own times, and `runtime` is what is expected. The jobs of the `prelude` write what the others verify, and `paths`
    says what stands for each path that the user named.
    """

    jobs: list[Job]
    needs: dict[str, int]
    working_set: int
    place: Place
    extent: Extent
    cpus: tuple[int, ...]
    runtime: float
    ramp_time: float
    timed: bool
    duration: Duration
    prelude: list[Job]
    paths: dict[str, str]

    @property
    def window(self) -> float | None:
        """How long the measurement lasts, if that is fixed."""
        return self.runtime if self.timed else None

    @property
    def threads(self) -> int:
        return sum(job["numjobs"] for job in self.jobs)

    @property
    def open_files(self) -> int:
        each = (job.get("openfiles") or len(job.get("filename", ())) or job.get("nrfiles", 1) for job in self.jobs)
        return FILES_OF_FIO + sum(int(job["numjobs"] * (it + FILES_OF_A_JOB)) for job, it in zip(self.jobs, each))

    @property
    def setups(self) -> list[dict[str, Any]]:
        setups = [setup_of(job) for job in (*self.jobs, *self.prelude)]
        return [setup for index, setup in enumerate(setups) if setup not in setups[:index]]


def lay_out(point: Point, host: Host) -> Layout:
    options, pool = point.options, host.pools[point.options["pool"]]
    wanted = point.declared.get("drives", 1 if pool.layout == "raw" and "queues" in options else options["drives"])
    extent = Extent(pool, _drives(wanted, pool), options.get("volume"))
    _place(pool, extent.drives, extent.volume)
    found, cpus = stages.every_stage(point, host), resolve(placement(options.get("cores", "all")), host)
    index = stages.chosen(point, found)[0]
    placer = written.Placer(extent, host.memory, options, written.devices(found, extent, "drives" in point.declared))
    cores, writer = physical_cores(cpus, host), stages.writer(found, index)
    for earlier in found[:index]:  # they give the files their lengths
        with suppress(DoesNotFit):
            _placed(earlier, placer, cores)
    prelude, written_first = _placed([] if writer is None else found[writer], placer, cores)
    jobs, spans = _placed(found[index], placer, cores)
    grain = FILL_BLOCK if "files" in found[index][0] else MIB
    needs: dict[str, int] = {}
    for span in (*spans, *written_first):
        needs[span.target] = max(-(-span.end // grain) * grain, needs.get(span.target, 0))
    _check_room(needs, extent)
    if extent.raw:
        extent = replace(extent, drives=tuple(drive for drive in extent.drives if drive.identity in needs))
    if "queues" in options:
        maps = [pool.details.get("queues", {}).get(drive.name) for drive in extent.drives]
        cpus = queues.cpus_for(options["queues"], sum(job["numjobs"] for job in jobs), maps, host)
    if "queues" in options or "cores" in options:
        pinning = {"cpus_allowed": format_cpus(cpus), "cpus_allowed_policy": "split"}
        jobs = [{**_without(job, "numa_cpu_nodes", "cpumask"), **pinning} for job in jobs]
    place, timed = _place(pool, extent.drives, extent.volume), timing.is_timed(jobs)
    duration, ramp_time = timing.duration(jobs, extent.write_rate), min(forms.seconds(it["ramp_time"]) for it in jobs)
    return Layout(
        jobs=[_without(job, "time_based", *TIMES) if timed else _with_own_times(job) for job in jobs],
        needs=needs,
        working_set=spread.reached(spans),
        place=place,
        extent=extent,
        cpus=cpus,
        runtime=forms.seconds(jobs[0]["runtime"]) if timed else duration.expected - ramp_time,
        ramp_time=ramp_time,
        timed=timed,
        duration=duration,
        prelude=[{**_with_own_times(job), "do_verify": False} for job in prelude],
        paths=placer.mapping(found[index], place["directory"]),
    )


def _without(job: Job, *names: str) -> Job:
    return {name: value for name, value in job.items() if name not in names}


def _with_own_times(job: Job) -> Job:
    return {**job, **{name: f"{round(forms.seconds(job[name]) * 1000)}ms" for name in TIMES if name in job}}


def _placed(stage: list[Job], placer: written.Placer, cores: int) -> Spread:
    extent = placer.extent
    jobs: list[Job] = []
    spans: list[Stretch] = []
    for declared in stage:
        job = _without(declared, *(["rate"] if declared.get("rate") == "0" else []))
        copies = extent.count if extent.raw and "files" not in job else 1
        job["numjobs"] = extent.jobs(job["numjobs"], cores, copies, (len(stage) - 1) * copies)
        placed, reached = placer.place(job) if "files" in job else _spread(job, extent, placer.options, placer.memory)
        jobs += [{"end_fsync": writes(job) and not job["direct"], **it} for it in placed]
        spans += reached
    return jobs, spans


def _spread(job: Job, extent: Extent, options: Mapping[str, Any], memory: int) -> Spread:
    size = extent.size(job["size"], memory, options)
    if extent.raw:
        return spread.sliced({**job, "size": size}, [drive.identity for drive in extent.drives])
    files = 1 if is_background(job) else spread.file_count(size, forms.size(job["bs"]))
    return spread.over_files({**job, "size": size}, files)


def check_limits(layout: Layout, host: Host) -> None:
    """Refuse more jobs than fio or the host can hold."""
    way_out = "Lower numjobs." + (" On a raw pool it counts for each drive." if layout.extent.raw else "")
    if layout.threads > MOST_JOBS:
        raise DoesNotFit(f"It comes to {layout.threads:,} jobs, and fio takes {MOST_JOBS:,}. {way_out}")
    if layout.open_files > host.limits["open_files"]:
        raise DoesNotFit(
            f"fio needs {layout.open_files:,} open files, and the host's hard limit is {host.limits['open_files']:,}. "
            "Raise nofile in /etc/security/limits.conf, or lower numjobs."
        )
    for job in (job for job in layout.jobs if re.fullmatch(r"\d+(-\d+)?(,\d+(-\d+)?)*", job.get("cpus_allowed", ""))):
        if absent := sorted(set(parse_cpus(job["cpus_allowed"])) - set(host.cpus)):
            raise DoesNotFit(
                f"[{job['name']}] has cpus_allowed={job['cpus_allowed']}, and the host has no CPU {absent[0]}. "
                "Change it, or place the jobs with cores."
            )
    each = (job["iodepth"] * values.block_sizes(job)[-1] + job.get("lockmem", 0) for job in layout.jobs)
    buffers = sum(job["numjobs"] * size for job, size in zip(layout.jobs, each))
    if buffers > host.memory:
        raise DoesNotFit(
            f"fio's buffers take {buffers // MIB:,} MiB, and the host has {host.memory // MIB:,} MiB. "
            "Lower iodepth, numjobs or bs."
        )


def _drives(wanted: int | str, pool: Pool) -> tuple[Drive, ...]:
    if isinstance(wanted, str) or wanted == len(pool.drives):
        return pool.drives
    if pool.layout != "raw":
        raise DoesNotFit(f'Only a raw pool can be measured drive by drive, and "{pool.name}" is {pool.layout}.')
    if wanted > len(pool.drives):
        raise DoesNotFit(f'{wanted} drives are needed, and pool "{pool.name}" has {len(pool.drives)}.')
    return tuple(sorted(pool.drives, key=lambda drive: drive.identity)[:wanted])


def _check_room(needs: Mapping[str, int], extent: Extent) -> None:
    needed, room = max(needs.values()) if extent.raw else sum(needs.values()), extent.room
    if room is not None and needed > room:
        raise DoesNotFit(
            f'It needs {needed // MIB:,} MiB, and pool "{extent.pool.name}" can take {room // MIB:,} MiB. '
            "Lower size, or bound it with max_size."
        )


def _place(pool: Pool, drives: tuple[Drive, ...], volume: str | None) -> Place:
    if volume is not None and volume not in pool.mounts:
        raise DoesNotFit(f'Pool "{pool.name}" has no volume "{volume}". {advice(volume, pool.mounts)}')
    if pool.layout == "raw":
        if not drives:
            raise DoesNotFit(f'Pool "{pool.name}" has no drives: {pool.problem}')
        identities = [drive.identity for drive in drives]
        return {"name": pool.name, "lab": pool.details["lab"], "directory": None, "drives": identities}
    owned = [] if pool.layout == "directory" else sorted(drive.name for drive in drives)
    return {"name": pool.name, "directory": pool.directory("fio", volume), "drives": owned}
