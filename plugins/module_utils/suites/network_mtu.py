"""Find the largest packet that reaches an echo server and comes back whole. It takes only TCP: ICMP may be dropped."""

from __future__ import annotations

import socket
import struct
from collections.abc import Callable
from typing import NamedTuple

from ..system.errors import SampleError

SECONDS_TO_CONNECT = 10
# Long enough for TCP to send a lost segment three more times, and too short for tcp_mtu_probing to shrink it.
SECONDS_FOR_AN_ECHO = 2.0
EXCHANGES = 3  # a router's "packet too big" shrinks the segments, in each direction in turn
SMALLEST_SEGMENT = 536  # every path carries it
TCP_HEADER, TIMESTAMPS = 20, 12
IP_HEADER = {socket.AF_INET: 20, socket.AF_INET6: 40}
# The option MTU_DISCOVER of each family. Its value PMTUDISC_DO forbids fragments.
MTU_DISCOVER = {socket.AF_INET: (socket.IPPROTO_IP, 10), socket.AF_INET6: (socket.IPPROTO_IPV6, 23)}
PMTUDISC_DO = 2
TCP_INFO = struct.Struct("5xB10xII")  # of struct tcp_info: options, snd_mss and rcv_mss
HAS_TIMESTAMPS = 1


class Exchange(NamedTuple):
    """Full segments of `payload` bytes, in IP packets of `packet` bytes, between the two addresses."""

    echoed: bool
    payload: int
    packet: int
    source: str
    peer: str


def prove(address: str, port: int) -> Exchange:
    full = exchange(address, port)
    return full if full.echoed else _after_loss(full, lambda segment: exchange(address, port, segment))


def exchange(address: str, port: int, segment: int = 0) -> Exchange:
    """Send one full segment at a time, which no offload splits. `segment` limits their size in both directions."""
    family, kind, _protocol, _name, target = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
    with socket.socket(family, kind) as connection:
        connection.setsockopt(*MTU_DISCOVER[family], PMTUDISC_DO)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, segment)
        connection.settimeout(SECONDS_TO_CONNECT)
        try:
            connection.connect(target)
        except OSError as error:
            raise SampleError(
                f"Port {port} of {address} cannot be reached ({error}). Run provision with this plan, which opens the "
                "server's own firewall, and look for another one on the way."
            ) from error
        connection.settimeout(SECONDS_FOR_AN_ECHO)
        echoed = all(_echoed(connection, _segments(connection)[1]) for _turn in range(EXCHANGES))
        options, sent, received = _segments(connection)
        payload = min(sent, received) if echoed else sent
        headers = IP_HEADER[family] + TCP_HEADER + (TIMESTAMPS if options & HAS_TIMESTAMPS else 0)
        return Exchange(echoed, payload, payload + headers, connection.getsockname()[0], str(target[0]))


def _segments(connection: socket.socket) -> tuple[int, ...]:
    return TCP_INFO.unpack(connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, TCP_INFO.size))


def _echoed(connection: socket.socket, size: int) -> bool:
    try:
        connection.sendall(bytes(size))
        while size:
            received = len(connection.recv(size))
            if not received:
                raise SampleError("The server closed the connection that tries the MTU.")
            size -= received
    except socket.timeout:
        return False
    return True


def _after_loss(lost: Exchange, attempt: Callable[[int], Exchange]) -> Exchange:
    """Bisect for the largest packet that passes. If the full size does after all, its loss was chance."""
    low, high = SMALLEST_SEGMENT, lost.payload + TIMESTAMPS + 1
    best = attempt(low)
    if not best.echoed:
        raise SampleError(f"{lost.peer} takes connections, but returns not even small packets. Look for a firewall.")
    while high - low > 1 and best.packet < lost.packet:
        middle = (low + high) // 2
        tried = attempt(middle)
        low, high, best = (middle, high, tried) if tried.echoed else (low, middle, best)
    if best.packet >= lost.packet:
        return best
    raise SampleError(
        f"Packets of {lost.packet} bytes to or from {lost.peer} vanish, although both hosts allow that size. The "
        f"largest that passes has {best.packet}. Raise the MTU of the switch or router between them, or set "
        f"network_mtu: {best.packet} on both."
    )
