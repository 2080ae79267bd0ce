"""Read the kernel's counters once a second, and see what else is at work on the host."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

from ..system import devices
from ..system.limits import CGROUP, cpu_quota
from ..system.probe import Probe
from . import tasks, ticks
from .model import Neighbours, TelemetryOptions, TelemetryRecord, Usage
from .ticker import Ticker

GLANCE = 0.2  # seconds
PATIENCE = 2.0  # seconds to wait for other processes to go quiet


def cgroup_cpu_seconds(probe: Probe) -> float | None:
    """The CPU time of the cgroup that holds the whole host, which in a container is the container's."""
    nanoseconds = probe.number(f"{CGROUP}/cpuacct/cpuacct.usage")
    if nanoseconds is not None:
        return nanoseconds / 1e9
    match = re.search(r"usage_usec (\d+)", probe.read(f"{CGROUP}/cpu.stat") or "")
    return int(match[1]) / 1e6 if match else None


def cgroup_modes(probe: Probe) -> tuple[int, int]:
    """That cgroup's user and system time so far, in a unit that depends on the version of cgroups."""
    text = probe.read(f"{CGROUP}/cpuacct/cpuacct.stat") or probe.read(f"{CGROUP}/cpu.stat") or ""
    times = dict(re.findall(r"^(user|system)(?:_usec)? (\d+)", text, re.MULTILINE))
    return int(times.get("user", 0)), int(times.get("system", 0))


class Telemetry:
    def __init__(self, options: TelemetryOptions, folder: Path, probe: Probe | None = None) -> None:
        self._options, self._probe = options, probe or Probe()
        self._processes = tasks.Processes(self._probe)
        self._readings: list[ticks.CounterTexts] = []
        self._ticker = Ticker(1.0, self._tick, first=self._note_neighbours)
        self._quota: float | None = None
        self._modes: list[tuple[int, int]] = []
        self._noted_at, self._cost_of_start = time.monotonic(), 0.0
        self._neighbours: dict[int, tasks.Use] = {}
        self._arrays: dict[str, devices.BusyArray] = {}
        self._links = {} if devices.is_virtual(self._probe) else devices.nic_ceilings(self._probe)
        self._before = self._await_quiet(options["quiet"]) if options["quiet"] else None

    def _others(self) -> dict[int, tasks.Use]:
        return tasks.neighbours(self._processes, os.getpid(), self._options["unit"])

    def _await_quiet(self, limits: Usage) -> Neighbours:
        give_up = time.monotonic() + PATIENCE
        while True:
            since, before = time.monotonic(), self._others()
            time.sleep(GLANCE)
            used = tasks.used_between(before, self._others(), time.monotonic() - since)
            if (used["cpu"] <= limits["cpu"] and used["io"] <= limits["io"]) or time.monotonic() > give_up:
                return used

    def _tick(self) -> None:
        self.read(time.monotonic())

    def read(self, moment: float) -> None:
        """Only read here. Parsing waits until the window has closed."""
        cgroup = cgroup_cpu_seconds(self._probe) if self._options["container"] else None
        self._readings.append(ticks.read_counters(self._probe, moment, cgroup))
        self._arrays.update(devices.busy_arrays(self._probe))

    def _note_neighbours(self) -> None:
        self._noted_at = time.monotonic()
        self._neighbours, self._quota = self._others(), cpu_quota(self._probe)

    def start(self) -> None:
        """The neighbours are read from the ticker's thread, so that no other instrument waits for it."""
        spent = time.thread_time()
        self._tick()
        self._note_modes()
        self._ticker.start()
        self._cost_of_start = time.thread_time() - spent

    def stop(self) -> None:
        self._ticker.stop()
        self._tick()
        self._note_modes()

    def _note_modes(self) -> None:
        self._modes += [cgroup_modes(self._probe)] if self._options["container"] else []

    def _system_share(self) -> float | None:
        user, system = (last - first for first, last in zip(*self._modes)) if len(self._modes) == 2 else (0, 0)
        return system / (user + system) if user + system else None

    def result(self) -> TelemetryRecord:
        seconds = time.monotonic() - self._noted_at
        others = tasks.used_between(self._neighbours, self._others(), seconds)
        kept = ticks.condensed(self._probe, self._readings, self._options.get("cpus"))
        return {
            "arrays": self._arrays,
            "links": self._links,
            "before": self._before,
            "others": others,
            "cpu_seconds": self._cost_of_start + self._ticker.cpu_seconds,
            "ticks": kept,
            "drives": devices.drives_among(self._probe, list(kept[0]["disks"])),
            "quota": self._quota,
            "cgroup_system_share": self._system_share(),
        }

    def close(self) -> None:
        self._ticker.stop()
