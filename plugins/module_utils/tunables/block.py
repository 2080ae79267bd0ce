"""Tunables of block queues. A target is a device's identity."""

from __future__ import annotations

import re
from typing import ClassVar

from .base import KernelFile, Machine, Rank
from .drives import BLOCK
from .model import Limits


class Queue(KernelFile):
    """A file under a drive's queue/. Under native NVMe multipath that is each hidden path's, not the head's."""

    file: ClassVar[str | None] = "udev"

    def targets(self, machine: Machine) -> list[str]:
        return list(machine.drives)

    def label(self, machine: Machine, target: str) -> str:
        return machine.drives[target]["name"] if target in machine.drives else target

    def paths(self, machine: Machine, target: str) -> list[str]:
        names = machine.drives[target]["queues"] if target in machine.drives else []
        return [f"{BLOCK}/{name}/queue/{self.path}" for name in names]


class Scheduler(Queue):
    def read(self, machine: Machine, target: str) -> str | None:
        """A stacked device has no request queue: its file, if it has one, takes any write and does nothing."""
        has_menu = any("[" in (machine.probe.read(path) or "") for path in self.paths(machine, target))
        return super().read(machine, target) if has_menu else None

    def limits(self, machine: Machine, target: str) -> Limits:
        """The menu is no limit: a scheduler that is a module loads when its name is written."""
        return {"menu": super().limits(machine, target).get("choices", [])}


class UnderScheduler(Queue):
    """A value that a change of scheduler resets."""

    def context(self, machine: Machine, target: str) -> str:
        return Scheduler("queue.scheduler", "scheduler", Rank.MODE).read(machine, target) or ""


class LargestRequest(Queue):
    def limits(self, machine: Machine, target: str) -> Limits:
        path = re.sub("max_sectors_kb$", "max_hw_sectors_kb", self.paths(machine, target)[0])
        return {"most": machine.probe.number(path)}


class ReadAhead(Queue):
    """Read-ahead counts on the device that is opened: a multipath head, an array or a volume."""

    def paths(self, machine: Machine, target: str) -> list[str]:
        return [f"{BLOCK}/{self.label(machine, target)}/queue/{self.path}"] if target in machine.drives else []
