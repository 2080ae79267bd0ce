"""Read a service instance from the running system."""

from __future__ import annotations

import ipaddress
import os
import re
import struct
from contextlib import suppress

from ..system.cpulist import parse_cpus
from ..system.probe import Probe
from .model import InstanceState, Listener, Process
from .units import UNIT_DIR, WANTS_DIR

LISTEN = "0A"


def read_instance(probe: Probe, name: str, config: str) -> InstanceState:
    """The unit `name` copies its `config` to /run/NAME and runs from the copy, so `loaded` is what is in force."""
    process = read_process(probe, probe.number(f"/run/{name}/pid"))
    return {
        "unit": probe.content(f"{UNIT_DIR}/{name}.service"),
        "enabled": probe.path(f"{WANTS_DIR}/{name}.service").is_symlink(),
        "config": probe.content(config),
        "loaded": probe.content(f"/run/{name}/{config.rpartition('/')[2]}") if process else None,
        "process": process,
    }


def read_process(probe: Probe, pid: int | None) -> Process | None:
    cpus = re.search(r"^Cpus_allowed_list:\s*(\S+)", probe.read(f"/proc/{pid}/status") or "", re.MULTILINE)
    if pid is None or not cpus:
        return None
    limit = re.search(r"^Max open files\s+(\d+)", probe.read(f"/proc/{pid}/limits") or "", re.MULTILINE)
    online = parse_cpus(probe.read("/sys/devices/system/cpu/online"))
    return {
        "pid": pid,
        "cpus": [cpu for cpu in parse_cpus(cpus[1]) if cpu in online],
        "open_files": int(limit[1]) if limit else None,
    }


def read_listeners(probe: Probe, own: list[int]) -> list[Listener]:
    """Every listening TCP socket, and whether one of the processes `own` holds it."""
    rows = [
        row
        for table in ("tcp", "tcp6")
        for row in map(str.split, (probe.read(f"/proc/net/{table}") or "").splitlines()[1:])
        if row[3] == LISTEN
    ]
    held = {link for pid in own for link in _descriptors(probe, pid)}
    # A container's root may not look into another user's process. That user is then the service's alone.
    statuses = "\n".join(probe.read(f"/proc/{pid}/status") or "" for pid in own)
    users = set(re.findall(r"^Uid:\s+(\d+)", statuses, re.MULTILINE)) - {"0"}
    return [_listener(row[1], f"socket:[{row[9]}]" in held or row[7] in users) for row in rows]


def _descriptors(probe: Probe, pid: int) -> list[str]:
    links = []
    for name in probe.names(f"/proc/{pid}/fd"):
        with suppress(OSError):
            links.append(os.readlink(probe.path(f"/proc/{pid}/fd/{name}")))  # noqa: PTH115 - not a path
    return links


def _listener(text: str, ours: bool) -> Listener:
    """The kernel prints an address as 32-bit words in the machine's own byte order."""
    words, _colon, port = text.partition(":")
    packed = b"".join(struct.pack("=I", int(words[at : at + 8], 16)) for at in range(0, len(words), 8))
    return {"ip": str(ipaddress.ip_address(packed)), "port": int(port, 16), "ours": ours}
