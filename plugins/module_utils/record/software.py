"""Packages, tools, protection and the kernel's tuning as it is found, whether the collection manages it or not."""

from __future__ import annotations

import json
import re

from ..system.observe import parse_os_release
from ..system.perf import find_perf
from ..system.probe import Probe
from ..system.topology import CPU
from .model import Security, Stated, Text, Unknown
from .reading import PATIENCE, Unreadable, is_unknown, output, text, unknown, value

# Named as the kernel role names its settings. Defaults that the kernel sizes from the hardware are left out.
TUNABLES = {
    "thp": "/sys/kernel/mm/transparent_hugepage/enabled",
    "thp_defrag": "/sys/kernel/mm/transparent_hugepage/defrag",
    **{
        f"sysctl.{name}": f"/proc/sys/{name.replace('.', '/')}"
        for name in (
            *("vm.swappiness", "vm.dirty_ratio", "vm.dirty_background_ratio", "vm.zone_reclaim_mode"),
            *("net.core.somaxconn", "net.core.default_qdisc", "net.ipv4.tcp_congestion_control"),
        )
    },
}
PER_POLICY = {"cpu_governor": "scaling_governor", "cpu_energy_preference": "energy_performance_preference"}
# Only arguments that bear on speed: the others name this host's drives and consoles, and may hold secrets.
BOOT_ARGUMENT = re.compile(
    r"(mitigations|(no)?spec\w+|(no|k)?pti|l1tf|mds|tsx\w*|retbleed|mmio_stale_data|gather_data_sampling|srbds"
    r"|isolcpus|nohz\w*|rcu_nocb\w*|irqaffinity|preempt|threadirqs|skew_tick|nosmt|maxcpus|nr_cpus|idle"
    r"|(intel|amd)_[\w.]+|iommu[\w.]*|(processor|cpuidle|cpufreq|nvme|nvme_core|scsi_mod|libata|zswap)\.\w+"
    r"|numa\w*|mem|(default_)?hugepage\w+|transparent_hugepage|init_on_\w+|slub_debug|pci|pcie_\w+|elevator"
    r"|clocksource|tsc|nmi_watchdog|nowatchdog|selinux|enforcing|apparmor|audit|fips|psi|cgroup_\w+)(=.*)?"
)


def read_installed(probe: Probe) -> dict[str, str] | Unknown:
    """The version of every installed package."""
    if parse_os_release(probe.read("/etc/os-release") or "")["family"] == "redhat":
        query = ["rpm", "--query", "--all", "--queryformat", r"installed %{NAME} %{VERSION}-%{RELEASE}\n"]
    else:
        query = ["dpkg-query", "--show", "--showformat", r"${db:Status-Status} ${Package} ${Version}\n"]
    try:
        rows = sorted(line.split() for line in output(probe, query).splitlines())
    except Unreadable as reason:
        return unknown(reason)
    return {row[1]: row[2] for row in rows if len(row) == 3 and row[0] == "installed"}


def read_tool(probe: Probe, name: str, option: str) -> Text:
    """A tool's version in its own words. wrk exits 1 after printing it."""
    done = probe.run([_program(probe, name), option], PATIENCE)
    if done.rc == 127:
        return unknown(f"{name} is not installed")
    lines = (done.stdout or done.stderr).strip().splitlines() or [""]
    line = next((it for it in lines if it.startswith("Release version:")), lines[0])  # go-tpc's comes last
    is_wrk = line.startswith("wrk ")  # Debian's also states its package's revision, which is recorded apart
    version = re.search(r"\d+\.\d[\d.]*" if is_wrk else r"\d+\.\d[\w.+~-]*", line)
    if version and (done.rc == 0 or is_wrk):
        return version[0]
    return unknown(f"{name} states no version: {line}")


def _program(probe: Probe, name: str) -> str:
    found = find_perf(probe) if name == "perf" else None
    return found if found and found != probe.which(name) else name


def read_tuning(probe: Probe) -> dict[str, Stated]:
    found = {name: value(probe, path) for name, path in TUNABLES.items()}
    for name, file in PER_POLICY.items():
        words = {probe.read(path) or "" for path in probe.glob(f"{CPU}/cpufreq/policy*/{file}")} - {""}
        found[name] = ", ".join(sorted(words)) or unknown("this host does not offer it")
    found["cpu_boost"] = _boost(probe)
    if probe.exists("/run/tuned/tuned.pid"):
        profiles = (probe.read(f"/etc/tuned/{name}_profile") or "" for name in ("active", "post_loaded"))
        found["tuned_profile"] = " ".join(" ".join(profiles).split()) or "none"
    for word in (probe.read("/proc/cmdline") or "").partition(" -- ")[0].split():
        if BOOT_ARGUMENT.fullmatch(word):
            name = f"boot_arg.{word.partition('=')[0]}"
            found[name] = f"{found[name]} {word}" if name in found else word
    return found


def _boost(probe: Probe) -> Text:
    for path, on in ((f"{CPU}/intel_pstate/no_turbo", "0"), (f"{CPU}/cpufreq/boost", "1")):
        if state := probe.read(path):
            return "on" if state == on else "off"
    return unknown("this host does not offer it")


def read_security(probe: Probe) -> Security:
    modules = text(probe, "/sys/kernel/security/lsm")
    return {
        "modules": modules if is_unknown(modules) else ", ".join(sorted(modules.split(","))),
        "selinux": {1: "enforcing", 0: "permissive", None: "disabled"}[probe.number("/sys/fs/selinux/enforce")],
        "apparmor": "enabled" if probe.read("/sys/module/apparmor/parameters/enabled") == "Y" else "disabled",
    }


def read_firewall(probe: Probe, active: list[str]) -> Text:
    if "firewalld.service" in active:
        return "firewalld"
    if re.search(r"^ENABLED=yes", probe.read("/etc/ufw/ufw.conf") or "", re.MULTILINE):
        return "ufw"
    if "filter" in (probe.read("/proc/net/ip_tables_names") or "").split():
        return "iptables"
    try:
        entries = json.loads(output(probe, ["nft", "--json", "list", "ruleset"], "nftables"))["nftables"]
    except (Unreadable, ValueError) as reason:
        return unknown(reason)
    filters = any("rule" in entry or entry.get("chain", {}).get("policy") == "drop" for entry in entries)
    return "nftables" if filters else "none"
