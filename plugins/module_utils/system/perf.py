"""Which program is perf. Ubuntu's is a script that starts the running kernel's build, and fails without one."""

from __future__ import annotations

import re
from typing import TypedDict

from .probe import Probe

SCRIPT = "/usr/bin/perf"
BUILDS = "/usr/lib/linux-tools"
PMUS = "/sys/bus/event_source/devices"


class PerfState(TypedDict):
    """`installable` tells that APT's lists have the package for the running kernel."""

    runs: bool
    installable: bool
    installed: bool


def kernel_package(release: str) -> str:
    return f"linux-tools-{release}"


def find_perf(probe: Probe) -> str | None:
    """Where the script would fail, the newest build for another kernel: perf's interface to the kernel is stable."""
    found = probe.which("perf")
    if found != SCRIPT or not _is_ubuntus_script(probe) or probe.exists(f"{BUILDS}/{_release(probe)}/perf"):
        return found
    builds = filter(probe.exists, probe.glob(f"{BUILDS}/*/perf"))
    return max(builds, key=lambda path: [int(number) for number in re.findall(r"\d+", path)], default=None)


def has_pmu(probe: Probe) -> bool:
    """Whether the kernel has a driver for the cores' counters. Arm's and a hybrid's list the CPUs that they serve."""
    return probe.exists(f"{PMUS}/cpu") or bool(probe.glob(f"{PMUS}/*/cpus"))


def read_perf(probe: Probe) -> PerfState:
    """For Ubuntu. Asking APT takes a second, so it is asked only while the kernel's package is absent."""
    package = kernel_package(_release(probe))
    status = probe.run(["dpkg-query", "--show", "--showformat=${db:Status-Status}", "--", package])
    installed = status.stdout == "installed"
    offers = "" if installed else probe.run(["apt-cache", "show", "--", package]).stdout
    return {
        "runs": find_perf(probe) is not None,
        "installable": f"Package: {package}" in offers.splitlines() and "\nFilename: " in offers,
        "installed": installed,
    }


def _release(probe: Probe) -> str:
    return probe.read("/proc/sys/kernel/osrelease") or ""


def _is_ubuntus_script(probe: Probe) -> bool:
    try:
        with probe.path(SCRIPT).open("rb") as stream:
            start = stream.read(4096)
    except OSError:
        return False
    return start.startswith(b"#!") and BUILDS.encode() in start
