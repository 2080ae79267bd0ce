"""The interface by which this host reaches another, with the ports beneath it and their counters."""

from __future__ import annotations

import json
from typing import TypedDict

from ..system import devices
from ..system.errors import SampleError
from ..system.probe import Probe

NET = "/sys/class/net"
COUNTERS = (
    *("rx_bytes", "tx_bytes", "rx_packets", "tx_packets"),
    *("rx_errors", "tx_errors", "rx_dropped", "tx_dropped", "rx_missed_errors"),
)


class LinkPort(TypedDict):
    """`speed` is in bytes a second, and None for a virtual NIC. A bond's port is not `active` while it stands by."""

    speed: float | None
    active: bool
    counters: dict[str, int]


class RoutedLink(TypedDict):
    """An interface with no hardware beneath it, such as a container's, is its own only port."""

    name: str
    mtu: int
    ports: dict[str, LinkPort]


def link_to(probe: Probe, peer: str, source: str) -> RoutedLink:
    listing = probe.run_or_raise(["ip", "-json", "route", "get", peer, "from", source], SampleError, 30)
    return read_link(probe, json.loads(listing)[0]["dev"])


def read_link(probe: Probe, name: str) -> RoutedLink:
    speeds = {} if devices.is_virtual(probe) else devices.nic_ceilings(probe)

    def port(nic: str) -> LinkPort:
        counters = {it: probe.number(f"{NET}/{nic}/statistics/{it}") or 0 for it in COUNTERS}
        counters["carrier_changes"] = probe.number(f"{NET}/{nic}/carrier_changes") or 0
        standing_by = probe.read(f"{NET}/{nic}/bonding_slave/state") == "backup"
        active = not standing_by and probe.number(f"{NET}/{nic}/carrier") == 1
        return {"speed": speeds.get(nic), "active": active, "counters": counters}

    ports = {nic: port(nic) for nic in _hardware(probe, name) or [name]}
    return {"name": name, "mtu": probe.number(f"{NET}/{name}/mtu") or 0, "ports": ports}


def _hardware(probe: Probe, name: str) -> list[str]:
    if probe.exists(f"{NET}/{name}/device"):
        return [name]
    lower = [it.removeprefix("lower_") for it in probe.names(f"{NET}/{name}") if it.startswith("lower_")]
    return [port for it in lower for port in _hardware(probe, it)]
