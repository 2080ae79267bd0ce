"""Runs on a test server under load: prints the rate of work while perf counts ÷ the rate without, pair by pair.

Arguments: the suite, perf's options as JSON, and the seconds to go on for.
"""

from __future__ import annotations

import json
import sys
import time
from contextlib import closing
from pathlib import Path

from plugins.module_utils.instruments.perf import Perf
from plugins.module_utils.instruments.ticks import parse_tick, read_counters
from plugins.module_utils.system.probe import Probe

SETTLE, PHASE = 0.03, 0.15  # seconds


def work(suite: str) -> int:
    """The kernel's count of fio's reads, or of the packets that a service has received."""
    tick = parse_tick(read_counters(Probe(), time.monotonic()))
    return int(sum(it[0] for it in tick["disks"].values()) if suite == "fio" else tick["nics"]["eth0"][1])


def rate(suite: str) -> float:
    time.sleep(SETTLE)
    before, since = work(suite), time.monotonic()
    time.sleep(PHASE)
    return (work(suite) - before) / (time.monotonic() - since)


def phase(suite: str, options: str, counting: bool) -> float:
    """perf is started either way, so that what its start does to the load falls on both sides."""
    with closing(Perf(json.loads(options), Path.cwd())) as perf:
        perf.start()
        found = rate(suite) if counting else None
        perf.stop()
        if not perf.result()["output"]:
            raise SystemExit(f"perf counted nothing: {perf.result()['reason']}")
    return rate(suite) if found is None else found


def main(suite: str, options: str, seconds: str) -> None:
    until = time.monotonic() + float(seconds)
    while time.monotonic() < until:
        rates = [phase(suite, options, counting) for counting in (False, True, True, False)]  # so that drift cancels
        print((rates[1] + rates[2]) / (rates[0] + rates[3]))


if __name__ == "__main__":
    main(*sys.argv[1:])
