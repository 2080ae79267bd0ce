"""Read a user's fio job file. fio never sees it: it gets the options that pass, on its command line."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core import forms
from ...core.documents import decode
from ...core.errors import LabError, each
from ...core.spelling import advice
from .params import FIO_OPTIONS

PLAIN_NAME = r"\w[\w.+-]*"
ALIASES = {
    "readwrite": "rw",
    "blocksize": "bs",
    "wait_for_previous": "stonewall",
    "iodepth_batch": "iodepth_batch_submit",
    "iodepth_batch_complete": "iodepth_batch_complete_min",
    "ba": "blockalign",
}
# Options that shape the I/O, and can neither name a path nor run anything.
PASSED_ON = """bs bsrange bssplit blockalign rate rate_iops rate_process rate_min rate_iops_min sync
percentage_random random_distribution random_generator randrepeat randseed softrandommap rw_sequencer iodepth_low
iodepth_batch_complete_min thinktime thinktime_spin thinktime_blocks file_service_type
fadvise_hint fsync_on_close overwrite scramble_buffers buffer_compress_percentage buffer_compress_chunk
dedupe_percentage cpus_allowed cpus_allowed_policy numa_cpu_nodes numa_mem_policy nice prio prioclass
nonvectored force_async nowait"""
# The suite decides these itself.
OVERRULED = ("name", "description", "time_based", "group_reporting", "new_group", "thread", "percentile_list")
RUN_CODE = ("exec_prerun", "exec_postrun", "trigger", "trigger-remote", "program", "arguments", "profile", "include")
NAME_PATHS = r"directory|opendir|filename_format|.*_log|.*iolog.*|replay_redirect|(io)?mem|cgroup.*|ioscheduler"
FORMS: dict[str, forms.Form[Any]] = {
    **FIO_OPTIONS,
    **dict.fromkeys(PASSED_ON.split(), forms.matching(r"[\w.,:/%+-]+", "a plain value")),
    "filename": forms.matching(PLAIN_NAME, "a plain file name. Files are made in the pool, so name no directory"),
    "rwmixwrite": FIO_OPTIONS["rwmixread"],
    "offset": forms.size,
    "offset_increment": forms.size,
    "nrfiles": forms.integer(1, 1024),
    "stonewall": forms.boolean,
    "end_fsync": forms.boolean,
}


@dataclass(frozen=True)
class JobFile:
    """`stages` are the groups of jobs that run together, each job with its `name` and the global options above it.

    `options` are the names of all that the file sets, as it spells them.
    """

    digest: str
    stages: list[list[dict[str, Any]]]
    options: frozenset[str]

    def stage(self, section: str) -> list[dict[str, Any]]:
        by_job = {job["name"]: stage for stage in self.stages for job in stage}
        if section not in by_job:
            raise LabError(f'section: the job file has no job "{section}". {advice(section, by_job)}')
        return by_job[section]


def read(path: str) -> JobFile:
    try:
        text = decode(Path(path).expanduser().read_bytes())
    except (OSError, ValueError) as error:
        where = f"The path is on the control node, relative to {Path.cwd()}."
        raise LabError(
            f"job_file: {path} cannot be read ({getattr(error, 'strerror', 'not text')}). {where}"
        ) from error
    digest = hashlib.sha256(re.sub(r"\r\n?", "\n", text).encode()).hexdigest()[:12]
    options = frozenset(line.partition("=")[0].strip() for _number, line in _lines(text) if line[0] != "[")
    return JobFile(digest, parse(text, path), options)


def parse(text: str, path: str) -> list[list[dict[str, Any]]]:
    shared: dict[str, Any] = {}
    jobs: list[dict[str, Any]] = []
    sections: list[dict[str, Any]] = []

    def take(numbered: tuple[int, str]) -> None:
        number, line = numbered
        try:
            if line.startswith("["):
                name = _section_name(line, jobs)
                sections.append(shared if name == "global" else {**shared, "name": name})
                jobs.extend(sections[-1:] if name != "global" else ())
            elif not sections:
                raise ValueError("this stands outside any [section].")
            else:
                sections[-1].update(_option(line))
        except ValueError as error:
            raise LabError(f"{path}, line {number}: {error}") from error

    each(_lines(text), take)
    stages: list[list[dict[str, Any]]] = []
    for job in jobs:
        if job.pop("stonewall", False) or not stages:
            stages.append([])
        stages[-1].append(job)
    if not stages or any(all(job["name"].startswith("background") for job in stage) for stage in stages):
        raise LabError(f"{path} has no job to measure. Add a [section] whose name does not start with background.")
    return stages


def _lines(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate((re.split("[;#]", line)[0].strip() for line in text.splitlines()), 1)
    return (numbered for numbered in lines if numbered[1])


def _section_name(line: str, jobs: list[dict[str, Any]]) -> str:
    match = re.fullmatch(r"\[(.+)\]", line)
    name = re.sub(r"\s+", "_", match[1].strip()) if match else ""
    if not re.fullmatch(PLAIN_NAME, name):
        raise ValueError(f"{line} is not a plain job name. Use letters, digits, dots and dashes.")
    if any(job["name"] == name for job in jobs):
        raise ValueError(f"there is already a job {line}. Rename one of the two.")
    return name


def _option(line: str) -> dict[str, Any]:
    key, equals, value = (part.strip() for part in line.partition("="))
    key = ALIASES.get(key, key)
    if key in OVERRULED or (key, value) == ("directory", "."):
        return {}
    if key.partition(" ")[0] in RUN_CODE:
        raise ValueError(f"{key.partition(' ')[0]} runs commands or loads other files, which is refused. Remove it.")
    if re.fullmatch(NAME_PATHS, key):
        raise ValueError(f"{key} reaches outside the pool, which is refused. Remove it: files are made in the pool.")
    if key not in FORMS:
        raise ValueError(f'"{key}" is not an option that the suite can vouch for. {advice(key, FORMS)}')
    try:
        found = FORMS[key](value if equals else "1")
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from error
    return {"rwmixread": 100 - found} if key == "rwmixwrite" else {key: found}  # one setting, of which the last counts
