"""Spread jobs over files or raw drives, and say which bytes of them they reach."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ....module_utils.suites.fio_command import SUFFIX
from ...contract.load import shares
from ...core import forms
from ...core.errors import DoesNotFit
from .params import MIB

Job = dict[str, Any]
MOST_FILES = 16  # jobs that share a file share its inode's lock
BLOCKS_OF_A_FILE = 256  # at least, and as many MiB
MOST_SHELLS = 8
LONGEST_TURN = 2**31 - 1  # I/Os on one file before the next


class Stretch(NamedTuple):
    target: str
    start: int
    end: int


Spread = tuple[list[Job], list[Stretch]]


def reached(spans: Iterable[Stretch]) -> int:
    """The bytes that lie in any of the spans."""
    total, ends = 0, dict[str, int]()
    for target, start, end in sorted(spans):
        total += max(0, end - max(start, ends.get(target, 0)))
        ends[target] = max(end, ends.get(target, 0))
    return total


def file_count(size: int, block: int) -> int:
    """It does not depend on the number of jobs, so that every number of them finds the same data."""
    return max(1, min(MOST_FILES, size // (BLOCKS_OF_A_FILE * max(MIB, block))))


def over_files(job: Job, count: int) -> Spread:
    names = [f"{job['name']}{f'.{index}' if index else ''}{SUFFIX}" for index in range(count)]
    size = job["size"] // count // MIB * MIB
    if job["numjobs"] < count and not job["rw"].startswith("rand"):  # one stream: a whole file, then the next
        job = {**job, "file_service_type": f"roundrobin:{min(size // forms.size(job['bs']), LONGEST_TURN)}"}
    return sliced({**job, "size": size}, names)


def sliced(job: Job, targets: Sequence[str]) -> Spread:
    """Share out `size` bytes of each target, so that no job reads what another has just brought into a cache.

    With fewer jobs than targets, each has several to itself. Otherwise each has a slice of one.
    """
    block, groups = forms.size(job["bs"]), min(job["numjobs"], len(targets))
    jobs = []
    for index, clones in enumerate(shares(job["numjobs"], groups)):
        own, piece = list(targets[index::groups]), job["size"] // clones // block * block
        if not piece:
            raise DoesNotFit(f"size is too small for {clones} jobs with blocks of {job['bs']}. Raise size.")
        name = job["name"] if groups == 1 else f"{job['name']}{index}"
        share = {"name": name, "numjobs": clones, "size": piece * len(own), "offset_increment": piece, "filename": own}
        # Buffered I/O keeps fio's map of blocks: at the end of each pass over it, fio drops the file from the cache.
        jobs.append({"norandommap": job["direct"], **job, **share})
    return jobs, [Stretch(target, 0, job["size"]) for target in targets]


def with_cue(job: Job) -> list[Job]:
    """The same job with exec_prerun, which fio notes in a file just before the first I/O.

    Each clone with that option starts a shell. Of many, only the last gets it, as its own section in the same group.
    """
    others, cue = job["numjobs"] - 1, {**job, "exec_prerun": "true"}
    if job["numjobs"] <= MOST_SHELLS:
        return [cue]
    cue.update(numjobs=1, new_group=None, offset=job.get("offset", 0) + others * job.get("offset_increment", 0))
    if "filename_format" in job:
        cue["filename_format"] = job["filename_format"].replace("$jobnum", str(others))
    return [{**job, "numjobs": others}, cue]
