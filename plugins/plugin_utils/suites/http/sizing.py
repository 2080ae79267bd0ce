"""Divide the rate and the connections among vegeta's processes, and refuse what a client or nginx cannot hold."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from ...contract import load, peak
from ...contract.suite import SampleContext
from ...core.errors import DoesNotFit
from ...core.host import Host
from ..wrk.sizing import SPARE, server_room, usable_cpus

CPUS_EACH = 2  # one vegeta passes every request through one channel, so a large client runs many
EASY_RATE = 2500  # for one process; it leaves room to catch up after a stall
USUAL_ANSWER = 0.05  # seconds for which `auto` has connections, without a limit on p99
FEWEST_CONNECTIONS = 64
CONNECTION_MEMORY = 400 << 10  # twice what one takes of a client, with its garbage


class Attack(NamedTuple):
    """One process of vegeta. It opens connections as it needs them, up to so many."""

    rate: int
    connections: int


def attacks_of(context: SampleContext) -> dict[str, list[Attack]]:
    """By client. All processes get equal shares, so a client's part follows from how many it runs."""
    counts = _processes(context)
    total = sum(counts.values())
    attacks = map(
        Attack, load.shares(context.options["rate"], total), load.shares(_connections(context, counts), total)
    )
    return {name: list(islice(attacks, count)) for name, count in counts.items()}


def refuse_excess(context: SampleContext) -> None:
    attacks, room = attacks_of(context), server_room(load.service_of(context, "nginx").details)
    connections = sum(it.connections for own in attacks.values() for it in own)
    if connections > room:
        raise DoesNotFit(
            f"{connections:,} connections are more than the {room:,} that nginx's workers can hold. "
            "Raise nginx_connections_per_worker and nginx_open_files."
        )
    for loader in context.loaders:
        own = [it.connections for it in attacks[loader.name]]
        load.need_ports(loader, sum(own))
        load.need_open_files(loader, max(own, default=0) + SPARE)
        if sum(own) * CONNECTION_MEMORY > loader.memory:
            raise DoesNotFit(
                f"{loader.name} would open {sum(own):,} connections, and has memory for "
                f"{loader.memory // CONNECTION_MEMORY:,}. Lower connections, or add a host to lab_clients."
            )


def _processes(context: SampleContext) -> dict[str, int]:
    rate, declared = context.options["rate"], context.options["connections"]
    most = [math.ceil(usable_cpus(context, loader) / CPUS_EACH) for loader in context.loaders]
    count = min(sum(most), max(len(most), math.ceil(rate / EASY_RATE)), rate)
    if declared != "auto":
        count = min(count, load.concurrency(declared, load.service_of(context, "nginx")))
    return dict(zip((loader.name for loader in context.loaders), load.weighted_shares(count, most)))


def _connections(context: SampleContext, processes: Mapping[str, int]) -> int:
    """`auto` has enough that they run out only once answers take twice the limit, as far as the hosts allow."""
    service, total = load.service_of(context, "nginx"), sum(processes.values())
    if context.options["connections"] != "auto":
        return load.concurrency(context.options["connections"], service)
    limit = peak.p99_limit(context.point)
    wanted = max(FEWEST_CONNECTIONS, context.options["rate"] * (2 * limit if limit else USUAL_ANSWER))
    each = min(_room_of_a_process(it, processes[it.name]) for it in context.loaders if processes[it.name])
    # Connections fall unevenly on nginx's workers, and a full one drops them.
    return max(total, min(math.ceil(wanted), each * total, server_room(service.details) // 2))


def _room_of_a_process(loader: Host, processes: int) -> int:
    """Linux tries every second port first, and connects slowly once those are taken."""
    ports = (loader.limits["local_ports"] or 2**16) // 2
    return min(min(ports, loader.memory // CONNECTION_MEMORY) // processes, loader.limits["open_files"] - SPARE)
