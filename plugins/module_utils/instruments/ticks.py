"""Readings of the kernel's counters: taken cheaply inside the window, and parsed and condensed after it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Final, NamedTuple

from ..system import devices
from ..system.probe import Probe
from .model import Tick

DEVICE_KINDS: Final = ("disks", "nics")
BUSY = (0, 1, 2, 5, 6)  # of a CPU's times: user, nice, system, irq and softirq
CPUS_FOLLOWED = 8


class CounterTexts(NamedTuple):
    time: float
    cgroup: float | None
    cpus: str
    softirqs: str
    disks: str
    nics: str


def read_counters(probe: Probe, moment: float, cgroup: float | None = None) -> CounterTexts:
    """/proc/stat sums up the softirqs, which spares reading /proc/softirqs with its column for each CPU."""
    stat, disks, nics = (probe.read(f"/proc/{name}") or "" for name in ("stat", "diskstats", "net/dev"))
    cpus, _marker, rest = stat.partition("\nintr ")
    return CounterTexts(moment, cgroup, cpus, rest.partition("\nsoftirq ")[2].partition("\n")[0], disks, nics)


def softirq_names(probe: Probe) -> list[str]:
    return re.findall(r"^ *(\w+):", probe.read("/proc/softirqs") or "", re.MULTILINE)


def parse_tick(texts: CounterTexts, softirqs: Sequence[str] = ()) -> Tick:
    def rows(text: str) -> Iterator[list[str]]:
        return (line.split() for line in text.replace(":", " ").splitlines())

    return {
        "time": texts.time,
        "cgroup": texts.cgroup,
        "cpus": {it[0][3:]: list(map(int, it[1:9])) for it in rows(texts.cpus) if it[0][3:].isdigit()},
        "softirqs": dict(zip(softirqs, map(int, texts.softirqs.split()[1:]))),
        "disks": {it[2]: [int(it[at]) for at in (3, 5, 7, 9, 12)] for it in rows(texts.disks) if len(it) > 12},
        "nics": {it[0]: [int(it[at]) for at in (1, 2, 9, 10)] for it in list(rows(texts.nics))[2:]},
    }


def busiest_cpus(first: Tick, last: Tick) -> list[str]:
    """Those that are followed from second to second, in their own order."""

    def busy(cpu: str) -> int:
        return sum(last["cpus"][cpu][column] - first["cpus"][cpu][column] for column in BUSY)

    online = [cpu for cpu in first["cpus"] if cpu in last["cpus"]]
    return sorted(sorted(online, key=busy, reverse=True)[:CPUS_FOLLOWED], key=int)


def condensed(probe: Probe, readings: Sequence[CounterTexts], measured: Iterable[int] | None) -> list[Tick]:
    """Keep the devices that moved, but no partition; and between the two ends only the busiest CPUs.

    Each tick gains the sum over the `measured` CPUs, or over all without them.
    """
    names = softirq_names(probe)
    first, last = parse_tick(readings[0], names), parse_tick(readings[-1], names)
    whole = {name for name in probe.names("/sys/block") if devices.queues_of(probe, name) == [name]}
    moved = {kind: {it for it in last[kind] if last[kind][it] != first[kind].get(it)} for kind in DEVICE_KINDS}
    summed, followed = list(map(str, first["cpus"] if measured is None else measured)), busiest_cpus(first, last)
    ticks = []
    for texts in readings:  # one at a time, since parsed they take several times the memory
        tick = parse_tick(texts, names)
        tick["measured"] = list(map(sum, zip(*(tick["cpus"][cpu] for cpu in summed if cpu in tick["cpus"]))))
        tick["disks"], tick["nics"] = _only(tick["disks"], moved["disks"] & whole), _only(tick["nics"], moved["nics"])
        if texts is not readings[0] and texts is not readings[-1]:
            tick["cpus"] = _only(tick["cpus"], followed)
        ticks.append(tick)
    return ticks


def _only(counters: dict[str, list[int]], names: Collection[str]) -> dict[str, list[int]]:
    return {name: counts for name, counts in counters.items() if name in names}
