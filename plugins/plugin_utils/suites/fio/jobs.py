"""Turn a point into fio's jobs on one host, and the files or drives that they need."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ....module_utils.suites.fio_command import SUFFIX
from ....module_utils.suites.fio_model import Place
from ....module_utils.system.cpulist import format_cpus
from ...contract.point import Point
from ...core import forms
from ...core.errors import DoesNotFit, LabError
from ...core.host import Drive, Host, Pool
from ...core.placement import physical_cores, placement, resolve
from ...core.spelling import advice
from . import jobfile, queues
from .params import FIO_OPTIONS, MIB, settled

Job = dict[str, Any]
TIMES = ("runtime", "ramp_time")
FIO_DEFAULTS = {"rw": "read", "bs": "4k", "ioengine": "psync", "iodepth": 1, "numjobs": 1, "direct": False}
RAW_MARGIN = 32 * MIB  # of a raw drive, for its partition table and alignment
USABLE = 0.9  # of a filesystem


def is_background(job: Mapping[str, Any]) -> bool:
    return str(job["name"]).startswith("background")


def stages(point: Point) -> list[list[Job]]:
    """The groups of jobs that a point stands for, before any host is known. Only a job file can have several."""
    declared = {name: value for name, value in point.declared.items() if name in FIO_OPTIONS}
    inherited = {name: it for name, it in point.options.items() if name in FIO_OPTIONS and name not in declared}
    if "job_file" not in point.options:
        job = settled({**FIO_DEFAULTS, **inherited, "name": "foreground"}, declared)
        return [[job, *_background(job, point.options)]]
    file = jobfile.read(point.options["job_file"])
    base = {**FIO_DEFAULTS, **{name: point.options[name] for name in ("size", *TIMES)}}
    chosen = [file.stage(point.options["section"])] if "section" in point.options else file.stages
    found = [[settled(settled(base, job), declared) for job in stage] for stage in chosen]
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
    """A point on a host. `needs` is how many bytes must be filled of each file, or of each raw drive by identity."""

    jobs: list[Job]
    needs: dict[str, int]
    place: Place
    pool: Pool
    cpus: tuple[int, ...]
    runtime: float
    ramp_time: float

    @property
    def threads(self) -> int:
        return sum(job["numjobs"] for job in self.jobs)


def lay_out(point: Point, host: Host) -> Layout:
    options, pool = point.options, host.pools[point.options["pool"]]
    raw = pool.layout == "raw"
    drives = _drives(point.declared.get("drives", 1 if raw and "queues" in options else options["drives"]), pool)
    cpus = resolve(placement(options.get("cores", "all")), host)
    place = _place(pool, drives, options.get("volume"))
    room, stage = _room(pool, drives, options.get("volume")), stages(point)[0]
    jobs: list[Job] = []
    needs: dict[str, int] = {}
    for declared in stage:
        job = {name: value for name, value in declared.items() if name not in TIMES and (name, value) != ("rate", "0")}
        job["numjobs"] = physical_cores(cpus, host) if job["numjobs"] == "cores" else job["numjobs"]
        job["size"] = _bytes(job["size"], host, room)
        if "job_file" in options:
            placed, targets = _as_written(job, drives if raw else ())
        else:
            placed, targets = _sliced(job, [drive.identity for drive in drives] if raw else [job["name"] + SUFFIX])
        jobs += [{"end_fsync": job["rw"] not in ("read", "randread") and not job["direct"], **it} for it in placed]
        needs.update({name: max(-(-size // MIB) * MIB, needs.get(name, 0)) for name, size in targets.items()})
    if "queues" in options:
        maps = [pool.details.get("queues", {}).get(drive.name) for drive in drives]
        cpus = queues.cpus_for(options["queues"], sum(job["numjobs"] for job in jobs), maps, host)
    if "queues" in options or "cores" in options:
        jobs = [{**job, "cpus_allowed": format_cpus(cpus), "cpus_allowed_policy": "split"} for job in jobs]
    _check_room(needs, pool, room)
    times = (forms.seconds(stage[0][name]) for name in TIMES)
    return Layout(jobs, needs, place, pool, cpus, *times)


def _drives(wanted: int | str, pool: Pool) -> tuple[Drive, ...]:
    if isinstance(wanted, str) or wanted == len(pool.drives):
        return pool.drives
    if pool.layout != "raw":
        raise DoesNotFit(f'Only a raw pool can be measured drive by drive, and "{pool.name}" is {pool.layout}.')
    if wanted > len(pool.drives):
        raise DoesNotFit(f'{wanted} drives are needed, and pool "{pool.name}" has {len(pool.drives)}.')
    return tuple(sorted(pool.drives, key=lambda drive: drive.identity)[:wanted])


def _room(pool: Pool, drives: tuple[Drive, ...], volume: str | None) -> int | None:
    """The most that `size` can be. A raw pool that is not built yet has no partitions to tell."""
    if pool.layout == "raw":
        partitions = {device["identity"]: device["size"] for device in pool.details["raw"]}
        return int(min(partitions.get(drive.identity, drive.size - RAW_MARGIN) for drive in drives))
    size = pool.details["volumes"][volume]["size"] if volume else pool.size
    return None if size is None else int(size * USABLE)


def _bytes(size: str, host: Host, room: int | None) -> int:
    if size[-1] not in "%x":
        return forms.size(size) // MIB * MIB
    whole = host.memory if size[-1] == "x" else (room or 0) / 100
    if not whole:
        raise DoesNotFit("The size of the pool is not known. Give size in bytes.")
    return max(1, int(float(size[:-1]) * whole) // MIB) * MIB


def _check_room(needs: Mapping[str, int], pool: Pool, room: int | None) -> None:
    needed = max(needs.values()) if pool.layout == "raw" else sum(needs.values())
    if room is not None and needed > room:
        raise DoesNotFit(f'It needs {needed // MIB:,} MiB, and pool "{pool.name}" can take {room // MIB:,} MiB.')


def _sliced(job: Job, targets: list[str]) -> tuple[list[Job], dict[str, int]]:
    """Each clone gets its own slice of `size`, so that none reads what another has just brought into a cache."""
    block = forms.size(job["bs"])
    piece = job["size"] // job["numjobs"] // block * block
    if not piece:
        raise DoesNotFit(f"size is too small for {job['numjobs']} jobs with blocks of {job['bs']}.")
    # Buffered I/O keeps fio's map of blocks: at the end of each pass over it, fio drops the file from the cache.
    sliced = {"norandommap": job["direct"], **job, "size": piece, "offset_increment": piece}
    names = [job["name"]] if len(targets) == 1 else [f"{job['name']}{index}" for index in range(len(targets))]
    jobs = [{**sliced, "name": name, "filename": [target]} for name, target in zip(names, targets)]
    return jobs, dict.fromkeys(targets, int(job["size"]))


def _as_written(job: Job, raw_drives: tuple[Drive, ...]) -> tuple[list[Job], dict[str, int]]:
    """A job file's job keeps fio's meaning of `size`: so much for each clone, divided among its files."""
    files = job.get("nrfiles", 1)
    start = job.get("offset", 0) + job.get("offset_increment", 0) * (job["numjobs"] - 1)
    if raw_drives:
        if "filename" in job or files > 1:
            raise DoesNotFit(f"[{job['name']}] names files, and a raw pool has none. Its jobs run on the drives.")
        targets = [drive.identity for drive in raw_drives]
        return [{**job, "filename": targets}], dict.fromkeys(targets, start + job["size"])
    if "filename" in job:
        if files > 1:
            raise LabError(f"[{job['name']}] has both filename and nrfiles. Keep one of the two.")
        return [{**job, "filename": [job["filename"] + SUFFIX]}], {job["filename"] + SUFFIX: start + job["size"]}
    names = [f"{job['name']}.{clone}.{file}{SUFFIX}" for clone in range(job["numjobs"]) for file in range(files)]
    named = {**job, "filename_format": f"$jobname.$jobnum.$filenum{SUFFIX}"}
    return [named], dict.fromkeys(names, start + job["size"] // files + (MIB if job["size"] % files else 0))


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
