"""Block devices, under names that outlast a reboot."""

from __future__ import annotations

import re

from ..system.probe import Probe
from .model import BlockDevice

BLOCK = "/sys/block"
MARKS = ("wwid", "device/wwid", "serial", "device/serial", "dm/uuid", "md/uuid")
NVME_PATH = re.compile(r"nvme(\d+)c\d+n(\d+)")


def read_drives(probe: Probe) -> dict[str, BlockDevice]:
    """Every block device, by its identity."""
    names = [name for name in probe.names(BLOCK) if not name.startswith(("loop", "ram", "zram"))]
    paths = {name: NVME_PATH.sub(r"nvme\1n\2", name) for name in names if NVME_PATH.fullmatch(name)}
    marks = {name: _mark(probe, name) for name in names if name not in paths}
    drives: dict[str, BlockDevice] = {}
    for name, mark in marks.items():
        unique = mark if list(marks.values()).count(mark) == 1 else None
        drives[unique[1] if unique else _bus_address(probe, name)] = {
            "name": name,
            "mark": unique[0] if unique else None,
            "queues": [path for path, head in paths.items() if head == name] or [name],
            "above": _above(probe, name),
        }
    return drives


def _mark(probe: Probe, name: str) -> tuple[str, str] | None:
    """The first attribute that identifies the device, and its value."""
    values = ((attribute, probe.read(f"{BLOCK}/{name}/{attribute}")) for attribute in MARKS)
    return next(((attribute, value) for attribute, value in values if value), None)


def _bus_address(probe: Probe, name: str) -> str:
    if not probe.exists(f"{BLOCK}/{name}/device"):
        return name
    return re.sub(r"/virtio\d+$", "", probe.resolve(f"{BLOCK}/{name}/device"))


def _above(probe: Probe, name: str) -> list[str]:
    folders = [f"{BLOCK}/{name}", *probe.glob(f"{BLOCK}/{name}/{name}*")]
    holders = [holder for folder in folders for holder in probe.names(f"{folder}/holders")]
    return sorted({device for holder in holders for device in (holder, *_above(probe, holder))})
