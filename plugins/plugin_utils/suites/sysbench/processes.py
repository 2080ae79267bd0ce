"""Deal a point's threads out to the clients, the instances and as many sysbench processes as they need."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ....module_utils.mysql import layout
from ...contract import load
from ...contract.suite import SampleContext
from ...core.errors import DoesNotFit
from .sizing import Sizing

# Built without GC64, LuaJIT has a gigabyte for a process. A thread on 16 tables takes 350K, and as much in garbage.
MOST_THREADS, MOST_STATEMENTS = 512, 80_000
MOST_RATE = 50_000  # a second; one thread of a process hands out all its transactions, through one lock
SPARE_FILES = 64
LOGINS, PREPARES = 2000, 2000  # a second: that one instance accepts, and that one CPU makes
UNNOTICED_START = 0.5  # seconds
LONGEST_START = 25  # sysbench gives its threads 30 s


class SysbenchProcess(NamedTuple):
    """`suffix` ends the name of its commands. A `rate` of 0 is as fast as the server answers."""

    suffix: str
    port: int
    threads: int
    rate: int = 0


def assignments(threads: int, instances: int, weights: Sequence[float]) -> list[list[int]]:
    """The threads of each loader on each instance. Loaders get them by weight, and instances in equal numbers."""
    dealt, rows = 0, []
    for share in load.weighted_shares(threads, weights):
        even = load.shares(share, instances)
        rows.append([even[(instance - dealt) % instances] for instance in range(instances)])
        dealt += share
    return rows


def deal(context: SampleContext, sizing: Sizing) -> dict[str, list[SysbenchProcess]]:
    """By loader."""
    most = max(1, min(MOST_THREADS, MOST_STATEMENTS // max(1, sizing.statements)))
    rate = context.options.get("rate", 0)
    most = max(1, min(most, MOST_RATE * sizing.threads // rate)) if rate else most
    rows = assignments(sizing.threads, len(sizing.instances), _capacities(context, sizing))
    dealt: dict[str, list[SysbenchProcess]] = {loader.name: [] for loader in context.loaders}
    for own, row in zip(dealt.values(), rows):
        for instance, threads in zip(sizing.instances, row):
            parts, node = math.ceil(threads / most), instance["name"].removeprefix(layout.NAME)
            for number, share in enumerate(load.shares(threads, parts), 1):
                own.append(SysbenchProcess(f"{node}-{number}" if parts > 1 else node, instance["port"], share))
    ends = accumulate(it.threads for own in dealt.values() for it in own)
    marks = [0, *(rate * end // sizing.threads for end in ends)]
    rates = (high - low for low, high in zip(marks, marks[1:]))
    return {name: [it._replace(rate=next(rates)) for it in own] for name, own in dealt.items()}


def check(context: SampleContext, sizing: Sizing) -> None:
    rate = context.options.get("rate")
    if rate and rate > MOST_RATE * sizing.threads:
        raise DoesNotFit(f"{sizing.threads:,} threads cannot send {rate:,} transactions a second. Raise threads.")
    for loader, own in zip(context.loaders, deal(context, sizing).values()):
        for process in own:
            if rate and not process.rate:
                raise DoesNotFit(f"A rate of {rate} leaves a client or an instance without work. Raise rate.")
            load.need_ports(loader, sum(it.threads for it in own if it.port == process.port))
            load.need_open_files(loader, process.threads + SPARE_FILES)


def start_seconds(context: SampleContext, sizing: Sizing) -> int:
    """How long the threads are given to log in and prepare their statements; 0 where that is too short to matter."""
    cpus = min(len(sizing.service.cpus), sum(_capacities(context, sizing)))
    seconds = sizing.threads / len(sizing.instances) / LOGINS + sizing.threads * sizing.statements / PREPARES / cpus
    return min(LONGEST_START, math.ceil(seconds)) if seconds > UNNOTICED_START else 0


def _capacities(context: SampleContext, sizing: Sizing) -> list[float]:
    return [load.within_quota(len(load.load_cpus(context, it, sizing.service)), it) for it in context.loaders]
