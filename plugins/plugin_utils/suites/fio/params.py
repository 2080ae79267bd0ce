"""The parameters of the fio suite, and the combinations that make no sense."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ....module_utils.suites.fio_command import SYNC_ENGINES, URING_FEATURES
from ...core import forms
from ...core.errors import LabError
from ...core.placement import as_declared
from . import options

MIB = 2**20
MOST_JOBS = 4096  # that one fio takes
CONTRADICTION = "direct and buffered are both set, and disagree. fio would silently obey the last. Keep one of the two."
# An option, and the others that set the same thing and would beat it or be refused beside it.
RIVALS = {
    "bs": ("bsrange", "bssplit"),
    "size": ("filesize",),
    "rate": ("rate_iops",),
    "rate_iops": ("rate",),
    "fsync": ("fdatasync",),
    "fdatasync": ("fsync",),
}


def extent(value: Any) -> str:
    """A size, one for each drive (32G/drive), a share of the pool or of each raw drive (50%), or of the memory (2x)."""
    if each := re.fullmatch(r"([^/%x]+?) ?/ ?drive", str(value).strip().lower()):
        return f"{extent(each[1])}/drive"
    relative = re.fullmatch(r"(\d+(?:\.\d+)?) ?([%x])", str(value).strip().lower())
    if not relative:
        if forms.size(value) < MIB:
            raise ValueError(f"{forms.shown(value)} is less than 1M. Write it like 10G, 10G/drive, 50% or 2x.")
        return forms.size_label(value)
    if float(relative[1]) == 0 or (relative[2] == "%" and float(relative[1]) > 100):
        raise ValueError(f"{forms.shown(value)} is out of range. Use more than 0, and at most 100%.")
    return f"{float(relative[1]):g}{relative[2]}"


def block_size(value: Any) -> str:
    if not 0 < forms.size(value) <= 2**30:
        raise ValueError(f"{forms.shown(value)} is not a block size. Use 1 byte to 1G, like 4k.")
    return forms.size_label(value)


def duration(value: Any) -> str:
    if forms.seconds(value) < 0.1:
        raise ValueError(f"{forms.shown(value)} is too short to measure. Use 100ms or more.")
    return forms.seconds_label(value)


def rate(value: Any) -> str:
    """Bytes a second: 100M, or 100M/s. 0 is no limit."""
    return forms.size_label(str(value).strip().removesuffix("/s"))


def count_or(word: str, high: int) -> forms.Form[int | str]:
    def read(value: Any) -> int | str:
        if str(value).strip().lower() == word:
            return word
        try:
            return forms.integer(1, high)(value)
        except ValueError as error:
            raise ValueError(f'{error} "{word}" is taken too.') from error

    return read


def job_count(value: Any) -> int | str:
    """A number, `cores`, or so many for each drive (4/drive) or for the whole pool (4/pool)."""
    if scaled := re.fullmatch(r"(.*?) ?/ ?(drive|pool)", str(value).strip().lower()):
        return f"{forms.integer(1, MOST_JOBS)(scaled[1])}/{scaled[2]}"
    try:
        return count_or("cores", MOST_JOBS)(value)
    except ValueError as error:
        raise ValueError(f"{error} So are 4/drive and 4/pool.") from error


def direction(value: Any) -> str:
    known = forms.choice("read", "write", "rw", "randread", "randwrite", "randrw", what="I/O pattern")
    return known("rw" if value == "readwrite" else value)


def pasted(value: Any) -> str:
    """A command on one line, without the backslashes that continued its lines and a word processor's punctuation."""
    typed = re.sub(r"\\\r?\n", "", str(value)).translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\""))
    lines = (line for line in typed.replace("\ufeff", "").splitlines() if not re.match(r"\s*#(?!\s*(sudo|fio) )", line))
    words = re.sub(r"\\\s", " ", " ".join(lines)).split()
    return forms.text(" ".join(re.sub("^[\u2013\u2014]", "--", word) for word in words))


FIO_OPTIONS: dict[str, forms.Form[Any]] = {
    **options.FORMS,
    "filename": forms.text,
    "rw": direction,
    "rwmixread": forms.integer(0, 100),
    "bs": block_size,
    "size": extent,
    "iodepth": forms.integer(1, 32768),
    "numjobs": job_count,
    "ioengine": options.engine,
    "direct": forms.boolean,
    "buffered": forms.boolean,
    "runtime": duration,
    "ramp_time": forms.seconds_label,
    "rate": rate,
    "rate_iops": forms.integer(0),
    "fsync": forms.integer(0),
    "fdatasync": forms.integer(0),
    "sync": forms.boolean,
    "invalidate": forms.boolean,
    "norandommap": forms.boolean,
    "refill_buffers": forms.boolean,
    "random_distribution": forms.matching(r"random|(zipf|pareto|normal):[\d.]+", "random, or like zipf:1.2"),
    "iodepth_batch_submit": forms.integer(1),
    "iodepth_batch_complete_max": forms.integer(1),
    **dict.fromkeys(URING_FEATURES, forms.boolean),
}
PARAMS: dict[str, forms.Form[Any]] = {
    **dict.fromkeys(options.WHY_SET_ASIDE, options.ignored),
    **FIO_OPTIONS,
    "primary": forms.choice("iops", "bandwidth", "latency_mean", "latency_p99", "latency_p99_9", what="metric"),
    "min_size": extent,
    "max_size": extent,
    "max_fill_time": duration,
    "cpu_bound": forms.boolean,
    "volume": forms.text,
    "drives": count_or("all", 1024),
    "cores": as_declared,
    "queues": forms.choice("shared", "separate", what="use of the hardware queues"),
    "background": forms.choice("none", "direct_write", "buffered_write", what="background load"),
    "background_bs": block_size,
    "background_iodepth": forms.integer(1, 32768),
    "background_rate": rate,
    "precondition": forms.boolean,
    "steady_state": forms.boolean,
    "round_time": duration,
    "wait_for_idle": forms.boolean,
    "grace_time": duration,
    "job_file": forms.text,
    "command_line": pasted,
    "section": forms.text,
}


def displaced(overrides: Mapping[str, Any]) -> set[str]:
    """The options that must go for these to take effect."""
    rivals = {rival for name, value in overrides.items() if str(value) != "0" for rival in RIVALS.get(name, ())}
    return rivals - overrides.keys()


def overridden(job: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A job under the parameters of a plan, each of which beats every option that sets the same thing."""
    return settled({name: value for name, value in job.items() if name not in displaced(overrides)}, overrides)


def settled(inherited: Mapping[str, Any], declared: Mapping[str, Any]) -> dict[str, Any]:
    """Lay a job's `declared` options over those it inherits, dropping what they overrule, or refuse them."""
    if "direct" in declared and declared["direct"] == declared.get("buffered"):
        raise LabError(CONTRADICTION)
    job = {**inherited, **declared}
    if "buffered" in job:
        job["direct"] = not job.pop("buffered")
    if job["ioengine"] in SYNC_ENGINES and "ioengine" in declared and "iodepth" not in declared:
        job["iodepth"] = 1
    if job["ioengine"] not in ("auto", "io_uring"):
        for feature in URING_FEATURES:
            if (feature, job["ioengine"]) == ("hipri", "pvsync2") and feature in declared:
                continue
            if job.pop(feature, False) and feature in declared:
                raise LabError(f"{feature} needs ioengine: io_uring, not {job['ioengine']}. Change one of the two.")
    if job.get("hipri") and not job["direct"]:
        raise LabError("hipri polls for direct I/O only. Set direct: true, or remove hipri.")
    return job
