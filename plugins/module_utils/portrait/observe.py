"""Take a host's portrait with the roles' own readers. Nothing is changed."""

from __future__ import annotations

import os
from collections.abc import Collection

from ..kernel import observe as kernel
from ..mysql import layout
from ..mysql import observe as mysql
from ..mysql.model import MysqlSection
from ..network import observe as network
from ..nginx import observe as nginx
from ..record import observe as record
from ..record.reading import is_unknown
from ..services.access import read_gate
from ..system.lease import read_journal
from ..system.observe import read_address, read_system
from ..system.probe import Probe, environment
from ..system.state import STATE_DIR
from ..tools import observe as tools
from ..tunables.base import Machine
from . import storage, tunables
from .masking import masked
from .model import FORMAT, PortraitFile, PortraitRequest
from .redaction import without_secrets

PACKAGED_MYSQL = {"/usr/sbin/mysqld": "/usr/bin/mysql"}


def take_portrait(probe: Probe, request: PortraitRequest, mask: bool, names: Collection[str] = ()) -> PortraitFile:
    """With `mask`, the host's names, addresses and serials are replaced, and so are `names`."""
    seen = without_secrets(_read(probe, request), request["comments"])
    return masked(seen, names) if mask else seen


def _read(probe: Probe, request: PortraitRequest) -> PortraitFile:
    machine, drives = Machine(probe), storage.read_storage(probe, request)
    pools = [*([] if "error" in drives else drives["directories"]), *request["directories"]]
    homes = [STATE_DIR, *sorted({f"{path.rstrip('/')}/benchlab" for path in pools})]
    kernel_section = kernel.read(probe, {"tunables": ["queue.scheduler"], "open_files": True, "boot": True})
    nginx_section = nginx.read(probe, {"wanted": True, "homes": [f"{home}/nginx" for home in homes]})
    if not nginx_section:
        raise AssertionError("a service that is wanted has a section")
    described = record.read(probe, {"tools": request["versions"]})
    return {
        "format": FORMAT,
        "masked": False,
        "call_seconds": None,
        "system": read_system(probe),
        "variant": read_journal(probe.path(STATE_DIR)),
        "commands": _commands(probe),
        "packages": {} if is_unknown(described["installed"]) else described["installed"],
        "files": {path: probe.content(path) for path in request["files"]},
        "addresses": {name: read_address(name) for name in request["addresses"]},
        "tunables": tunables.read_named(machine, request["sysfs"]),
        "sysctls": tunables.read_sysctls(machine),
        "ethtool": tunables.read_ethtool(machine),
        "kernel": {**kernel_section, "values": {}},
        "network": {**network.read(probe, {"tunables": ["irq_affinity"]}), "values": {}},
        "storage": drives,
        "links": storage.read_links(probe),
        "nginx": nginx_section,
        "mysql": _mysql(probe, [f"{home}/mysql" for home in homes], request["mysql_variables"]),
        "tools": tools.read(probe, {"names": sorted({*request["tools"], *probe.names(tools.PREFIXES)})}),
        "ports": read_gate(probe, "benchmark"),
        "record": {**described, "installed": {}},
    }


def _commands(probe: Probe) -> dict[str, list[str]]:
    """A folder that is a link to an earlier one, as /bin is to /usr/bin, adds nothing."""
    folders: dict[str, str] = {}
    for folder in environment()["PATH"].split(os.pathsep):
        if folder.startswith("/"):
            folders.setdefault(probe.resolve(folder), folder)

    def programs(folder: str) -> list[str]:
        paths = (probe.path(f"{folder}/{name}") for name in probe.names(folder))
        return [path.name for path in paths if os.access(path, os.X_OK) and not path.is_dir()]

    return {folder: names for folder in folders.values() if (names := programs(folder))}


def _mysql(probe: Probe, homes: list[str], variables: list[str]) -> MysqlSection:
    """Every build that the role could choose, and also the variables that an instance's own file sets."""
    builds = [f"{layout.BUILDS}/{name}/bin" for name in probe.names(layout.BUILDS)]
    programs = {**{f"{build}/mysqld": f"{build}/mysql" for build in builds}, **PACKAGED_MYSQL}
    files = [probe.read(path) or "" for path in probe.glob(f"{layout.ETC}/{layout.NAME}*.cnf")]
    options = {line.partition("=")[0].strip().removeprefix("loose_") for text in files for line in text.splitlines()}
    names = sorted({*variables, *filter(str.isidentifier, options)})
    if os.geteuid() != 0:  # it could neither log in, which would be waited for, nor look into a data directory
        homes, programs = [], {}
    section = mysql.read(
        probe, {"wanted": True, "homes": homes, "leftovers": [], "programs": programs, "variables": names}
    )
    if not section:
        raise AssertionError("a service that is wanted has a section")
    return section
