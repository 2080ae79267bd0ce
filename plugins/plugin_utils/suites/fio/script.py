"""Turn the statements of a job file or a command line into jobs, by fio's rules."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from ...contract.point import Point
from ...core import forms
from ...core.errors import LabError, each
from ...core.user_files import UserFile
from . import commandline, jobfile, options, params, paths, values
from .jobfile import SECTION, JobText, Statement
from .spread import Job

PATHS = ("filename", "directory", "filename_format")
SIZED = (*options.AMOUNTS.split(), "size", "filesize", "io_size", "offset", "offset_increment", "lockmem", "rw")
USUAL_MACHINE = {"ncpus": 64, "mb_memory": 262144}  # until the host is known


def _size(value: str) -> str:
    return params.extent(value) if re.search("[%x/]", value) else forms.size_label(value)


def _time(value: str) -> str:
    return forms.seconds_label(options.fio_time(value))


FORMS: dict[str, forms.Form[Any]] = {
    **params.FIO_OPTIONS,
    **options.FORMS,
    **dict.fromkeys(("stonewall", "new_group", "readonly"), forms.boolean),
    **dict.fromkeys(("name", "wait_for", *PATHS), forms.text),
    **dict.fromkeys(("runtime", "ramp_time"), _time),
    "size": _size,
    "rwmixwrite": params.FIO_OPTIONS["rwmixread"],
    "kb_base": forms.choice("1024", "1000", what="base"),
}


@dataclass
class JobScript:
    """`stages` are the groups of jobs that run together, each job with its `name` and the global options above it.

    `typed` has each option's values as they were written, and `variables` the parameters that were asked for.
    """

    label: str
    files: list[UserFile]
    stages: list[list[Job]] = field(default_factory=list)
    typed: dict[str, list[str]] = field(default_factory=dict)
    variables: set[str] = field(default_factory=set)


def is_written(point: Point) -> bool:
    return bool(point.options.keys() & {"job_file", "command_line"})


def read(point: Point, machine: Mapping[str, int] = USUAL_MACHINE) -> JobScript:
    if "job_file" in point.options:
        label, source = point.options["job_file"], JobText()
        source.parts.append(jobfile.read(label, source.files))
    else:
        label, source = commandline.WHERE, commandline.read(point.options["command_line"])
    script, names = JobScript(label, source.files), set[str]()
    for part in source.parts:
        reader = _Reader(script, {**source.variables, **point.declared}, machine, point.declared)
        each(_chosen(part, source.sections), reader.take)
        for job in reader.jobs:
            job["name"] = paths.unused(paths.plain(job["title"]), names)
        script.stages += _stages(reader.jobs)
    if not script.stages or any(all(it["name"].startswith("background") for it in jobs) for jobs in script.stages):
        start = "[section]" if script.files else "--name=NAME"
        raise LabError(f"{label} has no job to measure. Add a {start} whose name does not start with background.")
    return script


def _chosen(part: list[Statement], sections: list[str]) -> list[Statement]:
    kept, wanted = [], True
    for statement in part:
        if statement.key == SECTION and sections:
            wanted = statement.value in sections or (statement.value or "").startswith("global")
        kept += [statement] if wanted else []
    return kept


@dataclass
class _Reader:
    """A job also has its `title` as it was typed, and `where` it starts. Its `filename` is a tuple of whole paths."""

    script: JobScript
    variables: Mapping[str, Any]
    machine: Mapping[str, int]
    overrides: Mapping[str, Any]
    jobs: list[Job] = field(default_factory=list)
    shared: Job = field(default_factory=dict)
    section: Job = field(default_factory=dict)
    direct: bool | None = None  # as this section itself has it

    def take(self, statement: Statement) -> None:
        key = options.ALIASES.get(statement.key, statement.key)
        self.script.variables.update(name.upper() for name in re.findall(values.VARIABLE, statement.value or ""))
        text = values.with_variables("1" if statement.value is None else statement.value, self.variables)
        try:
            if key == SECTION:
                self._start(text, statement.where)
            else:
                self.script.typed.setdefault(key, []).append(text)
                self._option(key, text)
        except ValueError as error:
            raise LabError(f"{statement.where}: {error}") from error

    def _start(self, title: str, where: str) -> None:
        self.section, self.direct = self.shared, None
        if not title.startswith("global"):
            self.section = {**self.shared, "title": title, "where": where}
            self.jobs.append(self.section)

    def _option(self, key: str, text: str) -> None:
        if key in options.WHY_REFUSED and text != "0":
            raise ValueError(f"{key} {options.WHY_REFUSED[key]}")
        if key in options.WHY_SET_ASIDE or key in options.WHY_REFUSED:
            return
        if key not in FORMS:
            guess = "".join(f' Did you mean "{it}"?' for it in get_close_matches(key, FORMS, 1, 0.7))
            raise ValueError(f'"{key}" is not one of fio\'s options for files and drives.{guess or " Remove it."}')
        try:
            self._set(key, self._value(key, text))
        except ValueError as error:
            if key not in self.overrides or key == "direct":
                raise ValueError(f"{key}: {error}") from error

    def _value(self, key: str, text: str) -> Any:
        if key not in (*PATHS, "name", "wait_for"):
            if unset := re.search(values.VARIABLE, text):
                raise ValueError(f"{unset[0]} has no value. Set {unset[1].upper()} under params or sweep.")
            if "$pagesize" in text:
                raise ValueError("$pagesize would give two servers different work. Write the number, like 4k.")
            text = values.in_powers_of_1024(text, int(self.section.get("kb_base", 1024))) if key in SIZED else text
            text = values.calculated(text, self.machine)
        return FORMS[key](text)

    def _set(self, key: str, value: Any) -> None:
        job = self.section
        if key in ("direct", "buffered"):
            key, value = "direct", value == (key == "direct")
            if self.direct not in (None, value):
                raise ValueError(params.CONTRADICTION)
            self.direct = value
        elif key == "rwmixwrite":
            key, value = "rwmixread", 100 - value
        elif key == "filename":  # each one adds files, in the directory that is set by then
            if "filename" not in job:
                job.pop("nrfiles", None)
            value = (*job.get("filename", ()), *paths.named(value, job.get("directory")))
        elif key in options.AMOUNTS.split():
            value = values.over_directions(job.get(key), value)
        job.pop(key, None)
        job[key] = value


def _stages(jobs: list[Job]) -> list[list[Job]]:
    """A stonewall starts a stage, and so does waiting for the only job of the one before."""
    stages: list[list[Job]] = []
    first = 0  # the stage that the last stonewall started
    for job in jobs:
        if job.pop("stonewall", False) or not stages:
            first = len(stages)
        index = first
        if awaited := job.pop("wait_for", None):
            held = [at for at, stage in enumerate(stages) if any(it["title"] == awaited for it in stage)]
            if not held or (held[-1] >= first and len(stages[held[-1]]) > 1):
                raise LabError(
                    f'{job["where"]}: wait_for needs an earlier job "{awaited}" that runs alone. Use stonewall.'
                )
            index = max(first, held[-1] + 1)
        stages += [[] for _ in range(len(stages), index + 1)]
        stages[index].append(job)
    for stage in stages:  # to be reported apart, each job is a group of its own, and exitall ends one group
        if not any([job.pop("new_group", False) for job in stage][1:]) and any(job.get("exitall") for job in stage):
            for job in stage:
                job["exit_what"] = "all"
    return stages
