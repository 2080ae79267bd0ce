"""The software that bears on this lab's measurements, out of all that is installed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils.record.model import Unknown
from ...module_utils.record.reading import is_unknown, unknown
from ..core import roledata
from ..core.host import Host
from ..core.services import declared_services

OWN_BUILDS = ("/usr/local/", "/opt/")


def software(host: Host, settings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    seen, system = host.observed["record"], host.system
    named = roledata.load("lock", "data/software.yml")
    services = [declared_services()[name] for name in host.services]
    packages = [*_tool_packages(host), *(name for service in services for name in service.packages)]
    packages += [name for kind in _storage_kinds(host) for name in named["lock_packages"].get(kind, [])]
    libraries = [*named["lock_libraries"], *(name for service in services for name in service.libraries)]
    libraries += [name for tool in host.tools.values() for name in tool.libraries]
    return {
        "distribution": f"{system['os']['id']} {system['os']['release']}".strip(),
        "kernel": system["kernel"],
        "page_size": seen["page_size"],
        "container": system["container"] or "none",
        "firewall": seen["firewall"],
        "security": seen["security"],
        "packages": _versions(seen["installed"], packages),
        "libraries": _versions(seen["installed"], libraries),
        "tools": {
            **{name: seen["tools"][name] for name in host.tools if name in seen["tools"]},
            **{name: _service_version(host, name, settings) for name in host.services},
        },
    }


def _storage_kinds(host: Host) -> list[str]:
    built = [pool for pool in host.pools.values() if pool.layout != "directory"]
    layouts = [kind for pool in built for kind in ("raid", "lvm") if pool.layout.startswith(kind)]
    return [*layouts, *(str(pool.details.get("filesystem")) for pool in built)]


def _tool_packages(host: Host) -> list[str]:
    """A tool that was built from source hides the package, so that only its own version counts."""
    packaged = [it for it in host.tools if not (host.observed["commands"].get(it) or "").startswith(OWN_BUILDS)]
    return [package for name in packaged for package in host.tools[name].packages]


def _versions(installed: dict[str, str] | Unknown, names: list[str]) -> dict[str, str] | Unknown:
    return (
        installed if is_unknown(installed) else {name: installed[name] for name in sorted(names) if name in installed}
    )


def _service_version(host: Host, name: str, settings: Sequence[Mapping[str, Any]]) -> Any:
    """What the running service says of itself: a MySQL from an archive is not the one on the PATH."""
    build = next((it["observed"] for it in settings if (it["role"], it["name"]) == (name, "build")), None)
    return host.services[name].details.get("version") or build or unknown("it is not running")
