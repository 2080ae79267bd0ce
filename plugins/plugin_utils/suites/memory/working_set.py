"""Where the workers run, how much memory they work on, and how long it takes to set that up."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...contract.suite import Check, SampleContext, judged, unknown
from ...core import forms
from ...core.display import size_text
from ...core.errors import DoesNotFit
from ...core.placement import Placement, placement, resolve

MIB, GIB = 2**20, 2**30
AREAS = {"bandwidth": 3, "latency": 1}  # how many times `size` a program maps
CACHES_OUTSIZED = 4  # STREAM's rule: each array is at least four times all last-level caches in use
# The kernel leaves out the system-level cache of many Arm CPUs. A server gets 1G whatever it lists, a small host less.
FLOOR_RANGE, FLOOR_SHARE = (64 * MIB, GIB), 0.01
MOST_OF_MEMORY = 0.5
LEAST_STREAMED = 256 * MIB  # smaller arrays are there to measure a cache, which streaming stores would pass by
SECONDS_TO_TOUCH_A_BYTE = 1e-9  # a page fault, zeroing and the first write, also from another node
MOST_TOUCHING = 8  # more workers than this wait for each other in the kernel
SECONDS_TO_LINK_A_STOP = 1e-7


def workers(context: SampleContext) -> tuple[int, ...]:
    wanted = Placement(cores=1) if context.options["program"] == "latency" else placement(context.options["cores"])
    return resolve(replace(wanted, node=context.options.get("cpu_node", wanted.node)), context.server)


def cache(context: SampleContext) -> int | None:
    """The bytes of all last-level caches that may hold the working set.

    A single core's hits would lower a latency most, so there its neighbours' caches count too.
    """
    host, cpus = context.server, set(workers(context))
    if context.options["program"] == "latency":
        cpus = {cpu for it in host.cores if context.options.get("cpu_node", it.node) == it.node for cpu in it.cpus}
    return sum(it["size"] for it in host.system["caches"] if cpus & set(it["cpus"])) or None


def size(context: SampleContext) -> int:
    if context.options["size"] != "auto":
        return forms.size(context.options["size"])
    cached = cache(context)
    wanted = max(_floor(context.server.memory), CACHES_OUTSIZED * cached) if cached else GIB
    return min(_largest_size(context), wanted)


def stores(options: Mapping[str, Any]) -> str:
    """The same on every host, so that one point is one kind of work."""
    beyond_caches = options["size"] == "auto" or forms.size(options["size"]) >= LEAST_STREAMED
    return str(options.get("stores", "streaming" if beyond_caches else "cached"))


def seconds_to_set_up(context: SampleContext) -> float:
    program, bytes_ = context.options["program"], size(context)
    touching = AREAS[program] * bytes_ * SECONDS_TO_TOUCH_A_BYTE / min(len(workers(context)), MOST_TOUCHING)
    stops = bytes_ // int(context.options["stride"]) if program == "latency" else 0
    return touching + stops * SECONDS_TO_LINK_A_STOP


def check_room(context: SampleContext) -> None:
    largest, declared = _largest_size(context), context.options["size"]
    if declared != "auto" and forms.size(declared) > largest:
        raise DoesNotFit(f"size {declared} would take over half of the memory. At most {size_text(largest)} fits.")


def outsizes_cache(resolved: Mapping[str, Any]) -> Check:
    if resolved["last_level_cache"] is None:
        return unknown("working_set", "The kernel gives no cache sizes. Set size to four times the last level.")
    times = resolved["size"] / resolved["last_level_cache"]
    advice = "Memory is too small for a working set well beyond the last-level cache, so the cache flatters this."
    return judged("working_set", times < CACHES_OUTSIZED, times, CACHES_OUTSIZED, advice)


def _floor(memory: int) -> int:
    """A power of two, so that it holds from boot to boot."""
    least, most = FLOOR_RANGE
    return 1 << (min(max(int(FLOOR_SHARE * memory), least), most).bit_length() - 1)


def _largest_size(context: SampleContext) -> int:
    host, cpus = context.server, set(workers(context))
    own = {core.node for core in host.cores if cpus & set(core.cpus)}
    nodes = [context.options["memory_node"]] if "memory_node" in context.options else own
    memory = min(host.memory, sum(host.node_memory.get(number, 0) for number in nodes) or host.memory)
    return int(MOST_OF_MEMORY * memory / AREAS[context.options["program"]]) // MIB * MIB
