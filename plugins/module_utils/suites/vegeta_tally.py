"""Run one `vegeta attack`, and reduce its results as they come to counts and to latencies from when each was due.

vegeta times a request from when it was sent. It also numbers them, and request n is due n + 1 intervals after the
start, so what a request waited before it was sent can be added. Memory does not grow with the number of requests.

This file is copied to each client and run there as a program, so it imports nothing of the collection.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heapreplace
from pathlib import Path
from typing import TypedDict

SECOND = 10**9  # times are in nanoseconds
TICK = 1_200_000  # Go sleeps in whole milliseconds, so vegeta wakes up to this much after it meant to
BITS = 8  # of a latency that a histogram keeps: the middle of a bin is within 0.4%
TIMED_OUT = "timed out"
# With its usual few megabytes of heap, Go would collect garbage dozens of times a second.
SETTINGS = {"GOGC": "400", "NO_PROXY": "*"}

Result = tuple[int, int, str, str]  # when it was sent, how long it took, its status (0 for none) and its error


class Tally(TypedDict):
    """Of the `due` requests of the window, those with an answer are in `latencies`, as pairs of a time and a count.

    `punctual` has what those would have been, had the generator never been late. `answers` and `longest` are by the
    second in which the answers came. `statuses`, `errors` and `fastest` include the warm-up and the overrun.
    """

    due: int
    latencies: list[tuple[int, int]]
    punctual: list[tuple[int, int]]
    latency_sum: int
    latency_max: int
    fastest: int | None
    answers: list[int]
    longest: list[int]
    statuses: dict[str, int]
    errors: dict[str, int]


def tally(
    rows: Iterable[Sequence[str]], rate: int, workers: int, warmup: int, seconds: int, stop: Callable[[], object]
) -> Tally:
    """`rows` are those of `vegeta encode -to=csv`. `stop` is called once every request of the window has ended."""
    interval, first, due_count = SECOND // rate, warmup * rate, seconds * rate
    latencies: Counter[int] = Counter()
    punctual: Counter[int] = Counter()
    statuses: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    answers, longest = [0] * seconds, [0] * seconds
    free = [0] * workers  # a heap of when each worker would be free, had the generator never been late
    start = fastest = sys.maxsize
    total = most = 0
    for number, (sent, took, status, error) in enumerate(_in_order(rows)):
        start = min(start, sent - (number + 1) * interval)  # no request leaves early
        due = start + (number + 1) * interval
        ready = max(due, free[0])
        slept = max(0, min(sent - ready, TICK))
        punctual_end = min(sent, ready + slept) + took
        heapreplace(free, punctual_end)
        if number == first + due_count - 1:
            stop()
        if status == "0":
            errors[_cause(error)] += 1
            continue
        statuses[status] += 1
        latency, fastest = sent + took - due - slept, min(fastest, took)
        second = (sent + took - start - interval // 2) // SECOND - warmup
        if 0 <= second < seconds:
            answers[second] += 1
            longest[second] = max(longest[second], latency)
        if first <= number < first + due_count:
            latencies[_bin(latency)] += 1
            punctual[_bin(punctual_end - due - slept)] += 1
            total, most = total + latency, max(most, latency)
    return {
        "due": due_count,
        "latencies": sorted(latencies.items()),
        "punctual": sorted(punctual.items()),
        "latency_sum": total,
        "latency_max": most,
        "fastest": fastest if statuses else None,
        "answers": answers,
        "longest": longest,
        "statuses": dict(statuses),
        "errors": dict(errors),
    }


def _in_order(rows: Iterable[Sequence[str]]) -> Iterator[Result]:
    """Results come as they end. Those that overtook a slow one follow it two at a time, so that vegeta never waits."""
    early: dict[int, Result] = {}
    number = 0
    for row in rows:
        early[int(row[8])] = int(row[0]), int(row[2]), row[1], row[5]
        for _turn in range(2):
            if number in early:
                yield early.pop(number)
                number += 1
    yield from (early[it] for it in sorted(early))


def _bin(nanoseconds: int) -> int:
    dropped = nanoseconds.bit_length() - BITS
    return nanoseconds if dropped < 1 else (nanoseconds >> (dropped - 1) | 1) << (dropped - 1)


def _cause(error: str) -> str:
    """Without the URL, which may hold a secret, and without the addresses, which differ each time."""
    return TIMED_OUT if "Client.Timeout" in error or "deadline exceeded" in error else error.rpartition(": ")[2]


def _kernel_says(path: str, pattern: str) -> int | None:
    found = re.search(pattern, Path(path).read_text(encoding="ascii")) if Path(path).exists() else None
    return int(found[1]) if found else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warmup", type=int, required=True)
    parser.add_argument("--seconds", type=int, required=True)
    parser.add_argument("attack", nargs="+", help="vegeta's command, with -rate=N and -max-workers=N")
    given = parser.parse_args()
    flags = dict(it.split("=", 1) for it in given.attack if "=" in it)
    settings = {**os.environ, **SETTINGS}
    attack = subprocess.Popen(given.attack, stdout=subprocess.PIPE, env=settings)
    encode = [given.attack[0], "-cpus=1", "encode", "-to=csv"]
    encoder = subprocess.Popen(encode, stdin=attack.stdout, stdout=subprocess.PIPE, env=settings, encoding="latin-1")
    if not (attack.stdout and encoder.stdout):
        raise AssertionError("both write to a pipe")
    attack.stdout.close()
    rate, workers = int(flags["-rate"]), int(flags["-max-workers"])
    result = tally(csv.reader(encoder.stdout), rate, workers, given.warmup, given.seconds, attack.terminate)
    ports = {
        "time_wait": _kernel_says("/proc/net/sockstat", r" tw (\d+)"),
        "time_wait_reuse": _kernel_says("/proc/sys/net/ipv4/tcp_tw_reuse", r"(\d+)"),
    }
    sys.stdout.write(f"RESULT {json.dumps({**result, **ports}, separators=(',', ':'))}\n")
    return attack.wait() or encoder.wait()


if __name__ == "__main__":
    sys.exit(main())
