"""Divide the connections among the clients' threads, and refuse what a client or nginx cannot hold."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ....module_utils.nginx import site
from ...contract import load
from ...contract.suite import SampleContext
from ...core.errors import DoesNotFit
from ...core.host import Host

SPARE = 64  # files and ports that a client needs besides those of its connections
WORKER_SPARE = 16  # the same for a worker of nginx


class WrkProcess(NamedTuple):
    """wrk gives each thread the same number of connections, and drops the remainder. Here there is none."""

    threads: int
    connections: int

    @property
    def open_files(self) -> int:
        return self.connections + 2 * self.threads + SPARE


def divide(connections: int, most_threads: Sequence[int]) -> list[list[WrkProcess]]:
    """Each client's processes. No thread has two connections more than another, so a larger client gets more.

    The remainder fills one client after the other. Only the client on which it runs out needs a second process.
    """
    threads = most_threads if connections >= sum(most_threads) else load.weighted_shares(connections, most_threads)
    each, remainder = divmod(connections, sum(threads))
    clients = []
    for count in threads:
        fuller = min(count, remainder)
        remainder -= fuller
        processes = (WrkProcess(fuller, fuller * (each + 1)), WrkProcess(count - fuller, (count - fuller) * each))
        clients.append(sorted((it for it in processes if it.threads), reverse=True))
    return clients


def connections_of(context: SampleContext) -> int:
    return load.concurrency(context.options["connections"], load.service_of(context, "nginx"))


def usable_cpus(context: SampleContext, loader: Host) -> int:
    return math.ceil(load.within_quota(len(load.load_cpus(context, loader, load.service_of(context, "nginx"))), loader))


def processes_of(context: SampleContext) -> dict[str, list[WrkProcess]]:
    declared = context.options["threads"]
    most = [usable_cpus(context, loader) if declared == "auto" else int(declared) for loader in context.loaders]
    return dict(zip((loader.name for loader in context.loaders), divide(connections_of(context), most)))


def server_room(nginx: Mapping[str, Any]) -> int:
    """A worker also holds a channel to each other worker, and every listening socket."""
    files = nginx["open_files"] - nginx["workers"] - site.listening_sockets(nginx["workers"], nginx["reuseport"])
    return int(nginx["workers"] * max(0, min(nginx["connections_per_worker"], files) - WORKER_SPARE))


def refuse_sharing(context: SampleContext) -> None:
    """A step of an experiment that leaves a local wrk no core would measure the two against each other."""
    if not (context.local and context.point.optional and "nginx_cpus" in context.point.variant):
        return
    service = load.service_of(context, "nginx")
    if len(context.server.cores) > 1 and set(load.load_cpus(context, context.server, service)) & set(service.cpus):
        raise DoesNotFit("nginx would take every core, and leave none for wrk. Add a host to lab_clients.")


def refuse_excess(context: SampleContext) -> None:
    connections, room = connections_of(context), server_room(load.service_of(context, "nginx").details)
    if connections > room:
        raise DoesNotFit(
            f"{connections:,} connections are more than the {room:,} that nginx's workers can hold. "
            "Raise nginx_connections_per_worker and nginx_open_files."
        )
    processes = processes_of(context)
    for loader in context.loaders:
        load.need_ports(loader, sum(it.connections for it in processes[loader.name]))
        load.need_open_files(loader, max((it.open_files for it in processes[loader.name]), default=0))
