"""A distribution, release and architecture, and the packages that the roles may install there."""

from __future__ import annotations

import platform
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...module_utils.system.observe import parse_os_release
from ...module_utils.system.probe import Probe
from ..core import forms, roledata
from ..core.host import Distribution, Host
from ..core.variables import Variables

DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
ARCHITECTURES = {spelling: name for name, other in DEBIAN_ARCHITECTURES.items() for spelling in (name, other)}

package_name = forms.matching(r"[A-Za-z0-9][A-Za-z0-9+._-]*", "a package's name")


def distributions() -> dict[str, Any]:
    known: dict[str, Any] = roledata.load("bundle", "data/distributions.yml")
    return known


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif value:
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _names(item)


@dataclass(frozen=True)
class Platform:
    distribution: str
    release: str
    architecture: str

    @classmethod
    def declared(cls, variables: Variables) -> Platform:
        name = variables.need("bundle_distribution", forms.choice(*distributions(), what="distribution"))
        releases = distributions()[name]["releases"]
        spellings = {spelling: release for release, codename in releases.items() for spelling in (release, codename)}
        release = forms.choice(*filter(None, spellings), what=f"release of {name}")
        architecture = variables.need("bundle_architecture", forms.choice(*ARCHITECTURES, what="architecture"))
        return cls(name, spellings[variables.need("bundle_release", release)], ARCHITECTURES[architecture])

    @classmethod
    def of(cls, host: Host) -> Platform:
        return cls(str(host.system["os"]["id"]), host.system["os"]["release"], host.system["arch"])

    @classmethod
    def control_node(cls) -> tuple[Platform, str | None]:
        """The control node itself, and its release's code name."""
        found = parse_os_release(Probe().read("/etc/os-release") or "")
        return cls(found["id"] or platform.system(), found["release"], platform.machine()), found["codename"]

    def __str__(self) -> str:
        return f"{self.distribution}-{self.release}-{self.architecture}"

    @property
    def family(self) -> str:
        return str(distributions()[self.distribution]["family"])

    @property
    def system(self) -> Distribution:
        return Distribution(self.family, self.distribution, self.release)

    def pick(self, data: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        return self.system.merge(data)

    def role_packages(self) -> list[str]:
        """Every name in the roles' data/packages.yml, and under `packages` in their data/system.yml."""
        found: set[str] = set()
        for path in roledata.ROLES.glob("*/data/packages.yml"):
            found.update(_names(self.pick(roledata.load(path.parents[1].name, "data/packages.yml"))))
        for path in roledata.ROLES.glob("*/data/system.yml"):
            found.update(_names(self.pick(roledata.load(path.parents[1].name, "data/system.yml")).get("packages")))
        return sorted(found)
