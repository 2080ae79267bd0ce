"""Where a host shows its clock, its temperature and its power: in cpufreq, hwmon and powercap, or on its BMC."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..system.probe import Probe
from .model import PowerScope, SensorKind

CPU = "/sys/devices/system/cpu"
IPMI = "ipmitool"
IPMI_COMMAND = (IPMI, "dcmi", "power", "reading")
IPMI_LAG = 2.0  # seconds; a BMC takes its own reading about once a second
LONGEST_AVERAGE = 10.0  # seconds; some meters average over five minutes, and IPMI is then the better source
SCOPES_OF_METERS: dict[str, PowerScope] = {  # NVIDIA's Grace has meters for the parts of each socket
    "CPU Power Socket": "cpu",
    "SysIO Power Socket": "cpu",
    "Grace Power Socket": "cpu_and_memory",
}


class Sensor(NamedTuple):
    """`subject` is a CPU's number or what a power covers. A `slow` one is answered by firmware or by another chip.

    Its readings count from `lag` seconds after the load began. An energy counter returns to 0 at `wraps_at`.
    """

    kind: SensorKind
    subject: str
    source: str
    path: str
    slow: bool = False
    lag: float = 0.0
    wraps_at: int | None = None


def clock_sensor(probe: Probe, cpu: int, x86: bool) -> Sensor | None:
    """Only x86 measures `scaling_cur_freq`. Elsewhere it is what the governor has asked for."""
    names = ("cpuinfo_avg_freq", "scaling_cur_freq" if x86 else "cpuinfo_cur_freq")
    for name in names:
        if probe.exists(path := f"{CPU}/cpu{cpu}/cpufreq/{name}"):
            return Sensor("clock", str(cpu), name, path, slow=name == "cpuinfo_cur_freq")
    return None


def throttle_counts(probe: Probe, cpus: list[int]) -> list[str]:
    """Only Intel's processors have them."""
    if not probe.exists(f"{CPU}/cpu{cpus[0]}/thermal_throttle"):
        return []
    return [f"{CPU}/cpu{cpu}/thermal_throttle/{part}_throttle_count" for cpu in cpus for part in ("core", "package")]


def temperature_sensors(probe: Probe) -> list[Sensor]:
    """One for each package, or else ACPI's zones."""
    chips = _chips(probe)
    paths = {
        "coretemp": _labelled(probe, chips.get("coretemp", []), "temp", "Package id|Physical id"),
        "k10temp": [f"{folder}/temp1_input" for folder in chips.get("k10temp", [])],
        **{name: _inputs(probe, chips.get(name, []), "temp") for name in ("apm_xgene", "acpitz")},
    }
    name = next((name for name in paths if paths[name]), "")
    slow = name in ("apm_xgene", "acpitz")
    return [Sensor("temperature", "cpu", name, path, slow) for path in paths.get(name, [])]


def power_sensors(probe: Probe) -> list[Sensor]:
    """For each scope, all the sensors of the first source that has any. Together they cover it once."""
    found = [*_rapl(probe), *_hwmon(probe), *_meters(probe)]
    sources = {sensor.subject: sensor.source for sensor in reversed(found)}
    return [sensor for sensor in found if sources[sensor.subject] == sensor.source]


def _rapl(probe: Probe) -> Iterator[Sensor]:
    """AMD's are there too. `core` and `uncore` are parts of a package, and `intel-rapl-mmio` shows it once more."""
    for zone in probe.glob("/sys/class/powercap/intel-rapl:*"):
        name = probe.read(f"{zone}/name") or ""
        if name == "dram" or name.startswith("package"):
            scope, limit = "memory" if name == "dram" else "cpu", probe.number(f"{zone}/max_energy_range_uj")
            yield Sensor("energy", scope, "RAPL", f"{zone}/energy_uj", wraps_at=limit)


def _hwmon(probe: Probe) -> Iterator[Sensor]:
    chips = _chips(probe)
    for path in _labelled(probe, chips.get("amd_energy", []), "energy", "Esocket"):
        yield Sensor("energy", "cpu", "amd_energy", path)
    for name in ("amd_hsmp_hwmon", "apm_xgene"):  # Ampere's has the cores and the rest of the chip apart
        for path in _inputs(probe, chips.get(name, []), "power"):
            yield Sensor("power", "cpu", name, path, slow=True)


def _meters(probe: Probe) -> Iterator[Sensor]:
    """A meter stands for the whole server only if it is the one that names no socket."""
    whole = []
    for folder in _chips(probe).get("power_meter", []):
        for path in probe.glob(f"{folder}/power1_average") or probe.glob(f"{folder}/device/power1_average"):
            about = probe.read(path.replace("_average", "_oem_info")) or ""
            lag = (probe.number(f"{path}_interval") or 1000) / 1000 + 1
            meter = Sensor("power", "server", "ACPI meter", path, slow=True, lag=lag)
            if "socket" not in about.lower():
                whole.append(meter)
            elif scope := SCOPES_OF_METERS.get(about.rstrip(" 0123456789")):
                yield meter._replace(subject=scope)
    if not (len(whole) == 1 and whole[0].lag <= LONGEST_AVERAGE + 1) and probe.glob("/dev/ipmi*") and probe.which(IPMI):
        yield Sensor("power", "server", "IPMI", IPMI, slow=True, lag=IPMI_LAG)
    elif len(whole) == 1:
        yield whole[0]


def ipmi_microwatts(output: str) -> int | None:
    found = re.search(r"Instantaneous power reading: *(\d+) Watts", output)
    return int(found[1]) * 10**6 if found and re.search(r"state is: *activated", output) else None


def _chips(probe: Probe) -> dict[str, list[str]]:
    """The folders of each hwmon driver. Older drivers keep their files with the device."""
    chips: dict[str, list[str]] = {}
    for folder in probe.glob("/sys/class/hwmon/hwmon*"):
        chips.setdefault(probe.read(f"{folder}/name") or probe.read(f"{folder}/device/name") or "", []).append(folder)
    return chips


def _inputs(probe: Probe, folders: list[str], kind: str) -> list[str]:
    return [path for folder in folders for path in probe.glob(f"{folder}/{kind}*_input")]


def _labelled(probe: Probe, folders: list[str], kind: str, label: str) -> list[str]:
    inputs = _inputs(probe, folders, kind)
    return [path for path in inputs if re.match(label, probe.read(path.replace("_input", "_label")) or "")]
