"""Give a job's sizes and offsets the meaning that they have in fio, and say which bytes it reaches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core import forms
from ...core.errors import DoesNotFit
from . import paths, values
from .params import MIB
from .paths import JobFiles
from .scale import Extent
from .spread import Job, Spread, Stretch
from .traits import trims

MOST_FILES = 65536


@dataclass
class Placer:
    """Places the jobs of one script in their order, since a job without a size takes the file that an earlier one made.

    `devices` has the drives that stand for each device's name: a job runs once on each.
    """

    extent: Extent
    memory: int
    options: Mapping[str, Any]
    devices: Mapping[str, Sequence[str]]
    lengths: dict[str, int] = field(default_factory=dict)

    def place(self, job: Job) -> Spread:
        files: JobFiles = job["files"]
        job = {name: value for name, value in job.items() if name != "files"}
        if not self.extent.raw:
            return self._on_files(job, files)
        if not files.named:
            if job.get("nrfiles", 1) > 1 or "/" in files.shown:
                raise DoesNotFit(self._no_files(job, files.shown))
            return self._on([it.identity for it in self.extent.drives], job, None)
        for path in files.named.keys() - self.devices.keys():
            raise DoesNotFit(self._no_files(job, path))
        copies = list(zip(*(self.devices[path] for path in files.named)))
        names = [job["name"]] if len(copies) == 1 else [f"{job['name']}+{n}" for n in range(len(copies))]
        placed = [self._on(list(it), {**job, "name": name}, self._bytes("100%")) for name, it in zip(names, copies)]
        return [it for jobs, _spans in placed for it in jobs], [it for _jobs, spans in placed for it in spans]

    def mapping(self, stage: list[Job], directory: str | None) -> dict[str, str]:
        """What stands for each path of these jobs, in words."""
        drives = {drive.identity: f"{drive.name} ({drive.identity})" for drive in self.extent.drives}
        found = {}
        for files in (job["files"] for job in stage if "files" in job):
            for path, name in (files.named or {files.shown: files.template}).items():
                own = ", ".join(drives[it] for it in self.devices.get(path, drives))
                found[path] = f"{directory}/{name}" if directory else f"the pool's partition on {own}"
        return found

    def _no_files(self, job: Job, path: str) -> str:
        return (
            f'[{job["name"]}] names files ({path}), and the raw pool "{self.extent.pool.name}" has none. '
            "Choose a pool with a filesystem, or set filename: /dev/drive under params."
        )

    def _on_files(self, job: Job, files: JobFiles) -> Spread:
        for device in files.devices:
            raise DoesNotFit(
                f'[{job["name"]}] names the device {device}, and pool "{self.extent.pool.name}" has a filesystem. '
                "That device is never used. Choose a raw pool, or set filename: data under params to work on a file."
            )
        if trims(job):
            raise DoesNotFit(f"[{job['name']}] trims, which fio can do only to a device. Choose a raw pool.")
        count = len(files.named) or job.get("nrfiles", 1)
        if count * (1 if files.named else job["numjobs"]) > MOST_FILES:
            raise DoesNotFit(f"[{job['name']}] has more than {MOST_FILES:,} files. Lower nrfiles or numjobs.")
        known = [self.lengths.get(name, 0) for name in files.of_clone(0, count)]
        if job.pop("fill_device", False) and "size" not in job:
            job["size"] = f"{100 / (1 if files.named else job['numjobs']):.6f}%"
        sized, reach = self._sized(job, count, min(known) or None)
        clones = range(job["numjobs"])
        spans = [Stretch(name, *reach[clone]) for clone in clones for name in files.of_clone(clone, count)]
        longest = _longest(sized)
        for name, _start, end in spans:
            self.lengths[name] = max(self.lengths.get(name, 0), end, longest)
        if "-" in str(sized.get("filesize", "")):  # fio draws a size only for a file whose own is outside the range
            spans += [Stretch(name, longest + 1, longest + 1) for name, _start, _end in spans]
        naming = {"filename": list(files.named.values())} if files.named else {"filename_format": files.template}
        return [{**sized, **naming}], spans

    def _on(self, drives: list[str], job: Job, length: int | None) -> Spread:
        if job.pop("fill_device", False):
            length = self._bytes("100%")
        if length is None and job.get("size", "").endswith(("%", "/drive")):
            job["size"] = str(self._bytes(job["size"]) * len(drives))
        sized, reach = self._sized(job, len(drives), length)
        return [{**sized, "filename": drives}], [Stretch(drive, *it) for it in reach for drive in drives]

    def _bytes(self, size: str) -> int:
        """To the byte, unless the size depends on the host or a bound cuts it."""
        bounded = self.extent.size(size, self.memory, self.options)
        relative = size.endswith(("%", "x", "/drive"))
        return bounded if relative or bounded != self.extent.size(size, self.memory, {}) else forms.size(size)

    def _sized(self, job: Job, count: int, length: int | None) -> tuple[Job, list[tuple[int, int]]]:
        """The job in bytes, and each clone's start and end in each of its `count` files, whose `length` may be known.

        No figure is left to follow from the files themselves, which an earlier point may have made longer.
        """
        job, size = dict(job), job.get("size", "")
        share = size[:-1] if size.endswith("%") and size[:-1].isdigit() else None
        if "filesize" in job:
            job["filesize"] = "-".join(str(self._bytes(end)) for end in values.bounds(job["filesize"]))
        elif length and (share or not size):
            job["filesize"] = str(self._bytes(str(length)))
        elif not size:
            size = self.options["size"]
        whole, block = _longest(job), values.block_sizes(job)[0]
        if size and not (whole and share):
            job["size"] = self._bytes(size)
        piece = -(-job["size"] // count) if not whole else 0
        piece += block if piece and job["size"] % count else 0  # fio gives what is left over to the first files
        basis = whole or length or (self._bytes("100%") if size.endswith("%") else piece)
        for name in job.keys() & {"offset", "offset_increment"}:
            if isinstance(job[name], str):
                grain = forms.size(job.get("offset_align", 0)) or block
                job[name] = basis * int(job[name][:-1]) // 100 // grain * grain
        starts = [job.get("offset", 0) + job.get("offset_increment", 0) * clone for clone in range(job["numjobs"])]
        if whole and starts[-1] + block > whole:
            raise DoesNotFit(
                f"[{job['name']}] starts at {starts[-1] // MIB:,} MiB, and its file or drive ends at "
                f"{whole // MIB:,} MiB. Lower offset, offset_increment or numjobs."
            )
        if not whole and piece < block:
            raise DoesNotFit(f"[{job['name']}] has less than one block in each file. Raise size.")
        most = whole * int(share) // 100 if share and whole else whole
        return job, [(start, min(start + most, whole) if whole else start + piece) for start in starts]


def _longest(job: Job) -> int:
    return max(map(int, values.bounds(job.get("filesize", 0))))


def devices(stages: list[list[Job]], extent: Extent, every_drive: bool) -> dict[str, list[str]]:
    """One drive for each device that the jobs name or, with `every_drive`, an equal share of all of them."""
    typed = (path for stage in stages for job in stage if "files" in job for path in job["files"].named)
    names = [path for path in dict.fromkeys(typed) if paths.is_device(path) or paths.is_open(path)]
    if not extent.raw or not names:
        return {}
    drives = sorted(drive.identity for drive in extent.drives)
    if len(names) > len(drives):
        raise DoesNotFit(
            f'The jobs name {len(names)} devices, and {len(drives)} drives of pool "{extent.pool.name}" can stand for '
            "them. Add drives to the pool, or name fewer."
        )
    copies = len(drives) // len(names) if every_drive else 1
    return {name: drives[index :: len(names)][:copies] for index, name in enumerate(names)}
