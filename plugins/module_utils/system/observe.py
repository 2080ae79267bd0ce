"""What every role needs to know of a host."""

from __future__ import annotations

import os
import platform
import socket
import time

from . import topology
from .limits import read_limits
from .model import Address, OsRelease, SystemSection
from .probe import Probe

FAMILIES = {"debian": "debian", "ubuntu": "debian", "rhel": "redhat", "fedora": "redhat", "centos": "redhat"}
UNIT_PROPERTIES = ("LoadState", "ActiveState", "UnitFileState", "MainPID", "NeedDaemonReload")


def read_system(probe: Probe) -> SystemSection:
    container = read_container(probe)
    nodes = topology.read_nodes(probe)
    return {
        "os": parse_os_release(probe.read("/etc/os-release") or ""),
        "arch": platform.machine(),
        "kernel": platform.release(),
        "container": container,
        "identity": machine_identity(probe),
        "root": os.geteuid() == 0,
        "time": time.time(),
        "nodes": nodes,
        "cores": topology.read_cores(probe, nodes, os.sched_getaffinity(0) if container else None),
        "memory": topology.total_memory(probe.read("/proc/meminfo")),
        "memory_limit": topology.read_memory_limit(probe),
        "limits": read_limits(probe),
        "caches": topology.last_level_caches(probe),
        "device_nodes": topology.read_device_nodes(probe),
    }


def parse_os_release(text: str) -> OsRelease:
    pairs = (line.partition("=") for line in text.splitlines())
    fields = {key: value.strip("\"'") for key, _equals, value in pairs}
    names = [fields.get("ID", ""), *fields.get("ID_LIKE", "").split()]
    family = next((FAMILIES[name] for name in names if name in FAMILIES), None)
    version = fields.get("VERSION_ID", "")
    return {
        "id": fields.get("ID"),
        "family": family,
        "release": version.partition(".")[0] if family == "redhat" else version,
        "codename": fields.get("VERSION_CODENAME"),
        "name": fields.get("PRETTY_NAME"),
    }


def read_container(probe: Probe) -> str | None:
    markers = {"/.dockerenv": "docker", "/run/.containerenv": "podman"}
    return probe.read("/run/systemd/container") or next((markers[it] for it in markers if probe.exists(it)), None)


def machine_identity(probe: Probe) -> str:
    """Equal for two processes on one running system. A container shares the boot, but not the root directory."""
    root = probe.root.stat()
    return f"{probe.read('/proc/sys/kernel/random/boot_id')}:{root.st_dev}:{root.st_ino}"


def read_units(probe: Probe, names: list[str]) -> dict[str, dict[str, str]]:
    """systemd's properties of each unit; none where systemd does not answer."""
    if not names:
        return {}
    shown = probe.run(["systemctl", "show", f"--property={','.join(UNIT_PROPERTIES)}", "--", *names])
    blocks = shown.stdout.strip().split("\n\n")
    if shown.rc != 0 or len(blocks) != len(names):
        return {name: {} for name in names}
    return {name: dict(line.split("=", 1) for line in block.splitlines()) for name, block in zip(names, blocks)}


def read_packages(probe: Probe, family: str | None, names: list[str]) -> dict[str, str | None]:
    """The installed version of each package, or None."""
    if not names:
        return {}
    if family == "redhat":
        query = ["rpm", "--query", "--queryformat", r"installed %{NAME} %{VERSION}-%{RELEASE}\n"]
    else:
        query = ["dpkg-query", "--show", "--showformat", r"${db:Status-Status} ${Package} ${Version}\n"]
    rows = [line.split() for line in probe.run([*query, "--", *names]).stdout.splitlines()]
    versions = {row[1]: row[2] for row in rows if len(row) == 3 and row[0] == "installed"}
    return {name: versions.get(name) for name in names}


def read_address(name: str) -> Address:
    """What a name means on this host, and whether the address is one of its own.

    Debian maps a host's own name to 127.0.1.1, so an address that others can reach is preferred.
    """
    try:
        found = socket.getaddrinfo(name, 0, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return {"ip": None, "local": False}
    family, _kind, _protocol, _name, address = min(found, key=lambda it: (str(it[4][0]).startswith("127."), it[0]))
    try:
        with socket.socket(family) as candidate:
            candidate.bind(address)
    except OSError:
        return {"ip": str(address[0]), "local": False}
    return {"ip": str(address[0]), "local": True}
