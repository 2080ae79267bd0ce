"""The record of a described server. What the description does not say is unknown."""

from __future__ import annotations

from ...module_utils.record.model import DriveRecord, RecordSection
from ...module_utils.record.reading import unknown
from ...module_utils.record.software import PER_POLICY, TUNABLES
from ...module_utils.storage.model import Device
from .description import Description
from .hardware import NIC, nic_queues

UNSAID = unknown("the description does not say")


def record_of(server: Description, drives: list[Device]) -> RecordSection:
    return {
        "hostname": UNSAID,
        "machine": {"vendor": UNSAID, "product": UNSAID, "board": UNSAID, "serial": UNSAID, "virtual": False},
        "firmware": {"vendor": UNSAID, "version": UNSAID, "date": UNSAID, "uefi": True, "settings": UNSAID},
        "cpu": {
            "model": UNSAID,
            "sockets": server.sockets,
            "microcode": UNSAID,
            "max_megahertz": UNSAID,
            "frequency_driver": UNSAID,
            "caches": UNSAID,
            "mitigations": UNSAID,
        },
        "distances": {},
        "slots": UNSAID,
        "nics": {
            NIC["name"]: {
                "driver": str(NIC["driver"]),
                "pci_id": "",
                "firmware": UNSAID,
                "up": True,
                "megabits": server.megabits,
                "mtu": 1500,
                "queues": nic_queues(server),
                "numa_node": 0,
                "pcie": UNSAID,
                "interrupt_cpus": UNSAID,
            }
        },
        "page_size": 4096,
        "tuning": dict.fromkeys([*TUNABLES, *PER_POLICY, "cpu_boost"], UNSAID),
        "security": {"modules": UNSAID, "selinux": "unknown", "apparmor": "unknown"},
        "firewall": UNSAID,
        "mounts": {},
        "condition": {
            "active_units": UNSAID,
            "counters": {
                "TCPWqueueTooBig": UNSAID,
                "ListenDrops": UNSAID,
                "softnet_packets": UNSAID,
                "softnet_overruns": UNSAID,
                "cpu_throttle_events": UNSAID,
            },
            "arrays": {},
            "check_jobs": [],
            "linear_volumes": {},
            "schedulers": [],
        },
        "drives": {drive.name: _drive(drive) for drive in drives},
        "tools": {},
        "installed": {},
    }


def _drive(device: Device) -> DriveRecord:
    return {
        "model": UNSAID,
        "serial": device.drive.identity,
        "wwid": UNSAID,
        "firmware": UNSAID,
        "transport": device.drive.transport,
        "rotational": False,
        "size": device.size,
        "logical_sector": device.drive.sector_size,
        "physical_sector": UNSAID,
        "sector_metadata": UNSAID,
        "write_cache": UNSAID,
        "queues": len(device.details["queues"]),
        "scheduler": "none",
        "numa_node": device.drive.numa_node or 0,
        "pcie": UNSAID,
        "health": {"wear_percent": UNSAID, "temperature_celsius": UNSAID, "throttle_events": UNSAID},
    }
