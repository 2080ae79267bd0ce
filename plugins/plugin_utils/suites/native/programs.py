"""What the cpu and memory suites share: building one of the C programs, running it, and reading its answer."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, cast

from ....module_utils.suites import native as hooks
from ....module_utils.system.cpulist import format_cpus
from ...checks.throughput import steadiness
from ...contract.point import Point, digest
from ...contract.suite import (
    Call,
    Check,
    Command,
    Cost,
    Load,
    Metric,
    Outcome,
    Preparation,
    Raw,
    SampleContext,
    Workload,
    judged,
    unknown,
)
from ...core import forms
from ...core.errors import LabError

SOURCES = Path(__file__).parent
# Without the last two, gcc turns the copy loop into a call of the C library's memcpy.
FLAGS = ("-std=gnu11", "-O3", "-pthread", "-fno-builtin", "-fno-tree-loop-distribute-patterns")
FOR_THIS_CPU = {"x86_64": "-march=native", "aarch64": "-mcpu=native"}
WARMUP = 0.2
GRACE = 60
SECONDS_TO_BUILD = 0.3
LEAST_CPU_SHARE = 0.9
CLEANUP = Call.of(hooks.remove, {})
MODULE = "benchlab.poc.measure_native"


def duration(value: Any) -> str:
    seconds = forms.seconds(value)
    if seconds < 1 or seconds % 1:
        raise ValueError(f"{forms.shown(value)} is not a whole number of seconds, from 1s up.")
    return forms.seconds_label(value)


def window(point: Point) -> float:
    return forms.seconds(point.options["duration"])


def refuse_idle_params(point: Point, used: Collection[str]) -> None:
    """A parameter that changes nothing would still label the results."""
    if "program" in point.params:
        raise LabError("program is what tells the cases apart. Choose another case instead.")
    for name in point.params:
        if name not in (*used, "duration"):
            raise LabError(f"{point.case} takes no {name}. Its parameters are: {', '.join([*used, 'duration'])}.")


def require_params(point: Point, needed: Collection[str]) -> None:
    """A case from the inventory may leave out what its program has no default for."""
    if missing := [name for name in needed if name not in point.options]:
        raise LabError(f"The program {point.options['program']} needs {' and '.join(missing)}. Add that to the case.")


def sources(program: str) -> dict[str, str]:
    """A program's file and the headers that it includes."""
    found: dict[str, str] = {}
    wanted = [f"{program}.c"]
    for name in wanted:
        found[name] = (SOURCES / name).read_text(encoding="utf-8")
        wanted += re.findall(r'^#include "(.+)"', found[name], re.MULTILINE)
    return found


def _source(context: SampleContext) -> hooks.ProgramSource:
    program, tuning = context.options["program"], FOR_THIS_CPU.get(context.server.system["arch"])
    return {"program": program, "sources": sources(program), "flags": [*FLAGS, *filter(None, [tuning])]}


def preparation(context: SampleContext) -> Preparation:
    return Preparation(Call.of(hooks.prepare, _source(context)))


def expected_build(context: SampleContext) -> hooks.BuiltProgram:
    source = _source(context)
    return {"path": str(hooks.program_path(hooks.BUILDS, **source)), "compiler": "gcc", "flags": source["flags"]}


def building(context: SampleContext) -> Cost:
    return Cost("building", SECONDS_TO_BUILD, lasts="run", subject=f"{context.options['program']}.c")


def prepared(context: SampleContext) -> hooks.BuiltProgram:
    return cast(hooks.BuiltProgram, context.prepared)


def workload(
    context: SampleContext,
    workers: tuple[int, ...],
    arguments: Mapping[str, Any],
    warmup: float = WARMUP,
    cpus: tuple[int, ...] | None = None,
    resolved: Mapping[str, Any] | None = None,
    threads: int | None = None,
) -> Workload:
    """Run the program with a worker on each of `workers`, confined to `cpus` (by default the same)."""
    seconds, cpus, built = window(context.point), cpus or workers, prepared(context)
    values = {**arguments, "cpus": ",".join(map(str, workers)), "seconds": f"{seconds:.0f}", "warmup": f"{warmup:.1f}"}
    argv = [built["path"], *(f"{name}={_argument(value)}" for name, value in values.items())]
    build = {"compiler": built["compiler"], "flags": " ".join(built["flags"])}
    return Workload(
        {context.server.name: Load([Command(context.options["program"], argv, cpus, threads or len(workers))])},
        seconds=seconds,
        deadline=seconds + 10 * warmup + GRACE,
        cpus=cpus,
        delay=round(warmup, 1),
        resolved={"cpus": format_cpus(cpus), "threads": len(workers), **(resolved or {}), **build},
        work={"engine": context.options["program"], "seconds": seconds},
    )


def _argument(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def output(context: SampleContext, raw: Raw) -> str:
    return str(raw.loads[context.server.name]["commands"][context.options["program"]]["stdout"])


def answer(context: SampleContext, raw: Raw) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(output(context, raw))
    if not result["rate"] > 0:
        raise LabError(f"{context.options['program']} did no work in its window.")
    return result


def time_per_operation(result: Mapping[str, Any]) -> Metric:
    """As each worker sees it."""
    return Metric(result["workers"] / result["rate"], "s", "lower")


def outcome(context: SampleContext, work: Workload, result: Mapping[str, Any], metrics: dict[str, Metric]) -> Outcome:
    """The first of `metrics` is the primary one. A cost in seconds is of operations, whose rate is then added."""
    program, primary = context.options["program"], next(iter(metrics))
    timed = metrics[primary].unit == "s"
    rate = "operations" if timed else primary
    metrics = {**metrics, rate: metrics.get(rate) or Metric(result["rate"], "1/s", "higher")}
    return Outcome(
        primary,
        metrics,
        tool={"name": f"benchlab-{program}", "version": digest([sources(program), FLAGS])},
        checks=[*_checks(work, result), *steadiness(result["series"])],
        series={rate: {"unit": metrics[rate].unit, "values": result["series"]}},
        operations=result["rate"] if metrics[rate].unit == "1/s" else None,
    )


def cpu_share(share: float) -> Check:
    advice = f"A worker had its CPU for only {share:.0%} of the window. Look for a CPU quota or a neighbour."
    return judged("cpu_share", share < LEAST_CPU_SHARE, share, LEAST_CPU_SHARE, advice)


def _checks(work: Workload, result: Mapping[str, Any]) -> list[Check]:
    advice = "The result is not what the counted work must give. Suspect the compiler, or faulty hardware."
    checks = [judged("result", not result["verified"], result["verified"], True, advice, "invalid")]
    if result["least_cpu_share"] is not None:
        checks.append(cpu_share(result["least_cpu_share"]))
    if result["warmup"] > work.delay + 0.05 * (work.seconds or 0):
        reason = f"Setting up took {result['warmup']:.1f} s, so counters include some of it. The tool's figures do not."
        checks.append(unknown("counter_window", reason, work.delay))
    return checks
