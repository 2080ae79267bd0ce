"""What lies beneath a path or a block device, and what its drives and links can carry."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import TypedDict

from .probe import Probe

SECTOR = 512
SYNCING = ("resync", "recover", "check", "repair", "reshape")
VIRTUAL_MAKERS = ("qemu", "kvm", "vmware", "xen", "virtualbox", "virtual machine", "google compute")


class DiskBytes(TypedDict):
    read: int
    write: int


class BusyArray(TypedDict):
    action: str
    drives: list[str]


def stack(probe: Probe, name: str) -> list[str]:
    """A block device and every device beneath it, down to whole drives."""
    folder = f"/sys/class/block/{name}"
    if probe.exists(f"{folder}/partition"):
        below = [PurePosixPath(probe.resolve(folder)).parent.name]
    else:
        below = probe.names(f"{folder}/slaves")
    return list(dict.fromkeys([name, *(device for each in below for device in stack(probe, each))]))


def drives_among(probe: Probe, devices: list[str]) -> list[str]:
    return sorted(name for name in devices if stack(probe, name) == [name])


def queues_of(probe: Probe, drive: str) -> list[str]:
    """The devices that carry a drive's I/O: itself, or the hidden paths of an NVMe multipath head."""
    head = re.fullmatch(r"(nvme\d+)(n\d+)", drive)
    paths = [it for it in probe.names("/sys/block") if head and re.fullmatch(rf"{head[1]}c\d+{head[2]}", it)]
    return paths or [drive]


def bytes_moved(probe: Probe, drive: str) -> DiskBytes | None:
    """Bytes read and written since boot; None where the kernel keeps no count."""
    moved: DiskBytes = {"read": 0, "write": 0}
    for queue in queues_of(probe, drive):
        fields = (probe.read(f"/sys/block/{queue}/stat") or "").split()
        if not fields or probe.read(f"/sys/block/{queue}/queue/iostats") == "0":
            return None
        moved = {"read": moved["read"] + int(fields[2]) * SECTOR, "write": moved["write"] + int(fields[6]) * SECTOR}
    return moved


def busy_arrays(probe: Probe) -> dict[str, BusyArray]:
    """The md arrays that are syncing or being checked."""
    arrays = (name for name in probe.names("/sys/block") if name.startswith("md"))
    actions = {name: probe.read(f"/sys/block/{name}/md/sync_action") for name in arrays}
    return {
        name: {"action": action, "drives": drives_among(probe, stack(probe, name))}
        for name, action in actions.items()
        if action and action in SYNCING
    }


def is_virtual(probe: Probe) -> bool:
    """A virtual machine's links have a stated speed, but no wire."""
    maker = " ".join(probe.read(f"/sys/class/dmi/id/{name}") or "" for name in ("sys_vendor", "product_name"))
    flagged = re.search(r"^flags\b.* hypervisor\b", probe.read("/proc/cpuinfo") or "", re.MULTILINE)
    return bool(flagged) or any(word in maker.lower() for word in VIRTUAL_MAKERS)


def pcie_ceiling(probe: Probe, drive: str) -> float | None:
    """Bytes a second that the links of an NVMe drive carry in one direction; None if one is not known."""
    total = 0.0
    for queue in queues_of(probe, drive):
        folder = f"/sys/block/{queue}/device/device"
        speed = re.match(r"[\d.]+", probe.read(f"{folder}/current_link_speed") or "")
        width = probe.number(f"{folder}/current_link_width")
        if not speed or not width:
            return None
        transfers = float(speed[0])
        total += transfers * 1e9 / 8 * width * (8 / 10 if transfers < 8 else 128 / 130)
    return total


def nic_ceilings(probe: Probe) -> dict[str, float]:
    """Bytes a second of each physical interface that has a link."""
    physical = (name for name in probe.names("/sys/class/net") if probe.exists(f"/sys/class/net/{name}/device"))
    speeds = {name: probe.number(f"/sys/class/net/{name}/speed") or 0 for name in physical}
    return {name: megabits * 1e6 / 8 for name, megabits in speeds.items() if megabits > 0}
