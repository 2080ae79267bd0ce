"""The machine, its firmware, its processors and its memory."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from ..system.cpulist import parse_cpus
from ..system.devices import is_virtual
from ..system.probe import Probe
from ..system.topology import CPU, NODE
from .model import Cache, Count, Firmware, MachineRecord, MemorySlot, Processor, Text, Unknown
from .reading import Unreadable, is_unknown, labelled, output, text, unknown

DMI = "/sys/class/dmi/id"
PLACEHOLDER = re.compile(r"|not (specified|provided)|unknown|none|default string|to be filled.*|0+", re.IGNORECASE)
PRIVATE_SETTING = re.compile(r"pass|secret|chap|asset|tag$|addr|gateway|iscsi|http|dns|owner|serial.?n", re.IGNORECASE)
NOT_STATED = unknown("the firmware does not state it")
UNITS = {"k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}


def read_machine(probe: Probe) -> MachineRecord:
    return {
        "vendor": _dmi(probe, "sys_vendor"),
        "product": _dmi(probe, "product_name"),
        "board": _dmi(probe, "board_name"),
        "serial": _dmi(probe, "product_serial"),
        "virtual": is_virtual(probe),
    }


def _dmi(probe: Probe, name: str) -> Text:
    return _stated(text(probe, f"{DMI}/{name}"))


def read_firmware(probe: Probe) -> Firmware:
    settings = {
        PurePosixPath(path).parent.name: text(probe, path)
        for path in probe.glob("/sys/class/firmware-attributes/*/attributes/*/current_value")
    }
    public = {name: found for name, found in settings.items() if not PRIVATE_SETTING.search(name)}
    return {
        "vendor": _dmi(probe, "bios_vendor"),
        "version": _dmi(probe, "bios_version"),
        "date": _dmi(probe, "bios_date"),
        "uefi": probe.exists("/sys/firmware/efi"),
        "settings": public or unknown("the firmware does not show its settings to the kernel"),
    }


def read_cpu(probe: Probe) -> Processor:
    first = labelled((probe.read("/proc/cpuinfo") or "").partition("\n\n")[0])
    online = parse_cpus(probe.read(f"{CPU}/online"))
    packages = {probe.read(f"{CPU}/cpu{cpu}/topology/physical_package_id") for cpu in online} - {None}
    kilohertz = probe.number(f"{CPU}/cpu0/cpufreq/cpuinfo_max_freq")
    flaws = {name: text(probe, f"{CPU}/vulnerabilities/{name}") for name in probe.names(f"{CPU}/vulnerabilities")}
    return {
        "model": first.get("model name") or _arm_model(probe, first),
        "sockets": len(packages) or unknown("the kernel shows no topology"),
        "microcode": first.get("microcode") or text(probe, f"{CPU}/cpu0/microcode/version"),
        "max_megahertz": kilohertz // 1000 if kilohertz else unknown("no driver scales the frequency"),
        "frequency_driver": text(probe, f"{CPU}/cpu0/cpufreq/scaling_driver"),
        "caches": _caches(probe) or unknown("the firmware describes no caches"),
        "mitigations": flaws or unknown("this kernel does not list them"),
    }


def read_distances(probe: Probe) -> dict[str, Text]:
    return {f"node{it}": text(probe, f"{NODE}/node{it}/distance") for it in parse_cpus(probe.read(f"{NODE}/online"))}


def read_slots(probe: Probe) -> list[MemorySlot] | Unknown:
    try:
        slots = parse_slots(output(probe, ["dmidecode", "--type", "17"]))
    except Unreadable as reason:
        return unknown(reason)
    return slots or unknown("the firmware lists no memory slots")


def parse_slots(listing: str) -> list[MemorySlot]:
    """The memory slots in dmidecode's output. An empty one has the size 0."""
    blocks = (labelled(block) for block in listing.split("\n\n") if "\nMemory Device\n" in block)
    return [_slot(fields) for fields in blocks if fields.get("Type") != "Flash"]


def _slot(fields: dict[str, str]) -> MemorySlot:
    place = " ".join(it for it in (fields.get("Bank Locator", ""), fields.get("Locator", "")) if _stated(it) == it)
    size = _bytes(fields.get("Size"))
    if not size:
        return {"name": place, "size": 0}
    running = fields.get("Configured Memory Speed") or fields.get("Configured Clock Speed")
    return {
        "name": place,
        "size": size,
        "rated_mts": _speed(fields.get("Speed")),
        "running_mts": _speed(running),
        "type": _stated(fields.get("Type", "")),
        "maker": _stated(fields.get("Manufacturer", "")),
        "part": _stated(fields.get("Part Number", "")),
        "serial": _stated(fields.get("Serial Number", "")),
        "rank": _stated(fields.get("Rank", "")),
    }


def _speed(stated: str | None) -> Count:
    number = re.match(r"[1-9]\d*", stated or "")
    return int(number[0]) if number else NOT_STATED


def _stated(found: Text) -> Text:
    if not is_unknown(found) and PLACEHOLDER.fullmatch(found):
        return NOT_STATED
    return found


def _bytes(size: str | None) -> int:
    match = re.match(r"(\d+) ?([kmgt])", (size or "").lower())
    return int(match[1]) * UNITS[match[2]] if match else 0


def _caches(probe: Probe) -> dict[str, Cache]:
    caches: dict[str, Cache] = {}
    for folder in probe.glob(f"{CPU}/cpu0/cache/index*"):
        kind = {"Data": "d", "Instruction": "i"}.get(probe.read(f"{folder}/type") or "", "")
        caches[f"L{probe.read(f'{folder}/level')}{kind}"] = {
            "size": _bytes(probe.read(f"{folder}/size")) or NOT_STATED,
            "threads": len(parse_cpus(probe.read(f"{folder}/shared_cpu_list"))),
        }
    return caches


def _arm_model(probe: Probe, first: dict[str, str]) -> Text:
    """On Arm the kernel gives numbers, which lscpu can name."""
    try:
        named = labelled(output(probe, ["lscpu"])).get("Model name", "-")
    except Unreadable:
        named = "-"
    if named != "-":
        return named
    if "CPU part" in first:
        return f"implementer {first.get('CPU implementer')}, part {first['CPU part']}"
    return unknown("the kernel names no model")
