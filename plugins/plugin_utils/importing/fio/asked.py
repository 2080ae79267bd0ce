"""What fio was asked to do, from the lines that it starts with and from a command or job file pasted above them."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from ...core import forms
from ...core.errors import LabError
from ...suites.fio import commandline, options, values
from ..text import commands, figure, first, phrase
from .model import Entry, Options

BANNER = phrase(r"^(\S.{0,200}?): \(g=(\d+)\): rw=(\w+), bs=([^=]{1,120}?), ioengine=([^\s,]+), iodepth=(\d+)")
STARTED = phrase(r"^Starting \d+ (?:process|thread)")
VERSION = r"^fio[-\x20](\d+\.\d+\S*)\s*$"
DEFAULTS = {"rw": "read", "bs": "4k", "ioengine": "psync", "iodepth": "1", "direct": "0"}
Sections = list[tuple[str, Options]]


class Banner(NamedTuple):
    name: str
    group: int
    options: Options


@dataclass
class Preamble:
    """`declared` has the options of each job, with the global ones. `started` is the number of jobs that fio ran."""

    banners: list[Banner] = field(default_factory=list)
    declared: Sections = field(default_factory=list)
    argv: list[str] = field(default_factory=list)
    version: str | None = None
    started: int | None = None
    interrupted: bool = False

    def sections_of(self, entry: Entry, alone: bool) -> list[Options]:
        """The options of each job section behind an entry. One that is `alone` in its group stands for all of it."""
        banners = [it for it in self.banners if it.group == entry.group and (alone or it.name == entry.name)]
        listed = with_defaults(entry.options) if entry.options is not None else {}
        if not banners:
            return [listed or next((it for name, it in self.declared if name == entry.name), {})]
        pairs = zip(self.banners, self.declared or [("", listed)] * len(self.banners))
        return [{**declared, **banner.options} for banner, (_name, declared) in pairs if banner in banners]


def preamble(above: str, names: Collection[str], job_files: Mapping[str, str]) -> Preamble:
    """Read the text between a report and the one before it. `names` are the report's jobs."""
    found = list(BANNER.finditer(above))
    starts = [it.start() for it in STARTED.finditer(above)]
    earlier = [start for start in starts if found and start < found[-1].start()]  # of runs that never reported
    found = [it for it in found if it.start() > max(earlier, default=-1)]
    banners = [Banner(it[1], int(it[2]), _banner_options(it)) for it in found]
    own = above[found[-1].end() :] if found else above
    threads, processes = figure("^Starting # thread", own), figure(r"^Starting (?:\d+ threads? and )?# process", own)
    result = Preamble(
        banners,
        version=first(VERSION, own),
        started=int((threads or 0) + (processes or 0)) or None,
        interrupted="terminating on signal" in own,
    )
    typed = above[: found[0].start()] if found else above
    fitting = [
        (argv, declared)
        for argv in fio_commands(typed, job_files) or [[]]
        if (declared := _declared(argv, typed, job_files)) and _fits(declared, banners, set(names))
    ]
    if fitting and all(declared == fitting[0][1] for _argv, declared in fitting):  # otherwise it would be a guess
        argv, result.declared = fitting[0]
        result.argv = ["fio", *argv] if argv else []
    return result


def fio_commands(text: str, job_files: Collection[str]) -> list[list[str]]:
    """A sentence about fio has neither an option nor a job file."""

    def is_argument(word: str) -> bool:
        return bool(re.match(r"--?[a-z]\w+|.+\.(fio|job|ini)$", word)) or PurePosixPath(word).name in job_files

    return [argv for argv in commands("fio", text) if argv and is_argument(argv[0])]


def _banner_options(banner: re.Match[str]) -> Options:
    """It gives a range of block sizes for reads, writes and trims. One size holds only if those in use agree."""
    ranges = re.findall(r"([\d.]+\w*) ?-([\d.]+\w*)", banner[4])
    used = ranges[:2] if "rw" in banner[3] else ranges[1:2] if "write" in banner[3] else ranges[:1]
    sizes = {size for bounds in used for size in bounds}
    size = sizes.pop() if len(sizes) == 1 else ""
    return {"rw": banner[3], "bs": size, "ioengine": banner[5], "iodepth": banner[6]}


def with_defaults(given: Options) -> Options:
    """All options of a job under their usual names. A value that a shell would have filled in is empty."""
    named = {options.ALIASES.get(name, name): "" if "$" in value else value for name, value in given.items()}
    if "buffered" in named:
        named["direct"] = {"0": "1", "1": "0"}.get(named.pop("buffered"), "")
    if "bsrange" in named or "bssplit" in named:
        named["bs"] = ""
    if "bs" in named:
        named["bs"] = values.in_powers_of_1024(named["bs"], 1000 if named.get("kb_base") == "1000" else 1024)
    named["rw"] = named.get("rw", "read").partition(":")[0].replace("readwrite", "rw")
    return {**DEFAULTS, **named}


def block_size(job: Options) -> int | None:
    """The size of all its I/Os, if they have one."""
    with suppress(ValueError):
        return forms.size(job.get("bs", ""))
    return None


def _declared(argv: list[str], above: str, job_files: Mapping[str, str]) -> Sections:
    try:
        words = list(commandline.statements(list(argv)))
    except LabError:
        return []
    statements = [(it.key, "1" if it.value is None else it.value) for it in words if it.key]
    if not any(key == "name" for key, _value in statements):
        named = [job_files.get(PurePosixPath(it.value or "").name) for it in words if not it.key]
        statements += _job_file(next(filter(None, named), above))
    shared: Options = {}
    jobs: Sections = []
    current = shared
    for key, value in statements:
        if key == "name" and value == "global":
            current = shared
        elif key == "name":
            jobs.append((value, current := dict(shared)))
        else:
            current[key] = value
    wanted = [value for key, value in statements if key == "section"]
    return [(job.get("=name", name), with_defaults(job)) for name, job in jobs if name in (wanted or [name])]


def _job_file(text: str) -> list[tuple[str, str]]:
    """The statements of the last job file in a text. Within a section, `name` only renames the job."""
    found: list[tuple[str, str]] = []
    within = False
    for line in filter(None, (re.split("^[;#]| [;#]", it)[0].strip() for it in text.split("\n"))):
        if section := re.fullmatch(r"\[([^\[\]]+)\]", line):
            found, within = [*(found if within else []), ("name", section[1])], True
        elif within and (option := re.fullmatch(r"([a-z][\w-]*)(?: ?= ?(.*))?", line)):
            found.append(("=name" if option[1] == "name" else option[1], option[2] or "1"))
        else:
            within = False
    return found


def _fits(declared: Sections, banners: list[Banner], names: set[str]) -> bool:
    """Whether these jobs can have printed the output. Options of another run would be worse than none."""
    if not banners:
        return names <= {name for name, _job in declared}
    if len(declared) != len(banners):
        return False
    for (name, job), banner in zip(declared, banners):
        said: list[tuple[object, object]] = [(job[key], banner.options[key]) for key in ("rw", "iodepth")]
        said += [(block_size(job), block_size(banner.options)), ("" if "$" in name else name, banner.name)]
        if any(one and other and one != other for one, other in said):
            return False
    return True
