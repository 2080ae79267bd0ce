"""What became of wrk's connections: lost, dropped by the server, short of ports, or polled while they waited."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ...contract.suite import Check, SampleContext, judged, unknown

Results = Sequence[Mapping[str, Any]]

TOLERATED_ERRORS = 0.001  # of the requests; above it, socket errors disprove a sample
TOLERATED_LOSS = 0.1  # of the connections, for the same
TOLERATED_DROPS = 0.01  # of the new connections
USABLE_PORTS = 0.5  # Linux tries every second port first, so connecting slows down once those are taken
# For a TLS handshake, a request and a byte: the most reads that wrk needs, and its CPU time in reads that find nothing.
NEEDED_READS = (25, 3, 1 / 4096)
WORK_IN_READS = (300, 12, 1 / 2000)


def polling_share(context: SampleContext, results: Results, connections: int) -> float:
    """The part of one client's CPU time that went to waiting: during a handshake, wrk reads in a loop."""
    if context.options["protocol"] == "http" or any(it.get("reads") is None for it in results):
        return 0.0
    requests, received, reads = (sum(it[key] for it in results) for key in ("requests", "bytes", "reads"))
    each = context.server.services["nginx"].details["requests_per_connection"] if context.options["keepalive"] else 1
    done = (connections + requests / each, requests, received)
    empty = max(0.0, reads - sum(count * cost for count, cost in zip(done, NEEDED_READS)))
    return float(empty / (empty + sum(count * cost for count, cost in zip(done, WORK_IN_READS))))


def errors_check(errors: Mapping[str, int], requests: int, connections: int) -> Check:
    """wrk gives up a connection for good when it cannot connect, so a few such errors can end all the load."""
    broken = errors["connect"] + errors["read"] + errors["write"]
    advice = "Connections failed or broke. Look at nginx's log, its backlog and the limits on open files."
    if errors["connect"]:
        advice += " wrk does not retry a failed connect, as when its host has no local port left."
    disproved = broken > TOLERATED_ERRORS * requests or errors["connect"] > TOLERATED_LOSS * connections
    return judged("socket_errors", broken > 0, broken, 0, advice, "invalid" if disproved else "suspect")


def ports_check(context: SampleContext, results: Mapping[str, Results]) -> Check:
    """A connection that the client closed first keeps its port for a minute, unless the kernel may reuse it."""
    shares = [
        (max(it["time_wait"] for it in results[loader.name]) / ports, loader.name)
        for loader in context.loaders
        if (ports := loader.limits["local_ports"]) and _keeps_ports(results.get(loader.name, ()))
    ]
    if not shares:
        return unknown("client_ports", "No client is known to keep the ports of closed connections.", USABLE_PORTS)
    share, host = max(shares)
    advice = (
        f"Connections in TIME_WAIT held {share:.0%} of the local ports on {host}, which slows or stops new ones. "
        "Set kernel_profile: throughput or net.ipv4.tcp_tw_reuse: 1 there, or add a host to lab_clients."
    )
    return judged("client_ports", share > USABLE_PORTS, share, USABLE_PORTS, advice)


def _keeps_ports(results: Results) -> bool:
    return bool(results) and all(it.get("time_wait") is not None and it["time_wait_reuse"] != 1 for it in results)


def listen_queue_check(context: SampleContext, drops: int | None, requests: int, connections: int) -> Check:
    """Connections that stay open all arrive at once, and one drop for each only delays their start."""
    most = connections if context.options["keepalive"] else int(TOLERATED_DROPS * requests)
    if drops is None:
        return unknown("listen_queue", "The server's kernel does not count overflows of its listen queues.", most)
    advice = (
        f"nginx's listen queue was full {drops:,} times, and each costs a connection a second or more that no latency "
        "shows. Raise nginx_backlog and net.core.somaxconn, set nginx_reuseport, or use fewer connections."
    )
    return judged("listen_queue", drops > most, drops, most, advice)
