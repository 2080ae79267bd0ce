"""Memory bandwidth and latency, for the whole host or for each CPU node and memory node."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any, ClassVar

from ...contract.point import Point
from ...contract.suite import (
    Call,
    Check,
    Metric,
    Outcome,
    Preparation,
    Raw,
    SampleContext,
    Suite,
    Workload,
    judged,
    unknown,
)
from ...core import forms
from ...core.display import size_text
from ...core.errors import DoesNotFit, LabError
from ...core.placement import Placement, as_declared, placement, resolve
from ...core.plan import Lab
from ..native import programs

NODES = ("cpu_node", "memory_node")
PARAMS_OF = {
    "bandwidth": ("size", "cores", "huge_pages", *NODES),
    "latency": ("size", "stride", "order", "huge_pages", *NODES),
}
AREAS = {"bandwidth": 3, "latency": 1}  # how many times `size` a program maps
CACHES_OUTSIZED = 4  # STREAM's rule: each array is at least four times all last-level caches in use
LEAST_AUTO_SIZE = 64 * 2**20
SIZE_WITHOUT_CACHES = 2**30
MOST_OF_MEMORY = 0.5
LEAST_ON_NODE = 0.99
SECONDS_TO_TOUCH_A_BYTE = 2e-9
SECONDS_TO_LINK_A_STOP = 1e-7


def size(value: Any) -> str:
    return "auto" if value == "auto" else forms.size_label(value)


def node(value: Any) -> int | str:
    if value == "each":
        return "each"
    try:
        return forms.integer(0)(value)
    except ValueError as error:
        raise ValueError(f"{forms.shown(value)} is not a NUMA node. Write its number, or each.") from error


class Memory(Suite):
    PARAMS: ClassVar[dict[str, forms.Form[Any]]] = {
        "program": forms.choice(*PARAMS_OF, what="program"),
        "kernel": forms.choice("copy", "scale", "add", "triad", what="kernel"),
        "duration": programs.duration,
        "cores": as_declared,
        "size": size,
        "stride": forms.size,
        "order": forms.choice("random", "sequential", what="order"),
        "huge_pages": forms.boolean,
        "cpu_node": node,
        "memory_node": node,
    }
    TOOLS = ("gcc",)
    MODULE = programs.MODULE

    def validate(self, point: Point, lab: Lab) -> None:
        options = point.options
        programs.refuse_idle_params(point, PARAMS_OF[options["program"]])
        programs.require_params(point, ["kernel"] if options["program"] == "bandwidth" else [])
        wanted = placement(options["cores"])
        if "cpu_node" in options and (wanted.cpus or wanted.near or wanted.node is not None):
            raise LabError("cpu_node and cores both say where to run. Give cores as a number, or remove cpu_node.")
        if not options["stride"] or options["stride"] % 8:
            raise LabError(f"stride: {options['stride']} bytes do not hold whole pointers. Use a multiple of 8.")
        least = max(4096, 2 * options["stride"])
        if options["size"] != "auto" and forms.size(options["size"]) < least:
            raise LabError(f"size: {options['size']} is too small. Use {size_text(least)} or more.")

    def seconds(self, point: Point) -> float:
        return programs.window(point) + 1

    def fit(self, context: SampleContext) -> list[Point]:
        """`each` stands for every node that has CPUs, or memory."""
        host, point = context.server, context.point
        present = {
            "cpu_node": sorted({core.node for core in host.cores}),
            "memory_node": sorted(number for number, memory in host.node_memory.items() if memory),
        }
        axes = {name: present[name] for name in NODES if point.options.get(name) == "each"}
        for name in NODES:
            if point.options.get(name, "each") not in ("each", *present[name]):
                raise DoesNotFit(f"{name} {point.options[name]} is absent or empty. This host has {present[name]}.")
        chosen = [dict(zip(axes, numbers)) for numbers in product(*axes.values())]
        points = [replace(point, params={**point.params, **it}, options={**point.options, **it}) for it in chosen]
        for each in points:
            _check_room(replace(context, point=each))
        return points

    def preparation(self, context: SampleContext) -> Preparation | None:
        return programs.preparation(context)

    def workload(self, context: SampleContext) -> Workload:
        options, workers, bytes_ = context.options, _workers(context), _size(context)
        arguments = {"size": bytes_, "node": _bound_node(context), "huge_pages": options["huge_pages"]}
        setting_up = AREAS[options["program"]] * bytes_ * SECONDS_TO_TOUCH_A_BYTE / min(len(workers), 8)
        if options["program"] == "bandwidth":
            arguments["kernel"] = options["kernel"]
        else:
            arguments.update(stride=options["stride"], order=options["order"])
            setting_up += bytes_ / options["stride"] * SECONDS_TO_LINK_A_STOP
        resolved = {"size": bytes_, "last_level_cache": _cache(context)}
        return programs.workload(context, workers, arguments, programs.WARMUP + setting_up, resolved=resolved)

    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        result = programs.answer(context, raw)
        if context.options["program"] == "bandwidth":
            metrics = {"bandwidth": Metric(result["rate"], "B/s", "higher")}
        else:
            metrics = {"latency_mean": programs.time_per_operation(result)}
        huge = result["huge_page_share"]
        metrics["huge_page_share"] = Metric(huge, "1", "higher", "the kernel does not tell" if huge is None else None)
        outcome = programs.outcome(context, workload, result, metrics)
        if context.options["size"] == "auto":
            outcome.checks.append(_outsizes_cache(workload.resolved))
        if _bound_node(context) != "local":
            outcome.checks.append(_on_node(result["node_share"]))
        return outcome

    def cleanup(self, context: SampleContext) -> Call | None:
        return programs.CLEANUP


def _workers(context: SampleContext) -> tuple[int, ...]:
    wanted = Placement(cores=1) if context.options["program"] == "latency" else placement(context.options["cores"])
    return resolve(replace(wanted, node=context.options.get("cpu_node", wanted.node)), context.server)


def _bound_node(context: SampleContext) -> int | str:
    """A host with one memory node needs no binding, which a container may not be allowed."""
    several = sum(map(bool, context.server.node_memory.values())) > 1
    return context.options.get("memory_node", "local") if several else "local"


def _cache(context: SampleContext) -> int | None:
    """The bytes of all last-level caches that the workers reach."""
    workers = set(_workers(context))
    caches = programs.prepared(context)["caches"]
    return sum(cache["size"] for cache in caches if workers & set(cache["cpus"])) or None


def _largest_size(context: SampleContext) -> int:
    host, workers = context.server, set(_workers(context))
    own = {core.node for core in host.cores if workers & set(core.cpus)}
    nodes = [context.options["memory_node"]] if "memory_node" in context.options else own
    memory = min(host.memory, sum(host.node_memory.get(number, 0) for number in nodes) or host.memory)
    return int(MOST_OF_MEMORY * memory / AREAS[context.options["program"]]) // 2**20 * 2**20


def _check_room(context: SampleContext) -> None:
    largest, declared = _largest_size(context), context.options["size"]
    if declared != "auto" and forms.size(declared) > largest:
        raise DoesNotFit(f"size {declared} would take over half of the memory. At most {size_text(largest)} fits.")


def _size(context: SampleContext) -> int:
    if context.options["size"] != "auto":
        return forms.size(context.options["size"])
    cache = _cache(context)
    return min(_largest_size(context), max(LEAST_AUTO_SIZE, CACHES_OUTSIZED * cache) if cache else SIZE_WITHOUT_CACHES)


def _outsizes_cache(resolved: Mapping[str, Any]) -> Check:
    if resolved["last_level_cache"] is None:
        return unknown("working_set", "The kernel gives no cache sizes. Set size to four times the last level.")
    times = resolved["size"] / resolved["last_level_cache"]
    advice = "Memory is too small for a working set well beyond the last-level cache, so the cache flatters this."
    return judged("working_set", times < CACHES_OUTSIZED, times, CACHES_OUTSIZED, advice)


def _on_node(share: float | None) -> Check:
    if share is None:
        return unknown("memory_node", "The kernel did not tell where the pages lay.", LEAST_ON_NODE)
    advice = f"Only {share:.0%} of the pages lay on the chosen node. Look for a cpuset that excludes it."
    return judged("memory_node", share < LEAST_ON_NODE, share, LEAST_ON_NODE, advice, "invalid")


SUITE = Memory()
