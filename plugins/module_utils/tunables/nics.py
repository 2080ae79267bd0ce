"""Network interfaces and their interrupts, under names that outlast a reboot."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from ..system.probe import Probe
from .model import Interface

NET = "/sys/class/net"
HOUSEKEEPING = re.compile(r"config|async|misc|mbx|mailbox|mgm|ctrl|control|admin|pages|cmd|ptp|fdir|hwc", re.IGNORECASE)


def read_nics(probe: Probe) -> dict[str, Interface]:
    """By identity, which is the hardware's own MAC address and driver, or the name of a bond, bridge or VLAN."""
    nics: dict[str, Interface] = {}
    for name in probe.names(NET):
        folder = f"{NET}/{name}"
        mac = probe.read(f"{folder}/bonding_slave/perm_hwaddr") or probe.read(f"{folder}/address")
        if mac is None:
            continue  # bonding_masters is a file
        physical = probe.exists(f"{folder}/device")
        driver = PurePosixPath(probe.resolve(f"{folder}/device/driver")).name if physical else None
        lower = [entry.removeprefix("lower_") for entry in probe.names(folder) if entry.startswith("lower_")]
        identity = f"{mac} {driver}" if physical else name
        nics[name if identity in nics else identity] = {"name": name, "mac": mac, "driver": driver, "lower": lower}
    return nics


def queue_folders(probe: Probe, name: str, direction: str) -> list[str]:
    count = sum(entry.startswith(f"{direction}-") for entry in probe.names(f"{NET}/{name}/queues"))
    return [f"{NET}/{name}/queues/{direction}-{number}" for number in range(count)]


def device_irqs(probe: Probe, device: str) -> dict[int, str]:
    """The interrupts in use of the nearest bus device at or above a sysfs path, with their handlers' names."""
    path = PurePosixPath(probe.resolve(device))
    for folder in (path, *path.parents):
        numbers = [int(it) for it in probe.names(f"{folder}/msi_irqs")] or [probe.number(f"{folder}/irq") or 0]
        if numbers != [0]:
            handlers = {number: probe.read(f"/sys/kernel/irq/{number}/actions") for number in sorted(numbers)}
            return {number: handler for number, handler in handlers.items() if handler}
    return {}


def queue_irqs(probe: Probe, name: str) -> list[list[int]]:
    """The interrupts of each queue. Drivers end a handler's name with its queue: eth0-TxRx-3, mlx5_comp3@pci:…"""
    handlers = device_irqs(probe, f"{NET}/{name}/device")
    queues: dict[int, list[int]] = {}
    for irq, handler in handlers.items():
        label = handler.partition("@")[0].replace(name, "")
        number = re.search(r"\d+$", label)
        if number and not HOUSEKEEPING.search(label):
            queues.setdefault(int(number[0]), []).append(irq)
    return [queues[number] for number in sorted(queues)] or [[irq] for irq in handlers]
