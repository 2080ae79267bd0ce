"""The services that a lab can run. Each is declared once, in its role's data/service.yml."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from . import roledata


@dataclass(frozen=True)
class ServiceDeclaration:
    """`name` is that of its role, of its planner's package and of its folder on a pool.

    order               where it stands among the services, when they are built.
    firewalld_priority  marks its rules, which firewalld gives no comment. It stays the same in every release.
    packages            a lock holds the versions of these and of the `libraries`, where they are installed.
    costly              the variables whose change takes a reload of data, so that their variants are not interleaved.
    """

    name: str
    order: int
    firewalld_priority: int
    packages: list[str]
    libraries: list[str]
    costly: list[str]


@cache
def declared_services() -> dict[str, ServiceDeclaration]:
    roles = (path.parents[1].name for path in roledata.ROLES.glob("*/data/service.yml"))
    found = [ServiceDeclaration(role, **roledata.load(role, "data/service.yml")) for role in roles]
    return {service.name: service for service in sorted(found, key=lambda service: service.order)}
