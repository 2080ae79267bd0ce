"""What a core can do, and what calls, switches, branches and shared cache lines cost."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import fmean
from typing import Any, ClassVar

from ...contract.point import Point
from ...contract.suite import Call, Cost, Metric, Outcome, Preparation, Raw, SampleContext, Suite, Workload
from ...core import forms
from ...core.errors import DoesNotFit
from ...core.placement import Placement, as_declared, placement, resolve
from ...core.plan import Lab
from ..native import programs
from . import primes

PARAMS_OF = {
    "primes": ("cores", "max_prime"),
    "syscall": ("cores",),
    "switch": ("pinned",),
    "branches": ("cores", "pattern"),
    "sharing": ("cores", "layout"),
    "clock": ("cores",),
}
ARGUMENTS_OF = {"switch": ("partner", "pinned"), "branches": ("pattern",), "sharing": ("layout",)}


class Cpu(Suite):
    METRICS: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("clock", "clock_at_start", "clock_at_end"), "Hz"),
        **dict.fromkeys(("events", "operations"), "1/s"),
        "latency_mean": "s",
    }
    PARAMS: ClassVar[dict[str, forms.Form[Any]]] = {
        "program": forms.choice(*PARAMS_OF, what="program"),
        "duration": programs.duration,
        "cores": as_declared,
        "max_prime": forms.integer(3),
        "partner": forms.choice("process", "thread", what="partner"),
        "pinned": forms.boolean,
        "pattern": forms.choice("predictable", "random", what="pattern"),
        "layout": forms.choice("shared", "padded", what="layout"),
    }
    TOOLS = ("gcc", "sysbench")
    MODULE = programs.MODULE

    def validate(self, point: Point, lab: Lab) -> None:
        program = point.options["program"]
        programs.refuse_idle_params(point, PARAMS_OF[program])
        programs.require_params(point, ARGUMENTS_OF.get(program, PARAMS_OF[program]))

    def seconds(self, point: Point) -> float:
        return programs.window(point) + programs.WARMUP

    def fit(self, context: SampleContext) -> list[Point]:
        _workers(context)
        return [context.point]

    def preparation(self, context: SampleContext) -> Preparation | None:
        return None if context.options["program"] == "primes" else programs.preparation(context)

    def expected_preparation(self, context: SampleContext) -> Mapping[str, Any]:
        return {} if context.options["program"] == "primes" else programs.expected_build(context)

    def costs(self, context: SampleContext) -> list[Cost]:
        return [] if context.options["program"] == "primes" else [programs.building(context)]

    def workload(self, context: SampleContext) -> Workload:
        program, workers = context.options["program"], _workers(context)
        if program == "primes":
            return primes.workload(context, workers)
        arguments = {name: context.options[name] for name in ARGUMENTS_OF.get(program, ())}
        if program == "switch" and not context.options["pinned"]:
            return programs.workload(context, workers, arguments, cpus=context.server.cpus, threads=2)
        return programs.workload(context, workers, arguments)

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        program = context.options["program"]
        if program == "primes":
            return primes.parse(context, workload, raw)
        result = programs.answer(context, raw)
        if program == "switch":
            # Pinned, the two tasks together keep their CPU busy. Unpinned, both sleep while a wake-up travels.
            command = raw.loads[context.server.name]["commands"][program]
            result["least_cpu_share"] = (
                command["cpu_seconds"] / command["seconds"] if context.options["pinned"] else None
            )
        if program != "clock":
            return programs.outcome(context, workload, result, {"latency_mean": programs.time_per_operation(result)})
        series = [total / result["workers"] for total in result["series"]]
        clocks = {
            "clock": result["rate"] / result["workers"],
            "clock_at_start": series[0],
            "clock_at_end": fmean(series[-max(1, len(series) // 4) :]),
        }
        metrics = {name: Metric(value, "Hz", "higher") for name, value in clocks.items()}
        return programs.outcome(context, workload, {**result, "series": series}, metrics)

    def cleanup(self, context: SampleContext) -> Call | None:
        return programs.CLEANUP


def _workers(context: SampleContext) -> tuple[int, ...]:
    program, host = context.options["program"], context.server
    if program == "switch":
        if not context.options["pinned"] and len(host.cpus) < 2:
            raise DoesNotFit("With one CPU, tasks that are not pinned have nowhere else to go.")
        return resolve(Placement(cores=1), host)
    cpus = resolve(placement(context.options["cores"]), host)
    if program == "sharing" and len(cpus) < 2:
        raise DoesNotFit("It takes two CPUs to share a cache line.")
    if program == "clock":  # siblings would slow each other's timed chain, which would read as a lower clock
        return tuple(min(used) for core in host.cores if (used := set(core.cpus) & set(cpus)))
    return cpus


SUITE = Cpu()
