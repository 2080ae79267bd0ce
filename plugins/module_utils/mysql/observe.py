"""Read the `mysql` section of an observation."""

from __future__ import annotations

import json
import shutil
import time
from typing import Any, cast

from ..services.access import read_access
from ..services.live import read_instance, read_listeners
from ..services.units import UNIT_DIR
from ..system.errors import ServiceError
from ..system.probe import Probe
from . import accounts, build, datadir, layout
from .client import Client
from .model import MysqlInstanceState, MysqlRequest, MysqlSection

STARTING_SECONDS = 180
VARIABLES = """
SELECT JSON_OBJECTAGG(variable_name, JSON_ARRAY(variable_value, variable_source))
FROM performance_schema.global_variables JOIN performance_schema.variables_info USING (variable_name)"""


def read(probe: Probe, request: MysqlRequest) -> MysqlSection | None:
    """None if MySQL is neither wanted nor there."""
    homes = [home for home in request["homes"] if probe.exists(home)]
    if not (request["wanted"] or homes or any(map(probe.exists, (layout.ETC, layout.BUILDS, *request["leftovers"])))):
        return None
    builds = {server: build.identify(probe, server, client) for server, client in request["programs"].items()}
    usable = [request["programs"][server] for server, it in builds.items() if it and not it["error"]]
    found = [*probe.glob(f"{UNIT_DIR}/{layout.NAME}*.service"), *probe.glob(f"{layout.ETC}/{layout.NAME}*.cnf")]
    names = sorted({path.rpartition("/")[2].rpartition(".")[0] for path in found})
    instances = {name: _read_instance(probe, name, usable[:1], request["variables"]) for name in names}
    folders = [path for home in homes for path in probe.glob(f"{home}/*") if probe.path(path).is_dir()]
    return {
        "builds": builds,
        "unpacked": [name for name in probe.names(layout.BUILDS) if probe.path(f"{layout.BUILDS}/{name}").is_dir()],
        "files": [path for path in (layout.START_SCRIPT, layout.PASSWORD_FILE) if probe.exists(path)],
        "system_free": shutil.disk_usage(probe.path("/var/lib")).free,
        "instances": instances,
        "directories": {path: datadir.read(probe, path) for path in folders if not path.endswith("/tmp")},
        "listeners": read_listeners(probe, [it["process"]["pid"] for it in instances.values() if it["process"]]),
        "access": read_access(probe, "mysql", "/usr/sbin/mysqld"),
    }


def _read_instance(probe: Probe, name: str, clients: list[str], wanted: list[str]) -> MysqlInstanceState:
    answers = _ask(probe, Client(clients[0], name)) if clients else None
    instance = read_instance(probe, name, layout.config_path(name))
    if not (answers and instance["process"]):
        return cast(MysqlInstanceState, instance)
    variables, users = answers
    return {
        **instance,
        "variables": {key: variables[key][0] for key in wanted if key in variables},
        "set_by_hand": [key for key in wanted if key in variables and variables[key][1] in ("DYNAMIC", "PERSISTED")],
        "accounts": accounts.summarise(users, accounts.password_hash(probe)),
        "numa_policy": _numa_policy(probe, instance["process"]["pid"]),
    }


def _ask(probe: Probe, client: Client) -> list[Any] | None:
    """The server's variables and accounts. One that is still starting, as after a boot, is waited for."""
    deadline = time.monotonic() + STARTING_SECONDS
    while probe.exists(f"/run/{client.instance}"):
        started = probe.exists(f"/run/{client.instance}/pid")
        try:
            return [json.loads(row[0]) for row in client.rows(f"{VARIABLES};{accounts.QUERY}", STARTING_SECONDS)]
        except ServiceError:
            if started or time.monotonic() > deadline:
                break
            time.sleep(0.5)
    return None


def _numa_policy(probe: Probe, pid: int) -> str | None:
    """Only the first mapping is read: the whole file walks every page of the buffer pool."""
    try:
        with probe.path(f"/proc/{pid}/numa_maps").open("rb", buffering=0) as maps:
            return maps.read(64).split()[1].decode()
    except FileNotFoundError:
        return "default"  # a kernel without NUMA
    except (OSError, IndexError):
        return None
