"""What a host did during the window, from the sampler's counters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ...module_utils.instruments.model import TelemetryRecord, Tick
from ...module_utils.instruments.ticks import BUSY, busiest_cpus

DeviceKind = Literal["disks", "nics"]
MODES = {"user": (0, 1), "system": (2,), "iowait": (4,), "irq": (5,), "softirq": (6,), "steal": (7,)}
DISK = {"reads": (1, "1/s"), "read": (512, "B/s"), "writes": (1, "1/s"), "write": (512, "B/s"), "busy": (1e-3, "1")}
NIC = {"received": (1, "B/s"), "packets_received": (1, "1/s"), "sent": (1, "B/s"), "packets_sent": (1, "1/s")}
FRAMING = 24  # bytes of a packet on the wire that no counter has: preamble, checksum and gap
SHORTEST_STEP = 0.5  # seconds
DISKS_FOLLOWED = 4


@dataclass(frozen=True)
class Span:
    """The time between two readings."""

    first: Tick
    last: Tick

    @property
    def seconds(self) -> float:
        return float(self.last["time"] - self.first["time"])

    def share(self, cpus: Iterable[int], columns: tuple[int, ...] = BUSY) -> float | None:
        """The share of these CPUs' time that went to the modes in `columns`."""
        spent = [self._grown("cpus", str(cpu)) for cpu in cpus]
        total = sum(map(sum, spent))
        return sum(times[column] for times in spent if times for column in columns) / total if total else None

    def measured_share(self, cpus: Iterable[int], columns: tuple[int, ...] = BUSY) -> float | None:
        """The same for the measured `cpus`, of which a tick in the middle of the window has only the sum."""
        if "measured" not in self.first:
            return self.share(cpus, columns)
        spent = [max(0, new - old) for old, new in zip(self.first["measured"], self.last["measured"])]
        return sum(spent[column] for column in columns) / sum(spent) if any(spent) else None

    def rates(self, kind: DeviceKind, name: str) -> dict[str, float]:
        """The figures of DISK for one of the `disks`, or those of NIC for one of the `nics`."""
        scales = DISK if kind == "disks" else NIC
        return {it: count * scales[it][0] / self.seconds for it, count in zip(scales, self._grown(kind, name))}

    def cgroup_cores(self) -> float | None:
        if self.first["cgroup"] is None or self.last["cgroup"] is None:
            return None
        return float(self.last["cgroup"] - self.first["cgroup"]) / self.seconds

    def _grown(self, kind: Literal["disks", "nics", "cpus"], name: str) -> list[int]:
        """A counter that went back (iowait may, and a wrapped one does) has not grown."""
        return [max(0, new - old) for old, new in zip(self.first[kind].get(name, ()), self.last[kind].get(name, ()))]


@dataclass(frozen=True)
class Activity:
    """One host's sampler `record`, seen from the `cpus` that do its work.

    A container's /proc counts the whole machine, so there its use of CPU comes from its cgroup.
    """

    record: TelemetryRecord
    cpus: tuple[int, ...]
    container: bool

    @property
    def whole(self) -> Span:
        return Span(self.record["ticks"][0], self.record["ticks"][-1])

    @property
    def capacity(self) -> float:
        """How many CPUs' worth of time the work may use."""
        return float(min(len(self.cpus), self.record["quota"] or len(self.cpus)))

    def busy_cpus(self, span: Span | None = None) -> float | None:
        if self.container:
            return (span or self.whole).cgroup_cores()
        share = span.measured_share(self.cpus) if span else self.whole.share(self.cpus)
        return None if share is None else share * len(self.cpus)

    def busiest_cpu(self) -> tuple[float, int] | None:
        """Among all of the host's, since interrupts may be served anywhere."""
        shares = [(self.whole.share([int(cpu)]) or 0.0, int(cpu)) for cpu in self.whole.last["cpus"]]
        return None if self.container else max(shares, default=None)

    def busiest_drive(self) -> tuple[float, str] | None:
        shares = [(self.whole.rates("disks", name).get("busy", 0.0), name) for name in self.record["drives"]]
        return None if self.container else max(shares, default=None)

    def busiest_link(self) -> tuple[float, str] | None:
        rates = {name: self.whole.rates("nics", name) for name in self.record["links"]}
        shares = [
            ((it[way] + FRAMING * it[f"packets_{way}"]) / self.record["links"][nic], nic)
            for nic, it in rates.items()
            for way in ("sent", "received")
            if it
        ]
        return max(shares, default=None)

    def series(self) -> dict[str, Any]:
        """{name: {unit, values}} with a value a second. Names that start with `machine_` count other containers too."""
        ticks = self.record["ticks"]
        series: dict[str, Any] = defaultdict(lambda: {"values": []})
        for span in map(Span, ticks, ticks[1:]):
            if span.seconds < SHORTEST_STEP and span.last is ticks[-1]:
                continue
            for name, unit, value in self._figures(span):
                series[name]["unit"] = unit
                shown = None if value is None else round(value, 3 if unit == "1" else None)
                series[name]["values"] += [shown] * max(1, round(span.seconds))
        return {name: it for name, it in series.items() if name == "cpu_busy" or any(it["values"])}

    def _figures(self, span: Span) -> Iterable[tuple[str, str, float | None]]:
        scope = "machine_" if self.container else ""
        busy = self.busy_cpus(span)
        yield "cpu_busy", "1", None if busy is None else min(1.0, busy / self.capacity)
        for mode, columns in MODES.items():
            yield f"{scope}cpu_{mode}", "1", span.measured_share(self.cpus, columns)
        for cpu in self._followed_cpus:
            yield f"{scope}core.{cpu}.busy", "1", span.share([int(cpu)])
        for name, count in span.last["softirqs"].items():
            yield f"{scope}softirq.{name.lower()}", "1/s", (count - span.first["softirqs"][name]) % 2**32 / span.seconds
        for disk in self._followed_disks:
            yield from _named(f"{scope}disk.{disk}", DISK, span.rates("disks", disk))
        if len(self._followed_disks) < len(self.whole.last["disks"]):
            drives = [span.rates("disks", drive) for drive in self.record["drives"]]
            totals = {it: sum(rates.get(it, 0) for rates in drives) for it in DISK if it != "busy"}
            yield from _named(f"{scope}drives", DISK, totals)
        for nic in self.whole.last["nics"]:
            yield from _named(f"net.{nic}", NIC, span.rates("nics", nic))

    @cached_property
    def _followed_cpus(self) -> list[str]:
        return busiest_cpus(self.whole.first, self.whole.last)

    @cached_property
    def _followed_disks(self) -> list[str]:
        busy = {name: self.whole.rates("disks", name).get("busy", 0.0) for name in self.whole.last["disks"]}
        return sorted(busy, key=lambda name: -busy[name])[:DISKS_FOLLOWED]


def _named(
    prefix: str, figures: Mapping[str, tuple[float, str]], rates: Mapping[str, float]
) -> Iterable[tuple[str, str, float | None]]:
    return ((f"{prefix}.{name}", unit, rates.get(name)) for name, (_scale, unit) in figures.items())
