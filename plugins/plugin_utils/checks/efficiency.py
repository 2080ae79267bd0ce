"""How much of the processor each operation took."""

from __future__ import annotations

from ..contract.suite import Metric
from .activity import MODES, Activity

LEAST_BUSY = 0.02  # CPUs; below this, the kernel's ticks are too coarse to divide by
CPU_MODES = {"user": MODES["user"], "system": MODES["system"], "interrupt": MODES["irq"] + MODES["softirq"]}
SHARED = "the load generator runs in the same container"


def metrics(busy: float | None, working: float | None, operations: float | None) -> dict[str, Metric]:
    reason = "the use of CPU is not known" if busy is None else None
    found = {"busy_cpus": Metric(busy, "1", "lower", reason)}
    if operations is None:
        return found
    if busy is None or busy < LEAST_BUSY:
        return {**found, "operations_per_core": Metric(None, "1/s", "higher", reason or "too little CPU was used")}
    cores = min(busy, working or busy)  # two busy SMT siblings are one core
    return {**found, "operations_per_core": Metric(operations / cores, "1/s", "higher")}


def times_by_mode(server: Activity, operations: float | None, shared: bool) -> dict[str, Metric]:
    """The CPU time of an operation, by mode. A container is `shared` if its load is generated inside it."""
    busy = server.busy_cpus()
    if not operations or busy is None or busy < LEAST_BUSY:
        return {}
    shares = {} if shared else _mode_shares(server)
    reason = SHARED if shared else "the kernel does not count it for a container"
    return {
        f"{mode}_time_per_operation": Metric(shares[mode] * busy / operations, "s", "lower")
        if mode in shares
        else Metric(None, "s", "lower", reason)
        for mode in CPU_MODES
    }


def _mode_shares(server: Activity) -> dict[str, float]:
    if server.container:
        system = server.record.get("cgroup_system_share")
        return {} if system is None else {"user": 1 - system, "system": system}
    shares = {mode: server.whole.share(server.cpus, columns) or 0.0 for mode, columns in CPU_MODES.items()}
    return {mode: share / sum(shares.values()) for mode, share in shares.items()}
