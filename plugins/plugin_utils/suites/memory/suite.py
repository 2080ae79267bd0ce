"""Memory bandwidth and latency, for the whole host or for each CPU node and memory node."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from ...contract.point import Point
from ...contract.suite import (
    Call,
    Check,
    Cost,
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
from ...core.errors import LabError
from ...core.placement import as_declared, placement
from ...core.plan import Lab
from ..native import programs
from . import working_set
from .nodes import NODES, chosen_nodes, node

PARAMS_OF = {
    "bandwidth": ("size", "cores", "stores", "huge_pages", *NODES, "max_pairs"),
    "latency": ("size", "stride", "order", "huge_pages", *NODES, "max_pairs"),
}
LEAST_ON_NODE = 0.99


def size(value: Any) -> str:
    return "auto" if value == "auto" else forms.size_label(value)


class Memory(Suite):
    METRICS: ClassVar[Mapping[str, str]] = {
        "bandwidth": "B/s",
        "latency_mean": "s",
        "operations": "1/s",
        "huge_page_share": "1",
    }
    FITTED_PARAMS = NODES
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
        "max_pairs": forms.integer(1),
        "stores": forms.choice("streaming", "cached", what="kind of stores"),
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
        if "max_pairs" in options and any(options.get(name) != "each" for name in NODES):
            raise LabError("max_pairs chooses among all pairs of nodes. Set cpu_node and memory_node to each.")
        if not options["stride"] or options["stride"] % 8:
            raise LabError(f"stride: {options['stride']} bytes do not hold whole pointers. Use a multiple of 8.")
        least = max(4096, 2 * options["stride"])
        if options["size"] != "auto" and forms.size(options["size"]) < least:
            raise LabError(f"size: {options['size']} is too small. Use {size_text(least)} or more.")

    def seconds(self, point: Point) -> float:
        return programs.window(point) + programs.WARMUP

    def fit(self, context: SampleContext) -> list[Point]:
        """`max_pairs` is dropped, so that a pair of nodes is the same point however it was chosen."""
        point = context.point
        point = replace(point, params=_without_limit(point.params), options=_without_limit(point.options))
        points = [point.with_values(nodes) for nodes in chosen_nodes(context.server, context.options)]
        for each in points:
            working_set.check_room(replace(context, point=each))
        return points

    def method(self, context: SampleContext) -> int:
        """2 brought streaming stores, and a larger `size: auto`."""
        options = context.options
        streams = options["program"] == "bandwidth" and working_set.stores(options) == "streaming"
        return 2 if streams or options["size"] == "auto" else 1

    def costs(self, context: SampleContext) -> list[Cost]:
        return [programs.building(context), Cost("allocating", working_set.seconds_to_set_up(context))]

    def preparation(self, context: SampleContext) -> Preparation | None:
        return programs.preparation(context)

    def expected_preparation(self, context: SampleContext) -> Mapping[str, Any]:
        return programs.expected_build(context)

    def workload(self, context: SampleContext) -> Workload:
        options, bytes_ = context.options, working_set.size(context)
        arguments = {"size": bytes_, "node": _bound_node(context), "huge_pages": options["huge_pages"]}
        resolved: dict[str, Any] = {"size": bytes_, "last_level_cache": working_set.cache(context)}
        if options["program"] == "bandwidth":
            resolved["stores"] = working_set.stores(options)
            arguments.update(kernel=options["kernel"], stores=resolved["stores"])
        else:
            arguments.update(stride=options["stride"], order=options["order"])
        warmup = programs.WARMUP + working_set.seconds_to_set_up(context)
        return programs.workload(context, working_set.workers(context), arguments, warmup, resolved=resolved)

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
            outcome.checks.append(working_set.outsizes_cache(workload.resolved))
        if _bound_node(context) != "local":
            outcome.checks.append(_on_node(result["node_share"]))
        return outcome

    def cleanup(self, context: SampleContext) -> Call | None:
        return programs.CLEANUP


def _without_limit(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name != "max_pairs"}


def _bound_node(context: SampleContext) -> int | str:
    """A host with one memory node needs no binding, which a container may not be allowed."""
    several = sum(map(bool, context.server.node_memory.values())) > 1
    return context.options.get("memory_node", "local") if several else "local"


def _on_node(share: float | None) -> Check:
    if share is None:
        return unknown("memory_node", "The kernel did not tell where the pages lay.", LEAST_ON_NODE)
    advice = f"Only {share:.0%} of the pages lay on the chosen node. Look for a cpuset that excludes it."
    return judged("memory_node", share < LEAST_ON_NODE, share, LEAST_ON_NODE, advice, "invalid")


SUITE = Memory()
