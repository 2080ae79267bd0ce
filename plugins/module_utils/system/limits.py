"""What a host allows its processes."""

from __future__ import annotations

import ctypes
import errno
import re
import resource

from .model import HostLimits
from .probe import Probe

CGROUP = "/sys/fs/cgroup"
IO_URING_SETUP = 425  # the system call's number on every supported architecture


def read_limits(probe: Probe) -> HostLimits:
    ports = [int(it) for it in (probe.read("/proc/sys/net/ipv4/ip_local_port_range") or "").split()]
    return {
        "cpu_quota": cpu_quota(probe),
        "open_files": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
        "local_ports": ports[1] - ports[0] + 1 if ports else None,
        "io_uring": allows_io_uring(),
    }


def cpu_quota(probe: Probe) -> float | None:
    """How many CPUs' worth of time the container may use."""
    old = " ".join(probe.read(f"{CGROUP}/cpu/cpu.cfs_{name}_us") or "" for name in ("quota", "period"))
    match = re.fullmatch(r"(\d+) (\d+)", probe.read(f"{CGROUP}/cpu.max") or old)
    return int(match[1]) / int(match[2]) if match else None


def allows_io_uring() -> bool:
    """Asks for a ring without parameters, which makes none. A sysctl or a seccomp filter refuses before that."""
    ctypes.CDLL(None, use_errno=True).syscall(IO_URING_SETUP, 0, None)
    return ctypes.get_errno() not in (errno.ENOSYS, errno.EPERM, errno.EACCES)
