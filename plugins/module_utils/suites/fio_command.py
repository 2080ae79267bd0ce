"""fio's command line and its answer. The control node and the target build and read them alike."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from .fio_model import Engine, Located

Options = Mapping[str, Any]
SUFFIX = ".fio-data"  # no other file is ever written or removed
SYNC_ENGINES = ("psync", "sync", "pvsync", "pvsync2", "mmap", "splice")
ENGINES = ("io_uring", "libaio", "posixaio", "vsync", *SYNC_ENGINES)
URING_FEATURES = ("hipri", "sqthread_poll", "fixedbufs", "registerfiles")
# Further options that fio knows only with these engines.
ENGINE_OPTIONS = {
    **dict.fromkeys(("nonvectored", "force_async", "sqthread_poll_cpu"), ("io_uring",)),
    **dict.fromkeys(("userspace_reap", "libaio_vectored"), ("libaio",)),
    **{f"cmdprio{it}": ("io_uring", "libaio") for it in ("", "_percentage", "_class", "_hint", "_bssplit")},
    "nowait": ("io_uring", "libaio", "pvsync2"),
    "uncached": ("io_uring", "pvsync2"),
    "hipri_percentage": ("pvsync2",),
    "thp": ("mmap",),
}
COMMON = {
    "thread": True,  # a job that is a process leaves the process group, and would outlive a killed fio
    "allow_file_create": False,
    "fallocate": "none",
    "randrepeat": False,  # or each repeat would ask the drive's cache for the same blocks
}


def _escaped(path: str) -> str:
    return path.replace(":", r"\:")


def command(jobs: Sequence[Options], located: Located, shared: Options) -> list[str]:
    """A job's `filename` is a list of files in the `directory`, or of keys of the `devices`, that were located."""
    place = {"directory": _escaped(located["directory"])} if located["directory"] else {}
    argv = ["fio", "--output-format=json+", *_flags({**COMMON, **place, **shared})]
    for job in jobs:
        files = [_escaped(located["devices"].get(name, name)) for name in job.get("filename", ())]
        argv += _flags({"name": job["name"], "ioengine": None, **job, "filename": ":".join(files) or None})
    return argv


def _flags(options: Options) -> list[str]:
    return [f"--{name}={int(it) if isinstance(it, bool) else it}" for name, it in options.items() if it is not None]


def setup_of(job: Options) -> dict[str, Any]:
    """The options that a host may be unable to honour."""
    features = {name: True for name in URING_FEATURES if job.get(name)}
    return {"ioengine": job["ioengine"], "direct": job["direct"], **features}


def with_engine(job: Options, engines: Sequence[Engine]) -> dict[str, Any]:
    """The job with what the probe found to work in place of what it wanted."""
    used = next(engine["used"] for engine in engines if engine["wanted"] == setup_of(job))
    foreign = {*URING_FEATURES, *(name for name, own in ENGINE_OPTIONS.items() if used["ioengine"] not in own)}
    return {**{name: value for name, value in job.items() if name not in foreign}, **used}


def report(stdout: str) -> dict[str, Any] | None:
    """fio's JSON, which notes and warnings may surround."""
    start = re.search(r'^\{\s*"fio version"', stdout, re.MULTILINE)
    try:
        found: dict[str, Any] | None = json.JSONDecoder().raw_decode(stdout, start.start())[0] if start else None
    except ValueError:
        return None
    return found
