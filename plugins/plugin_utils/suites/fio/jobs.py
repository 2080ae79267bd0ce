"""Turn a point into fio's jobs on one host, and the files or drives that they need."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ....module_utils.suites.fio_command import setup_of
from ....module_utils.suites.fio_model import Place
from ....module_utils.system.cpulist import format_cpus
from ...contract.point import Point
from ...core import forms
from ...core.errors import DoesNotFit, LabError
from ...core.host import Drive, Host, Pool
from ...core.placement import physical_cores, placement, resolve
from ...core.spelling import advice
from . import jobfile, queues, spread
from .params import FIO_OPTIONS, MIB, MOST_JOBS, overridden, per_direction, settled
from .scale import Extent
from .spread import Job, Spread, Stretch

TIMES = ("runtime", "ramp_time")
FIO_DEFAULTS = {"rw": "read", "bs": "4k", "ioengine": "psync", "iodepth": 1, "numjobs": 1, "direct": False}
FILES_OF_A_JOB = 2  # beside its data: a ring and a log
FILES_OF_FIO = 64


def is_background(job: Mapping[str, Any]) -> bool:
    return str(job["name"]).startswith("background")


def writes(job: Mapping[str, Any]) -> bool:
    return job["rw"] not in ("read", "randread")


def flushes(job: Mapping[str, Any]) -> bool:
    return writes(job) and bool(job.get("fsync") or job.get("fdatasync"))


def rate_limits(job: Mapping[str, Any]) -> list[tuple[str, str, int]]:
    """Each option, direction and amount a second to which a job holds every one of its clones."""
    ways = ("read", "write") if job["rw"].endswith("rw") else (job["rw"].removeprefix("rand"),)
    limits = ((option, per_direction(job.get(option, 0))) for option in ("rate", "rate_iops"))
    return [(option, way, amounts[way]) for option, amounts in limits for way in ways if way in amounts]


def stages(point: Point) -> list[list[Job]]:
    """The groups of jobs that a point stands for, before any host is known. Only a job file can have several."""
    declared = {name: value for name, value in point.declared.items() if name in FIO_OPTIONS}
    inherited = {name: it for name, it in point.options.items() if name in FIO_OPTIONS and name not in declared}
    if "job_file" not in point.options:
        job = overridden({**FIO_DEFAULTS, **inherited, "name": "foreground"}, declared)
        return [[job, *_background(job, point.options)]]
    file = jobfile.read(point.options["job_file"])
    base = {**FIO_DEFAULTS, **{name: point.options[name] for name in ("size", *TIMES)}}
    chosen = [file.stage(point.options["section"])] if "section" in point.options else file.stages
    found = [[overridden(settled(base, job), declared) for job in stage] for stage in chosen]
    for stage in found:
        if len({tuple(job[name] for name in TIMES) for job in stage}) > 1:
            raise LabError(f"{point.options['job_file']}: jobs that run together need one runtime and ramp_time.")
    return found


def _background(job: Job, options: Mapping[str, Any]) -> Iterator[Job]:
    if options["background"] == "none":
        return
    direct = options["background"] == "direct_write"
    yield {
        **FIO_DEFAULTS,
        **{name: job[name] for name in ("size", *TIMES)},
        **({"ioengine": "auto", "iodepth": options["background_iodepth"], "direct": True} if direct else {}),
        "name": "background",
        "rw": "write",
        "bs": options["background_bs"],
        "rate": options["background_rate"],
    }


@dataclass(frozen=True)
class Layout:
    """A point on a host.

    `needs` is how many bytes must be filled of each file, or of each raw drive by identity. The jobs reach
    `working_set` bytes of them.
    """

    jobs: list[Job]
    needs: dict[str, int]
    working_set: int
    place: Place
    extent: Extent
    cpus: tuple[int, ...]
    runtime: float
    ramp_time: float

    @property
    def threads(self) -> int:
        return sum(job["numjobs"] for job in self.jobs)

    @property
    def open_files(self) -> int:
        each = (len(job.get("filename", ())) or job.get("nrfiles", 1) for job in self.jobs)
        return FILES_OF_FIO + sum(int(job["numjobs"] * (it + FILES_OF_A_JOB)) for job, it in zip(self.jobs, each))

    @property
    def setups(self) -> list[dict[str, Any]]:
        setups = [setup_of(job) for job in self.jobs]
        return [setup for index, setup in enumerate(setups) if setup not in setups[:index]]


def lay_out(point: Point, host: Host) -> Layout:
    options, pool = point.options, host.pools[point.options["pool"]]
    wanted = point.declared.get("drives", 1 if pool.layout == "raw" and "queues" in options else options["drives"])
    extent = Extent(pool, _drives(wanted, pool), options.get("volume"))
    place, stage = _place(pool, extent.drives, extent.volume), stages(point)[0]
    cpus = resolve(placement(options.get("cores", "all")), host)
    copies = extent.count if extent.raw and "job_file" not in options else 1
    jobs: list[Job] = []
    spans: list[Stretch] = []
    for declared in stage:
        job = {name: value for name, value in declared.items() if name not in TIMES and (name, value) != ("rate", "0")}
        job["numjobs"] = extent.jobs(job["numjobs"], physical_cores(cpus, host), copies, (len(stage) - 1) * copies)
        placed, reached = _spread(job, extent, options, host.memory)
        jobs += [{"end_fsync": writes(job) and not job["direct"], **it} for it in placed]
        spans += reached
    if "queues" in options:
        maps = [pool.details.get("queues", {}).get(drive.name) for drive in extent.drives]
        cpus = queues.cpus_for(options["queues"], sum(job["numjobs"] for job in jobs), maps, host)
    if "queues" in options or "cores" in options:
        pinning = {"cpus_allowed": format_cpus(cpus), "cpus_allowed_policy": "split"}
        jobs = [{**{name: it for name, it in job.items() if name != "numa_cpu_nodes"}, **pinning} for job in jobs]
    needs: dict[str, int] = {}
    for span in spans:
        needs[span.target] = max(-(-span.end // MIB) * MIB, needs.get(span.target, 0))
    _check_room(needs, extent)
    times = (forms.seconds(stage[0][name]) for name in TIMES)
    return Layout(jobs, needs, spread.reached(spans), place, extent, cpus, *times)


def _spread(job: Job, extent: Extent, options: Mapping[str, Any], memory: int) -> Spread:
    drives = [drive.identity for drive in extent.drives] if extent.raw else []
    size = extent.size(job["size"], memory, options)
    if "job_file" in options:
        of_each = bool(drives) and job["size"].endswith(("%", "/drive"))
        return spread.as_written({**job, "size": size * len(drives) if of_each else size}, drives)
    if drives:
        return spread.sliced({**job, "size": size}, drives)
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
    blocks = (max(per_direction(job["bs"]).values(), default=0) for job in layout.jobs)
    buffers = sum(job["numjobs"] * job["iodepth"] * block for job, block in zip(layout.jobs, blocks))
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
