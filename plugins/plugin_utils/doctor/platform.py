"""Checks of memory and processors."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from ...module_utils.record.model import MemorySlot, RecordSection
from ...module_utils.record.reading import is_unknown
from ..core.display import counted
from ..core.host import Host
from .check import CannotTell, Finding, grouped, known, some

# Firmware names slots freely. Each pattern's match, with what precedes it, names the channel.
CHANNEL = (re.compile(r"channel[ _]?(\d+|[a-z])(?![a-z])", re.I), re.compile(r"dimm[ _]?[a-z](?=\d$)", re.I))
MOST_SLOTS_IN_A_CHANNEL = 3


def memory_speed(host: Host, seen: RecordSection) -> Iterator[Finding]:
    speeds = {it["name"]: (it["running_mts"], it["rated_mts"]) for it in known(seen["slots"]) if it["size"]}
    stated = {name: (now, top) for name, (now, top) in speeds.items() if not is_unknown(now) and not is_unknown(top)}
    if not stated:
        raise CannotTell("the firmware states no memory speeds")
    if slow := {name: f"{now} of {rated} MT/s" for name, (now, rated) in stated.items() if now < rated}:
        yield Finding(
            "Memory runs below its rated speed",
            grouped(slow),
            "Set the memory frequency and the power profile to performance in the BIOS. If it stays, the processor "
            "or a second DIMM in each channel is the limit: ask the vendor.",
        )


def memory_channels(host: Host, seen: RecordSection) -> Iterator[Finding]:
    slots = known(seen["slots"])
    filled = sum(bool(slot["size"]) for slot in slots)
    if filled == len(slots) or seen["machine"]["virtual"]:
        return
    channels = _channels(slots)
    if channels is None and filled * MOST_SLOTS_IN_A_CHANNEL >= len(slots):
        raise CannotTell(f"{filled} of {len(slots)} slots are filled, and their names do not tell the channels")
    empty = [name for name, sizes in (channels or {}).items() if not any(sizes)]
    if channels is None or empty:
        which = f"No DIMM in {len(empty)} of {len(channels)} channels: {some(empty)}. " if channels else ""
        yield Finding(
            "Memory channels are empty",
            f"{which}{filled} of {len(slots)} slots are filled.",
            "Bandwidth grows with the channels in use. Have one equal DIMM put in every channel.",
        )


def _channels(slots: list[MemorySlot]) -> dict[str, list[int]] | None:
    """The size in each slot of each channel; None where the slots' names do not tell."""
    for pattern in CHANNEL:
        channels = defaultdict(list)
        for slot in slots:
            match = pattern.search(slot["name"])
            channels[slot["name"][: match.end()] if match else ""].append(slot["size"])
        if "" not in channels and max(map(len, channels.values())) <= MOST_SLOTS_IN_A_CHANNEL:
            return channels
    return None


def numa(host: Host, seen: RecordSection) -> Iterator[Finding]:
    if "numa=off" in str(seen["tuning"].get("boot_arg.numa", "")).split():
        yield Finding(
            "NUMA is switched off",
            "The kernel was booted with numa=off. That hides the topology; remote memory is as slow as before.",
            "Add numa to kernel_boot_args_absent, and reboot.",
        )
        return
    sockets, nodes = known(seen["cpu"]["sockets"]), sum(bool(node["cpus"]) for node in host.system["nodes"])
    if sockets > nodes:
        virtual = seen["machine"]["virtual"]
        yield Finding(
            "There are fewer NUMA nodes than sockets",
            f"{counted(sockets, 'socket')} but {counted(nodes, 'node')}: nothing can be kept near its memory.",
            "Give the virtual machine the topology of the processors that it runs on."
            if virtual
            else "Switch node interleaving off in the BIOS.",
        )


def governor(host: Host, seen: RecordSection) -> Iterator[Finding]:
    governors = known(seen["tuning"]["cpu_governor"])
    if governors != "performance":
        yield Finding(
            "The CPU governor saves power",
            f"The governor is {governors}, so the clock follows the load.",
            "Set kernel_cpu_governor: performance.",
        )


def cpu_quota(host: Host, seen: RecordSection) -> Iterator[Finding]:
    quota = host.limits["cpu_quota"]
    if quota is not None and quota < len(host.cpus):
        yield Finding(
            "A CPU quota holds this host back",
            f"It has {counted(len(host.cpus), 'CPU')}, but its cgroup may use the time of only {quota:g}.",
            "Lift the quota, or give the container fewer CPUs instead: a quota stalls every thread once it is spent.",
        )


def cpu_throttling(host: Host, seen: RecordSection) -> Iterator[Finding]:
    if events := known(seen["condition"]["counters"]["cpu_throttle_events"]):
        yield Finding(
            "The processor has been throttled for heat",
            f"Up to {counted(events, 'event')} on one core or package since boot.",
            "Have the fans, the airflow and the inlet temperature checked, and see whether the count still grows.",
        )
