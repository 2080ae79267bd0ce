"""What the planners of nginx and MySQL share: whether, where and on which address an instance runs."""

from __future__ import annotations

import ipaddress
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from ...module_utils.services.model import InstanceState, PortAccess, ServiceSection
from ...module_utils.services.units import UNIT_DIR
from ...module_utils.system.state import STATE_DIR
from ..core import forms
from ..core.errors import DoesNotFit
from ..core.host import Host, Pool
from ..core.placement import Placement, describe
from ..core.plan import Lab, Plan, Setting
from ..core.spelling import advice
from ..core.variables import Variables
from ..storage.spec import read_pools


def is_wanted(role: str, variables: Variables, lab: Lab, neutral: Collection[str] = ()) -> bool:
    """Unless the user says, a service is deployed when it is needed or configured. `neutral` variables do not count."""
    configured = set(variables.declared(role)) - {f"{role}_enabled", *neutral}
    return variables.get(f"{role}_enabled", forms.boolean, role in lab.needs or bool(configured))


@dataclass(frozen=True)
class Home:
    """Where a service keeps its files: on a volume of a pool, or on the system disk in a lab without pools."""

    role: str
    pool: str | None = None
    volume: str | None = None

    @classmethod
    def read(cls, variables: Variables, name: str, role: str) -> Home:
        volumes = {pool.name: [mount.volume for mount in pool.mounts] for pool in read_pools(variables)}
        usable = [pool for pool in volumes if volumes[pool]]
        pool, _slash, volume = variables.get(name, forms.text, usable[0] if usable else "").partition("/")
        if name not in variables and not usable:
            return cls(role)
        if pool not in usable:
            raise variables.error(name, f'"{pool}" is not a pool with a filesystem. {advice(pool, usable)}')
        if volume and volume not in volumes[pool]:
            raise variables.error(name, f'pool "{pool}" has no volume "{volume}". {advice(volume, volumes[pool])}')
        return cls(role, pool, volume or None)

    def on(self, host: Host) -> Pool | None:
        if self.pool is not None and self.pool not in host.pools:
            raise DoesNotFit(f'pool "{self.pool}" cannot be planned on this host.')
        return None if self.pool is None else host.pools[self.pool]

    def directory(self, host: Host) -> str:
        pool = self.on(host)
        return pool.directory(self.role, self.volume) if pool else f"{STATE_DIR}/{self.role}"

    def blockers(self, host: Host) -> list[str]:
        pool = self.on(host)
        return [f'{self.role} needs pool "{pool.name}": {pool.problem}'] if pool and pool.problem else []

    @property
    def label(self) -> str:
        return "/".join(filter(None, (self.pool, self.volume))) or "system disk"


def possible_homes(variables: Variables, role: str) -> list[str]:
    """Every directory in which this inventory could have had the role's files."""
    mounts = [mount.target for pool in read_pools(variables) for mount in pool.mounts]
    return [*(Pool("", "", mounts={"": mount}).directory(role) for mount in mounts), f"{STATE_DIR}/{role}"]


def unreachable(what: str, host: Host, seen: PortAccess) -> list[str]:
    """Why nothing on this host can serve its clients at the lab's address."""
    if not seen["systemd"]:
        return [f"{what} runs under systemd, which this host was not booted with."]
    addresses = host.observed["addresses"].values()
    if host.clients and not any(it["ip"] == host.address and it["local"] for it in addresses):
        return [
            f"{what} cannot listen on {host.address}, which is not an address of this host. "
            "Set lab_address to the one that its clients reach."
        ]
    unknown = [name for name, address in host.clients.items() if not _is_ip(address)]
    if unknown:
        return [f"{what} admits clients by address, and that of {unknown[0]} is unknown here. Set its lab_address."]
    return []


def obstacles(role: str, host: Host, seen: ServiceSection, ports: Iterable[int]) -> list[str]:
    """Why the role cannot listen on these ports of the lab's address."""
    taken = {it["port"] for it in seen["listeners"] if not it["ours"] and it["ip"] in (host.address, "0.0.0.0", "::")}
    return unreachable(role, host, seen["access"]) or [
        f"{role} needs port {port}, on which another program listens. Choose other ports with {role}_first_port."
        for port in sorted(taken & set(ports))
    ]


def _is_ip(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def endpoint(address: str, port: int) -> str:
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def unit_path(name: str) -> str:
    return f"{UNIT_DIR}/{name}.service"


def instance_differs(plan: Plan[Any], seen: InstanceState, name: str, unit: str, config_path: str, config: str) -> bool:
    """Tell whether an instance has to be set up and started, judging its files and the copy that it runs from."""
    changes = [
        plan.replace_file(config_path, seen["config"], config),
        plan.replace_file(unit_path(name), seen["unit"], unit),
    ]
    return any(changes) or seen["loaded"] != config or not seen["enabled"]


def listening(host: Host, seen: ServiceSection, ports: Iterable[int]) -> Setting:
    """The ports that the service holds on the lab's address. One that it holds elsewhere shows with its address."""
    held = {(it["ip"], it["port"]) for it in seen["listeners"] if it["ours"]}
    observed = sorted(str(port) if ip == host.address else endpoint(ip, port) for ip, port in held)
    return Setting.compared("ports", sorted(map(str, ports)), observed or None)


def rule(name: str, declared: Any, results: Iterable[Setting]) -> Setting:
    """The rule behind values that follow the hardware. It reads the same on every host, and holds when they do."""
    holds = all(result.status != "drifted" for result in results)
    return Setting.compared(name, declared, declared if holds else None)


def placement_rule(wanted: Placement | None, results: Iterable[Setting]) -> Setting:
    return rule("placement", "default" if wanted is None else describe(wanted), results)
