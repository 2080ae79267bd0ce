"""Read the kernel's counters once a second, and see what else is at work on the host."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path
from typing import Any, Final

from ..system import devices
from ..system.limits import CGROUP, cpu_quota
from ..system.probe import Probe
from . import tasks
from .model import Neighbours, TelemetryOptions, TelemetryRecord, Tick, Usage
from .ticker import Ticker

GLANCE = 0.2  # seconds
PATIENCE = 2.0  # seconds to wait for other processes to go quiet
DEVICE_KINDS: Final = ("disks", "nics")
SOURCES = {"cpus": "/proc/stat", "softirqs": "/proc/softirqs", "disks": "/proc/diskstats", "nics": "/proc/net/dev"}


def parse_tick(texts: dict[str, Any]) -> Tick:
    """Turn one reading's files into counters."""
    rows = {name: [it.split() for it in (texts[name] or "").replace(":", " ").splitlines()] for name in SOURCES}
    return {
        "time": texts["time"],
        "cgroup": texts["cgroup"],
        "cpus": {it[0][3:]: list(map(int, it[1:9])) for it in rows["cpus"] if re.fullmatch(r"cpu\d+", it[0])},
        "softirqs": {it[0]: sum(map(int, it[1:])) for it in rows["softirqs"][1:]},
        "disks": {it[2]: [int(it[at]) for at in (3, 5, 7, 9, 12)] for it in rows["disks"] if len(it) > 12},
        "nics": {it[0]: [int(it[at]) for at in (1, 2, 9, 10)] for it in rows["nics"][2:]},
    }


def cgroup_cpu_seconds(probe: Probe) -> float | None:
    """The CPU time of the cgroup that holds the whole host, which in a container is the container's."""
    nanoseconds = probe.number(f"{CGROUP}/cpuacct/cpuacct.usage")
    if nanoseconds is not None:
        return nanoseconds / 1e9
    match = re.search(r"usage_usec (\d+)", probe.read(f"{CGROUP}/cpu.stat") or "")
    return int(match[1]) / 1e6 if match else None


class Telemetry:
    def __init__(self, options: TelemetryOptions, folder: Path) -> None:
        self._options, self._probe = options, Probe()
        self._ticks: list[dict[str, Any]] = []
        self._ticker = Ticker(1.0, self._tick)
        self._quota: float | None = None
        self._neighbours: dict[int, tasks.Use] = {}
        self._arrays: dict[str, devices.BusyArray] = {}
        self._links = {} if devices.is_virtual(self._probe) else devices.nic_ceilings(self._probe)
        self._before = self._await_quiet(options["quiet"]) if options["quiet"] else None

    def _others(self) -> dict[int, tasks.Use]:
        return tasks.neighbours(self._probe, os.getpid(), self._options["unit"])

    def _await_quiet(self, limits: Usage) -> Neighbours:
        give_up = time.monotonic() + PATIENCE
        while True:
            since, before = time.monotonic(), self._others()
            time.sleep(GLANCE)
            used = tasks.used_between(before, self._others(), time.monotonic() - since)
            if (used["cpu"] <= limits["cpu"] and used["io"] <= limits["io"]) or time.monotonic() > give_up:
                return used

    def _tick(self) -> None:
        """Only read here. Parsing waits until the window has closed."""
        cgroup = cgroup_cpu_seconds(self._probe) if self._options["container"] else None
        moment = time.monotonic()
        self._ticks.append({"time": moment, "cgroup": cgroup, **{k: self._probe.read(v) for k, v in SOURCES.items()}})
        self._arrays.update(devices.busy_arrays(self._probe))

    def start(self) -> None:
        spent = time.thread_time()
        self._tick()
        self._ticker.start()
        self._neighbours, self._quota = self._others(), cpu_quota(self._probe)
        self._cost_of_start = time.thread_time() - spent

    def stop(self) -> None:
        self._ticker.stop()
        self._tick()
        seconds = self._ticks[-1]["time"] - self._ticks[0]["time"]
        self._used_by_others = tasks.used_between(self._neighbours, self._others(), seconds)

    def result(self) -> TelemetryRecord:
        ticks = [parse_tick(tick) for tick in self._ticks]
        whole = {name for name in self._probe.names("/sys/block") if devices.queues_of(self._probe, name) == [name]}
        for kind in DEVICE_KINDS:  # keep what moved, and of block devices no partition
            first, last = ticks[0][kind], ticks[-1][kind]
            kept = {name for name in last if last[name] != first.get(name) and (kind == "nics" or name in whole)}
            for tick in ticks:
                tick[kind] = {name: counts for name, counts in tick[kind].items() if name in kept}
        return {
            "arrays": self._arrays,
            "links": self._links,
            "before": self._before,
            "others": self._used_by_others,
            "cpu_seconds": self._cost_of_start + self._ticker.cpu_seconds,
            "ticks": ticks,
            "drives": devices.drives_among(self._probe, list(ticks[0]["disks"])),
            "quota": self._quota,
        }

    def close(self) -> None:
        self._ticker.stop()
