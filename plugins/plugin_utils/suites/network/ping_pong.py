"""Time round trips to an echo server, one at a time: ADDRESS PORT BYTES SECONDS.

It runs on a client's python3, which may be 3.6.
"""

import json
import platform
import socket
import struct
import sys
from collections import Counter
from time import perf_counter

BINS_A_SECOND = 1e7
UNTIMED = 0.02  # seconds in which the server forks, and both sides' caches fill
SECONDS_TO_ANSWER = 10
RETRANSMITS = struct.Struct("100xI")  # tcpi_total_retrans of struct tcp_info


def exchange(
    near: socket.socket, far: socket.socket, message: bytes, seconds: float
) -> "tuple[Counter[int], list[int]]":
    """Send on `near` and receive on `far`. Give the round trips by their time, and by the second of their start."""
    send, receive, size = near.sendall, far.recv, len(message)
    bins: Counter[int] = Counter()
    series = [0] * (int(seconds) + 1)
    start = began = perf_counter()
    while began - start < seconds:
        send(message)
        answer = receive(size, socket.MSG_WAITALL)
        ended = perf_counter()
        if len(answer) < size:
            sys.exit("The server stopped answering.")
        bins[int((ended - began) * BINS_A_SECOND)] += 1
        series[int(began - start)] += 1
        began = perf_counter()
    return bins, series[: int(seconds)]


def own_time() -> float:
    """What sending and receiving a byte takes without a network or a wait: the median, through a local socket pair."""
    near, far = socket.socketpair()
    with near, far:
        times = sorted(exchange(near, far, b"x", UNTIMED)[0].elements())
    return (times[len(times) // 2] + 0.5) / BINS_A_SECOND


def histogram(bins: "Counter[int]") -> "list[tuple[float, int]]":
    """Seconds, to three digits, with their counts."""
    rounded: Counter[float] = Counter()
    for place, count in bins.items():
        rounded[float(f"{(place + 0.5) / BINS_A_SECOND:.3g}")] += count
    return sorted(rounded.items())


def main(address: str, port: int, size: int, seconds: int) -> None:
    with socket.create_connection((address, port), SECONDS_TO_ANSWER) as connection:
        connection.settimeout(None)  # Python's own timeout would add a poll to each call
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", SECONDS_TO_ANSWER, 0))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        exchange(connection, connection, bytes(size), UNTIMED)
        began = perf_counter()
        bins, series = exchange(connection, connection, bytes(size), seconds)
        elapsed = perf_counter() - began
        (retransmits,) = RETRANSMITS.unpack(
            connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, RETRANSMITS.size)
        )
    result = {"seconds": elapsed, "histogram": histogram(bins), "series": series, "retransmits": retransmits}
    print("RESULT", json.dumps({**result, "own_time": own_time(), "python": platform.python_version()}))


if __name__ == "__main__":
    try:
        main(sys.argv[1], *map(int, sys.argv[2:]))
    except BlockingIOError:
        sys.exit(f"The server did not answer within {SECONDS_TO_ANSWER} s.")
    except OSError as error:
        sys.exit(f"The connection to the server failed: {error}")
