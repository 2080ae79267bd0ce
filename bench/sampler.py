"""What the sampler costs, and how much it stores, on a server of 512 CPUs, 24 drives and 10,000 threads.

The threads are real, in a process of this script's. The counters, sensors and kernel threads are synthetic files in
the kernel's format, so the time that a kernel of that size takes to print them is not in the figures.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from plugins.module_utils.instruments.model import TelemetryOptions
from plugins.module_utils.instruments.sensors import Sensors
from plugins.module_utils.instruments.telemetry import Telemetry
from plugins.module_utils.instruments.threads import Threads
from plugins.plugin_utils.checks.activity import Activity
from tests.fixtures import sensors as sensor_trees
from tests.fixtures.files import synthetic_tree
from tests.fixtures.wide_proc import WideProc

CPUS, DRIVES, THREADS = 512, 24, 10_000
KERNEL_THREADS = 10 * CPUS
LENGTHS = (60, 600)  # seconds
GOAL = 0.01  # of a core
OPTIONS: TelemetryOptions = {"container": False, "unit": None, "quiet": None, "cpus": list(range(CPUS))}
SLEEPERS = """
import _thread, sys, time
_thread.stack_size(2**16)
for _ in range(int(sys.argv[1]) - 1):
    _thread.start_new_thread(time.sleep, (86400,))
print("ready", flush=True)
sys.stdin.read()
"""


@contextmanager
def real_threads(root: Path) -> Iterator[None]:
    """They show in the synthetic /proc as the load, and end when their input closes."""
    argv = [sys.executable, "-c", SLEEPERS, str(THREADS)]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        if not (process.stdout and process.stdout.readline()):
            raise SystemExit(f"{THREADS:,} threads could not be started. Raise ulimit -u, or the cgroup's pids.max.")
        for name in (str(process.pid), "loadavg"):
            (root / "proc" / name).symlink_to(f"/proc/{name}")
        yield


def inside_the_window(host: WideProc, root: Path, seconds: float) -> None:
    telemetry, threads = Telemetry(OPTIONS, root, host.probe), Threads({"unit": None}, root, host.probe)
    synthetic_tree(root, sensor_trees.intel(CPUS))
    sensors = Sensors({"cpus": list(range(CPUS)), "power": True}, root, host.probe)
    with closing(telemetry), closing(threads), closing(sensors):
        for instrument in (telemetry, threads, sensors):
            instrument.start()
        time.sleep(seconds)
        for instrument in (telemetry, threads, sensors):
            instrument.stop()
    share, states = (telemetry.result()["cpu_seconds"] + sensors.result()["cpu_seconds"]) / seconds, threads.result()
    asleep = sum(row["threads"] for row in states["rows"] if row["state"] == "S")
    print(
        f"in a window of {seconds:g} s, telemetry, sensors and the scan for neighbours use {share:.2%} of a core; "
        f"goal: under {GOAL:.0%}: {'met' if share < GOAL else 'MISSED'}"
    )
    print(
        f"  benchmark_thread_states adds {states['cpu_seconds'] / seconds:.2%} of a core and "
        f"{len(json.dumps(states['rows'])):,} bytes, and finds {asleep:,.0f} threads asleep",
        flush=True,
    )


def stored(host: WideProc, root: Path, seconds: int) -> None:
    """The readings of a whole sample, taken one after the other without the wait."""
    telemetry = Telemetry(OPTIONS, root, host.probe)
    for second in range(seconds + 1):
        host.pass_a_second()
        telemetry.read(second)
    began = time.process_time()
    record = telemetry.result()
    series = Activity(record, tuple(range(CPUS)), container=False).series()
    spent = time.process_time() - began
    line, raw = (len(json.dumps(it)) / 1e3 for it in (series, record))
    print(
        f"a sample of {seconds} s: telemetry is {line:,.0f} kB of its line in samples.jsonl and {raw:,.0f} kB of its "
        f"record.json; {memory(host, root, seconds) / 1e6:.1f} MB held in the window, {spent:.2f} s of CPU after it",
        flush=True,
    )


def memory(host: WideProc, root: Path, seconds: int) -> int:
    """Apart from the rest, which tracing would slow."""
    tracemalloc.start()
    telemetry = Telemetry(OPTIONS, root, host.probe)
    for second in range(seconds + 1):
        telemetry.read(second)
    _now, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="of the window in which CPU time is measured")
    seconds = parser.parse_args().seconds
    print(f"{CPUS} CPUs, {DRIVES} drives and {KERNEL_THREADS:,} kernel threads (synthetic); {THREADS:,} real threads")
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        host = WideProc(root, CPUS, DRIVES, KERNEL_THREADS)
        with real_threads(root):
            inside_the_window(host, root, seconds)
            for length in LENGTHS:
                stored(host, root, length)


if __name__ == "__main__":
    main()
