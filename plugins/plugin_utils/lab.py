"""The whole desired state of one host: every role, in the order in which they build on each other."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from ..module_utils.observation import Observation, ObservationRequest, SectionRequests
from .benchmark.desired import BenchmarkTools, services_needed, suite_folders
from .benchmark.expansion import suites_in_plan
from .core import forms
from .core.errors import DoesNotFit, LabError, each
from .core.host import Host
from .core.plan import Desired, Lab, Plan, Request
from .core.services import declared_services
from .core.steps import RoleStep, pending, refusals
from .core.variables import Variables
from .kernel.desired import Kernel
from .lock.file import locked_entry
from .network.desired import Network
from .storage.desired import Storage
from .supply.packages import Pins, Supply, declared_bundle

SERVICES: list[type[Desired]] = [import_module(f".{it}.desired", __package__).SERVICE for it in declared_services()]
# The network follows the services, because interrupts are placed relative to their CPUs.
SERVER_ROLES: tuple[type[Desired], ...] = (Storage, Kernel, *SERVICES, Network, BenchmarkTools)
CLIENT_ROLES: tuple[type[Desired], ...] = (Kernel, Network, BenchmarkTools)
ROLE_NAMES = tuple(kind.role for kind in SERVER_ROLES)

lab_name = forms.matching(
    r"[A-Za-z][A-Za-z0-9_-]{0,11}", "a lab's name: up to 12 letters, digits, _ and -, starting with a letter"
)


def locate(name: str, observed: Observation, address_names: Mapping[str, str]) -> Host:
    """The observed host with its lab address and those of its clients. Without clients, it is on loopback."""
    ips = {host: observed["addresses"][it]["ip"] or it for host, it in address_names.items()}
    return Host(name, observed, ips.pop(name, "127.0.0.1"), ips)


def check_supported(host: Host) -> None:
    if host.system["os"]["family"] is None:
        raise LabError(f"{host.system['os']['name']} is not supported. Use Debian, Ubuntu or the RHEL family.")


def declared_supply(variables: Variables, server: bool) -> Supply:
    return Supply(declared_bundle(variables), Pins.of(locked_entry(variables, server), variables))


def plan_role(role: Desired, host: Host) -> Plan[Any]:
    try:
        return role.plan(host)
    except DoesNotFit as error:
        return Plan(refusals=[f"{role.role}: {problem}" for problem in error.problems])


def provided(host: Host, plan: Plan[Any]) -> Host:
    """The host with the pools, services and tools of a role's plan."""
    pools, services = {**host.pools, **plan.pools}, {**host.services, **plan.services}
    return replace(host, pools=pools, services=services, tools={**host.tools, **plan.tools})


@dataclass(frozen=True)
class Inspection:
    """Some roles' plans for a host, and the host with all that the roles provide."""

    host: Host
    plans: dict[str, Plan[Any]]
    tasks: str = "apply"
    supply: Supply | None = None

    @property
    def settings(self) -> list[dict[str, Any]]:
        return [{"role": role, **vars(it)} for role, plan in self.plans.items() for it in plan.settings]

    @property
    def refusals(self) -> list[str]:
        return refusals(self.plans)

    @property
    def steps(self) -> list[RoleStep]:
        steps = pending(self.plans, self.tasks)
        return [self.supply.step(self.host, step) for step in steps] if self.supply else steps

    def supplied(self, supply: Supply, correct: bool) -> Inspection:
        """Take packages from `supply`. With `correct`, those installed at other versions than its own are replaced."""
        wanted = {package for plan in self.plans.values() for package in plan.packages}
        return replace(self, plans={**self.plans, "lab": supply.plan(self.host, wanted, correct)}, supply=supply)

    def to_data(self) -> dict[str, Any]:
        return {
            "host": self.host.to_data(),
            "settings": self.settings,
            "refusals": self.refusals,
            "pending": [f"{step.role}: {action}" for step in self.steps for action in step.actions],
            "updates": [f"{role}: {update}" for role, plan in self.plans.items() for update in plan.updates],
        }


@dataclass(frozen=True)
class DesiredHost:
    lab: Lab
    roles: tuple[Desired, ...]

    @classmethod
    def resolve(cls, variables: Variables, needs: Collection[str] = (), **place: Any) -> DesiredHost:
        """Read every role's variables, and report all roles' problems at once. `place` holds fields of `Lab`."""
        lab = Lab(variables.need("lab_name", lab_name), **place)
        if lab.server:
            suites = suites_in_plan(variables)
            lab = replace(lab, needs=services_needed(suites) | set(needs), suite_folders=suite_folders(suites))
            lab = replace(lab, pools=Storage.resolve(variables, lab).layouts())
        kinds = SERVER_ROLES if lab.server else CLIENT_ROLES
        return cls(lab, tuple(each(kinds, lambda kind: kind.resolve(variables, lab))))

    def request(self, addresses: Iterable[str] = (), record: bool = False) -> ObservationRequest:
        """The arguments of the one `observe` call that serves all roles."""
        requests = [*(role.request() for role in self.roles), Request(addresses=list(addresses))]
        sections = SectionRequests()
        for request in requests:
            sections.update(request.sections)
        if record:
            sections["record"] = {"tools": {name: option for it in requests for name, option in it.versions.items()}}
        return {
            "commands": sorted({name for it in requests for name in it.commands}),
            "files": sorted({name for it in requests for name in it.files}),
            "units": sorted({name for it in requests for name in it.units}),
            "packages": sorted({name for it in requests for name in it.packages}),
            "addresses": sorted({name for it in requests for name in it.addresses}),
            "sections": sections,
        }

    def plan(self, host: Host, roles: Collection[str] = ROLE_NAMES) -> Inspection:
        """Plan each role on what the earlier ones provide, and keep the plans of `roles`."""
        plans: dict[str, Plan[Any]] = {}
        for role in self.roles:
            plans[role.role] = plan_role(role, host)
            host = provided(host, plans[role.role])
        return Inspection(host, {role: plan for role, plan in plans.items() if role in roles})

    def undo(self, host: Host, roles: Collection[str]) -> Inspection:
        """Plan the removal of `roles`, from the top layer down."""
        host = self.plan(host).host
        return Inspection(host, {it.role: it.undo(host) for it in reversed(self.roles) if it.role in roles}, "undo")
