"""Divide the streams among iperf3 processes. Before 3.16 a process has one thread, and a server takes one client."""

from __future__ import annotations

from typing import NamedTuple

from ...contract import load
from ...contract.suite import SampleContext
from ...core import placement
from ...core.errors import DoesNotFit

ECHO_PORT = 15300
IPERF_PORTS = tuple(range(ECHO_PORT + 1, ECHO_PORT + 33))  # at 25 Gbit/s a process, enough for 400 Gbit/s both ways
MOST_PARALLEL = 128  # iperf.h: MAX_STREAMS
CORES_OF_A_STREAM = 2  # on each host: one for iperf3, and one for its interrupts
DIRECTIONS = ("to_server", "from_server")


class IperfPair(NamedTuple):
    """An iperf3 on a client, and the one on the server's `port` that it talks to."""

    client: str
    direction: str
    port: int
    streams: int

    @property
    def name(self) -> str:
        return f"{self.direction}-{self.port}"


def directions(context: SampleContext) -> tuple[str, ...]:
    return DIRECTIONS if context.options["direction"] == "both" else (context.options["direction"],)


def server_cpus(context: SampleContext) -> tuple[int, ...]:
    return placement.resolve(placement.placement(context.options["cores"]), context.server)


def stream_count(context: SampleContext) -> int:
    """In each direction. `auto` leaves no client out, since one may be slower than the server's link."""
    if context.options["streams"] != "auto":
        return int(context.options["streams"])
    server = load.within_quota(placement.physical_cores(server_cpus(context), context.server), context.server)
    room = min(int(min(server, sum(_client_cores(context))) // CORES_OF_A_STREAM), len(IPERF_PORTS))
    return max(room // len(directions(context)), len(context.loaders))


def pairs(context: SampleContext) -> list[IperfPair]:
    ways, streams, cores = directions(context), stream_count(context), _client_cores(context)
    most = len(IPERF_PORTS) // len(ways)
    if min(streams, len(cores)) > most:
        raise DoesNotFit(
            f"Each of the {len(cores)} clients needs an iperf3 of its own on the server, and there are {most} for a "
            "direction. Measure one direction at a time, or name fewer clients in lab_load_clients."
        )
    if streams > most * MOST_PARALLEL:
        raise DoesNotFit(f"{most} iperf3 processes carry {most * MOST_PARALLEL:,} streams. Ask for no more.")
    counts = load.weighted_shares(min(streams, most), cores)
    clients = [loader.name for loader, count in zip(context.loaders, counts) for _process in range(count)]
    parts = [(client, way, share) for way in ways for client, share in zip(clients, load.shares(streams, len(clients)))]
    return [IperfPair(client, way, port, share) for port, (client, way, share) in zip(IPERF_PORTS, parts)]


def _client_cores(context: SampleContext) -> list[float]:
    return [load.within_quota(len(loader.cores), loader) for loader in context.loaders]
