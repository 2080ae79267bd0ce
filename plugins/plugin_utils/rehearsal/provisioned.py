"""What provisioning would change of a host, as far as later planners and the suites can tell the difference."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ...module_utils.system.model import HostLimits
from ..core.host import Host
from ..core.plan import Plan
from ..kernel.desired import Kernel
from ..lab import DesiredHost
from ..storage.desired import Storage
from ..storage.pools import differences_from, not_disposable
from ..storage.seen import StorageState

WILL_HOLD = ("applied", "drifted")


def applied(host: Host, role: str, plan: Plan[Any]) -> Host:
    """The host once a role has done its work: its pools are built, and its limits are raised."""
    if role == Storage.role:
        return replace(host, pools={name: replace(pool, problem=None) for name, pool in host.pools.items()})
    if role == Kernel.role:
        wanted = {it.name: str(it.wanted) for it in plan.settings if it.status in WILL_HOLD}
        observed = host.observed.copy()
        observed["system"] = {**host.system, "limits": _limits(host.limits, wanted)}
        return replace(host, observed=observed)
    return host


def with_commands(host: Host) -> Host:
    """The host once every command that the roles ask for is installed."""
    observed = host.observed.copy()
    observed["commands"] = {name: path or name for name, path in observed["commands"].items()}
    return replace(host, observed=observed)


def _limits(before: HostLimits, wanted: dict[str, str]) -> HostLimits:
    limits = before.copy()
    ports = wanted.get("sysctl.net.ipv4.ip_local_port_range", "").split()
    if len(ports) == 2 and all(map(str.isdigit, ports)):
        limits["local_ports"] = int(ports[1]) - int(ports[0]) + 1
    if "open_files" in wanted:
        limits["open_files"] = int(wanted["open_files"])
    if "sysctl.kernel.io_uring_disabled" in wanted:
        limits["io_uring"] = wanted["sysctl.kernel.io_uring_disabled"] != "2"  # 1 leaves it to root
    return limits


def rebuild_refusals(declared: DesiredHost, host: Host, varied: DesiredHost) -> list[str]:
    """What a variant would be refused once the declared pools exist. `host` has those, as planned."""
    before, after = _storage(declared), _storage(varied)
    if before.pools == after.pools or not before.on_drives:
        return []
    tree = StorageState.from_data(host.observed["storage"], before.folders).tree
    shapes = {spec.name: spec.shape for spec in before.on_drives}
    changes = {
        spec.name: differences_from(spec, shapes[spec.name], [tree.devices[it.name] for it in pool.drives])
        for spec in after.on_drives
        if spec.name in shapes and not spec.disposable and (pool := host.pools.get(spec.name))
    }
    return [not_disposable(name, found) for name, found in changes.items() if found]


def _storage(desired: DesiredHost) -> Storage:
    return next(role for role in desired.roles if isinstance(role, Storage))
