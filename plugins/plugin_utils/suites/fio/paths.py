"""Map the paths that a job names into the pool. None of them ever reaches fio."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count

from ....module_utils.suites.fio_command import SUFFIX
from ...contract.point import digest
from ...core.errors import LabError
from .spread import Job
from .values import VARIABLE

LONGEST_NAME = 80
NO_STORAGE = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/stdin", "/dev/stdout", "-")
NUMBERS = r"(?i)(\$jobnum|\$filenum)"
SIZES = ("size", "filesize", "offset", "offset_increment", "nrfiles", "numjobs")


@dataclass(frozen=True)
class JobFiles:
    """What a job works on. `named` has each path's file in the pool; without any, its clones' files follow `template`.

    `shown` is that template as the job has it.
    """

    named: dict[str, str] = field(default_factory=dict)
    template: str = ""
    shown: str = ""

    @property
    def devices(self) -> list[str]:
        return [path for path in self.named if is_device(path)]

    def of_clone(self, clone: int, files: int) -> list[str]:
        own = self.template.replace("$jobnum", str(clone))
        return list(self.named.values()) or [own.replace("$filenum", str(file)) for file in range(files)]


def is_device(path: str) -> bool:
    return bool(re.match(r"/+dev/(?!shm/|hugepages/)|\\\\[.?]\\", path))


def is_open(path: str) -> bool:
    """A variable without a value stands for a file or a device, whichever the pool has."""
    return bool(re.fullmatch(VARIABLE, path))


def plain(name: str) -> str:
    """A name that is safe in a path, on fio's command line and in the shell of exec_prerun."""
    kept = re.sub(r"[^\w.+-]+", "_", name)
    kept = kept if re.match(r"\w", kept) else f"_{kept}"
    return kept if len(kept.encode()) <= LONGEST_NAME else f"{kept[: LONGEST_NAME // 4]}-{digest(name)}"


def unused(name: str, taken: set[str]) -> str:
    """The name, or the first of NAME-2, NAME-3 that is not `taken`, which it then is."""
    found = next(it for it in chain([name], (f"{name}-{n}" for n in count(2))) if it not in taken)
    taken.add(found)
    return found


def _listed(value: str) -> list[str]:
    return [part.replace("\\:", ":") for part in re.split(r"(?<!\\):", value) if part]


def _joined(directory: str | None, name: str) -> str:
    return posixpath.normpath("/".join([*_listed(directory or "")[:1], name]))


def named(filename: str, directory: str | None) -> tuple[str, ...]:
    found = tuple(name if is_device(name) else _joined(directory, name) for name in _listed(filename))
    for path in found:
        if path in NO_STORAGE:
            raise ValueError(f"{path} is no storage, so there is nothing to measure. Name a file or a drive.")
    return found


def mapped(stages: list[list[Job]]) -> list[list[Job]]:
    """The jobs with `files` in place of their paths. Those that shared a file still do, and no others."""
    jobs = [job for stage in stages for job in stage]
    # With rw=read:8k fio runs on to the end of a file, so a longer one that another point has left will not do.
    skipping = any(":" in job["rw"] for job in jobs)
    names = _Names(f"{digest([[job.get(name) for name in SIZES] for job in jobs])}-" if skipping else "")
    return [[dict(_with_files(job, names)) for job in stage] for stage in stages]


@dataclass
class _Names:
    tag: str
    folders: list[str] = field(default_factory=list)
    given: dict[str, str] = field(default_factory=dict)

    def of(self, path: str, stem: str) -> str:
        if path not in self.given:
            folder = posixpath.dirname(path)
            self.folders += [] if folder in self.folders else [folder]
            index = self.folders.index(folder)
            prefix = self.tag + (f"dir{index + 1}-" if index else "")
            self.given[path] = unused(prefix + stem, set(self.given.values()))
        return self.given[path] + SUFFIX


def _with_files(job: Job, names: _Names) -> Iterable[tuple[str, object]]:
    paths, title = job.get("filename", ()), str(job.get("title", job["name"]))
    if not paths and is_device(title):  # fio takes a job's name for its device
        paths = (title,)
    shown = ""
    if not paths:
        typed = re.sub(r"(?i)\$clientuid", "", job.get("filename_format", "$jobname.$jobnum.$filenum"))
        shown = _joined(job.get("directory"), re.sub(r"(?i)\$jobname", lambda _match: title, typed))
    if paths:
        files = JobFiles({it: names.of(it, plain(posixpath.basename(it))) for it in paths[: job.get("nrfiles")]})
    elif is_device(shown):
        raise LabError(f"{job['where']}: its files would be the devices {shown}. Name each with filename.")
    else:
        folder, name = posixpath.split(shown)
        numbered = "".join(it for it in re.findall(NUMBERS, folder))  # a folder for each clone
        files = JobFiles({}, names.of(shown, "".join(_template(numbered + name)) or "_"), shown)
    dropped = ("filename", "filename_format", "directory", "title", "kb_base", *(("nrfiles",) if paths else ()))
    return [*((name, value) for name, value in job.items() if name not in dropped), ("files", files)]


def _template(name: str) -> Iterator[str]:
    for index, part in enumerate(re.split(NUMBERS, name)):
        if index % 2:
            yield part.lower()
        elif part:
            yield plain(part) if index == 0 else plain(f"_{part}")[1:]
