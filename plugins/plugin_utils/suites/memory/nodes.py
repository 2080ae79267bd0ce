"""Which CPU nodes and memory nodes a point stands for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from ...core import forms
from ...core.errors import DoesNotFit
from ...core.host import Host

NODES = ("cpu_node", "memory_node")


def node(value: Any) -> int | str:
    if value == "each":
        return "each"
    try:
        return forms.integer(0)(value)
    except ValueError as error:
        raise ValueError(f"{forms.shown(value)} is not a NUMA node. Write its number, or each.") from error


def chosen_nodes(host: Host, options: Mapping[str, Any]) -> list[dict[str, int]]:
    """`each` stands for every node that has CPUs, or memory, in at most `max_pairs` combinations."""
    present = {
        "cpu_node": sorted({core.node for core in host.cores}),
        "memory_node": sorted(number for number, memory in host.node_memory.items() if memory),
    }
    for name in NODES:
        if options.get(name, "each") not in ("each", *present[name]):
            raise DoesNotFit(f"{name} {options[name]} is absent or empty. This host has {present[name]}.")
    if "max_pairs" in options:
        pairs = spread_pairs(present["cpu_node"], present["memory_node"], options["max_pairs"])
        return [dict(zip(NODES, pair)) for pair in pairs]
    axes = {name: present[name] for name in NODES if options.get(name) == "each"}
    return [dict(zip(axes, numbers)) for numbers in product(*axes.values())]


def spread_pairs(cpu_nodes: Sequence[int], memory_nodes: Sequence[int], most: int) -> list[tuple[int, int]]:
    """Each CPU node with its own memory, then with others at even steps from it, which reach the other sockets."""
    rows = _evenly(cpu_nodes, most)
    return [
        (row, column)
        for row in rows
        for column in sorted(_evenly(sorted(memory_nodes, key=lambda it: (it < row, it)), most // len(rows)))
    ]


def _evenly(numbers: Sequence[int], most: int) -> list[int]:
    count = min(most, len(numbers))
    return [numbers[step * len(numbers) // count] for step in range(count)]
