"""Finds the measured point that is most like a reported workload, and says how the two differ."""

from __future__ import annotations

import math
import shlex
from collections.abc import Iterable
from typing import Any, NamedTuple

from ...module_utils.suites.fio_command import SYNC_ENGINES
from ..benchmark import catalogue
from ..results.model import Record, Sample, sequence
from ..results.sample import canonical
from ..stats.points import MeasuredPoint, magnitude

KINDS = ("rw", "script")  # where one of these differs, the figures are of different things
# What tells two workloads apart, and how much: for a number, with each doubling.
WEIGHTS = {
    "fio": {
        **{"rw": 100, "bs": 6, "flushes": 20, "background": 10, "direct": 4, "rate": 4, "rate_iops": 4, "rwmixread": 4},
        **{"iodepth": 1, "numjobs": 1, "drives": 1, "ioengine": 0.5, "size": 0.05, "seconds": 0.02},
    },
    "sysbench": {
        **{"script": 100, "db_driver": 1, "rate": 4, "threads": 1, "rand_type": 0.5, "load": 0.5},
        **{"tables": 0.1, "table_size": 0.1, "seconds": 0.02},
    },
    "cpu": {"max_prime": 6, "threads": 1, "seconds": 0.02},
    "wrk": {
        **{"protocol": 20, "keepalive": 20, "script": 4, "rate": 4, "answer_size": 2, "connections": 1, "load": 0.5},
        **{"threads": 0.1, "seconds": 0.02},
    },
}
TOLERANCES = {"seconds": 1.1, "size": 1.05, "answer_size": 1.25, "rwmixread": 1.03}  # factors that count as equal
OFF_UNLESS_NAMED = ("rate", "rate_iops", "background", "flushes")


class Contrast(NamedTuple):
    """Something that is not the same in two workloads. It is None where a side does not say."""

    name: str
    reported: Any
    measured: Any


class Nearest(NamedTuple):
    point: MeasuredPoint
    contrasts: list[Contrast]

    @property
    def same_kind(self) -> bool:
        """Whether both did the same kind of work. A script of wrk only shapes its requests."""
        unlike = (it.name in KINDS and None not in (it.reported, it.measured) for it in self.contrasts)
        return self.point.workload.suite == "wrk" or not any(unlike)


def nearest(reported: Sample, points: Iterable[MeasuredPoint]) -> Nearest | None:
    """Among the points of its suite that have its metric. Of equally near ones, that without a variant comes first."""
    suite, theirs = reported.workload.suite, traits_of(reported)
    found = [
        Nearest(point, _contrasts(suite, theirs, traits_of(point.typical)))
        for point in points
        if point.workload.suite == suite and reported.primary in point.estimates
    ]

    def remoteness(it: Nearest) -> tuple[float, int]:
        return sum(WEIGHTS[suite][one.name] * _steps(one) for one in it.contrasts), len(it.point.workload.variant)

    return min(found, key=remoteness, default=None)


def traits_of(sample: Sample) -> Record:
    """A sample's workload under the names that an import gives to it."""
    suite, traits = sample.workload.suite, dict(sample.workload.params)
    if not sample.reported:
        traits = {**_shipped(suite, sample.workload.case), **traits, **(sample.resolved or {})}
        traits.update([sample.peak[:2]] if sample.peak else [])
        traits.update(_measured_fio(sample, traits) if suite == "fio" else _measured_otherwise(sample, traits))
    traits.update({name: sample.work[name] for name in ("seconds", "load") if sample.work.get(name)})
    if traits.get("ioengine") in SYNC_ENGINES:  # whatever depth it was asked for
        traits["iodepth"] = 1
    if suite == "wrk":
        moved, answers = (it.value if (it := sample.metrics.get(name)) else None for name in ("bandwidth", "requests"))
        traits["answer_size"] = round(moved / answers) if moved and answers else None
    for name in OFF_UNLESS_NAMED:
        if traits.get(name) in (None, False, "0", "none"):
            traits[name] = "none"
    return traits


def _shipped(suite: str, case: str) -> Record:
    """For a sample that holds only the parameters that were declared."""
    if suite not in WEIGHTS or case in ("job_file", "command_line") or case not in catalogue.cases(suite):
        return {}
    return {**catalogue.folder(suite).defaults, **catalogue.cases(suite)[case]["params"]}


def _measured_fio(sample: Sample, options: Record) -> Record:
    """The command is the only record of what the user's own jobs asked for."""
    words = shlex.split(sample.commands[0].text) if sample.commands else []
    starts = [index for index, word in enumerate(words) if word.startswith("--name=")]
    first_job = words[: starts[1]] if len(starts) > 1 else words
    given = dict(word[2:].partition("=")[::2] for word in first_job if word.startswith("--"))
    job = {**options, **{name: canonical(it) for name, it in given.items() if name in WEIGHTS["fio"]}}
    flushes = any(canonical(it.get(name)) for it in (options, given) for name in ("fsync", "fdatasync"))
    mixes = str(job.get("rw")).endswith("rw")
    return {
        **job,
        "rwmixread": job.get("rwmixread", 50) if mixes else None,
        "direct": bool(job["direct"]) if "direct" in job else None,
        "flushes": flushes,
        "numjobs": options.get("threads") or job.get("numjobs"),
        "ioengine": str(sample.work.get("engine") or job.get("ioengine", "auto")).partition("+")[0],
        "size": options.get("size"),
        "drives": len(sequence(options.get("drives"))) or None,
    }


def _measured_otherwise(sample: Sample, options: Record) -> Record:
    if sample.workload.suite == "wrk":
        return {"script": options.get("script", "none")}
    return {"db_driver": "mysql", "threads": options.get("total_threads", options.get("threads", options.get("cores")))}


def _contrasts(suite: str, reported: Record, measured: Record) -> list[Contrast]:
    both = (Contrast(name, reported.get(name), measured.get(name)) for name in WEIGHTS.get(suite, ()))
    mixed = all(str(it.get("rw")).endswith("rw") for it in (reported, measured))
    return [it for it in both if it.reported != it.measured and (mixed or it.name != "rwmixread") and _differs(it)]


def _differs(contrast: Contrast) -> bool:
    factor = _factor(contrast)
    return factor is None or factor > TOLERANCES.get(contrast.name, 1)


def _factor(contrast: Contrast) -> float | None:
    """How many times the larger value holds the smaller, if both are amounts."""
    one, other = magnitude(contrast.reported), magnitude(contrast.measured)
    return max(one / other, other / one) if one and other else None


def _steps(contrast: Contrast) -> float:
    """Doublings between two amounts. Writes are nearer to other writes than to reads."""
    if None in (contrast.reported, contrast.measured):
        return 0
    if contrast.name == "rw" and len({str(it).removeprefix("rand") for it in contrast[1:]}) == 1:
        return 0.5
    factor = _factor(contrast)
    return math.log2(factor) if factor else 1
