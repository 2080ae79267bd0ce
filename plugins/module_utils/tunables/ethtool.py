"""Tunables of a NIC that ethtool reads and writes. A target is an interface's identity."""

from __future__ import annotations

import re
from typing import ClassVar

from .base import Machine, Tunable
from .model import Limits

# ethtool takes these short names, and prints the long ones.
OFFLOAD_NAMES = {
    "rx": "rx-checksumming",
    "tx": "tx-checksumming",
    "sg": "scatter-gather",
    "tso": "tcp-segmentation-offload",
    "gso": "generic-segmentation-offload",
    "gro": "generic-receive-offload",
    "lro": "large-receive-offload",
    "rxvlan": "rx-vlan-offload",
    "txvlan": "tx-vlan-offload",
    "ntuple": "ntuple-filters",
    "rxhash": "receive-hashing",
}


class NicTunable(Tunable):
    def targets(self, machine: Machine) -> list[str]:
        return [identity for identity, nic in machine.nics.items() if nic["driver"]]

    def label(self, machine: Machine, target: str) -> str:
        return machine.nics[target]["name"] if target in machine.nics else target


class Ethtool(NicTunable):
    SHOW: ClassVar[str]
    SET: ClassVar[str]

    @property
    def parameter(self) -> str:
        return self.name.partition(".")[2]

    def shown(self, machine: Machine, target: str) -> str:
        if target not in machine.nics:
            return ""
        return machine.ask("ethtool", self.SHOW, self.label(machine, target)).stdout

    def write(self, machine: Machine, target: str, value: str) -> None:
        machine.run("ethtool", self.SET, self.label(machine, target), self.parameter, *value.split())


class Bounded(Ethtool):
    """A count that ethtool lists twice: the hardware's maximum, then the current one."""

    def _counts(self, machine: Machine, target: str) -> list[int]:
        found = re.findall(rf"^{self.parameter}:\s+(\d+)", self.shown(machine, target), re.IGNORECASE | re.MULTILINE)
        return [int(count) for count in found]

    def read(self, machine: Machine, target: str) -> str | None:
        counts = self._counts(machine, target)
        return str(counts[1]) if len(counts) == 2 and counts[0] else None

    def limits(self, machine: Machine, target: str) -> Limits:
        return {"most": next(iter(self._counts(machine, target)), None)}


class Channels(Bounded):
    SHOW, SET = "--show-channels", "--set-channels"


class Ring(Bounded):
    SHOW, SET = "--show-ring", "--set-ring"


class Coalescing(Ethtool):
    SHOW, SET = "--show-coalesce", "--coalesce"

    def read(self, machine: Machine, target: str) -> str | None:
        text = re.sub(r"Adaptive RX: (\S+)\s+TX:", r"adaptive-rx: \1\nadaptive-tx:", self.shown(machine, target))
        text = text.replace("-frame-", "-frames-")  # ethtool prints rx-frame-low for rx-frames-low
        found = re.search(rf"^{self.parameter}:\s+(\d+|on|off)$", text, re.MULTILINE)
        return found[1] if found else None


class Offload(Ethtool):
    """`on` or `off`. A group that is on is followed by its members that are off, as ethtool would be told."""

    SHOW, SET = "--show-features", "--features"

    def _lines(self, machine: Machine, target: str) -> list[str]:
        """The feature's line, then those of its members."""
        name = re.escape(OFFLOAD_NAMES.get(self.parameter, self.parameter))
        found = re.search(rf"^{name}: .*(\n\t.*)*|^\t{name}: .*", self.shown(machine, target), re.MULTILINE)
        return [line.strip() for line in found[0].splitlines()] if found else []

    def read(self, machine: Machine, target: str) -> str | None:
        lines = self._lines(machine, target)
        if not lines:
            return None
        state = lines[0].split()[1]
        exceptions = [line.replace(":", "") for line in lines[1:] if state == "on" and line.endswith(": off")]
        return " ".join([state, *exceptions])

    def write(self, machine: Machine, target: str, value: str) -> None:
        """In one command, the group would win over its members."""
        state, *exceptions = value.split()
        super().write(machine, target, state)
        if exceptions:
            machine.run("ethtool", self.SET, self.label(machine, target), *exceptions)

    def same(self, wanted: str, observed: str) -> bool:
        return wanted in (observed, observed.split()[0])

    def limits(self, machine: Machine, target: str) -> Limits:
        lines = self._lines(machine, target)
        return {"fixed": bool(lines) and all("[fixed]" in line for line in lines[1:] or lines)}
