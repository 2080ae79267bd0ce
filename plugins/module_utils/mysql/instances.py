"""Set up, start and remove the benchmark's MySQL instances."""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path

from ..services import units
from ..system.errors import ServiceError
from ..system.files import make_folder, remove_if_empty
from ..system.probe import Probe
from ..system.tether import interruptible
from . import accounts, datadir, layout
from .client import Client
from .model import MysqlDeployment, MysqlRemoval

# Runs at every start, before the first login, so root can be neither locked out nor left without a guard.
START_SCRIPT = "SET sql_log_bin = 0;\nALTER USER 'root'@'localhost' IDENTIFIED WITH auth_socket ACCOUNT UNLOCK;\n"


def deploy(lab: str, retire: list[str], wanted: MysqlDeployment) -> None:
    """Start anew each instance that has `restart`, after removing the units `retire`; then converge all accounts."""
    mysqld, instances = wanted["mysqld"], wanted["instances"]
    anew = [instance for instance in instances if instance["restart"]]
    make_folder(Path(layout.ETC))
    _ensure_user()
    homes = (Path(path).parent for it in anew for path in (it["datadir"], it["redo"]) if path)
    units.admit(layout.USER, layout.ETC, Path(mysqld).parent, *homes)
    for instance in anew:
        _validate(mysqld, instance["config"])
    units.stop(f"{name}.service" for name in (*retire, *(instance["name"] for instance in anew)))
    files: dict[str, str | None] = {path: None for name in retire for path in _paths(name)}
    for instance in anew:
        datadir.prepare(instance, mysqld, lab)
        files.update(zip(_paths(instance["name"]), (instance["unit"], instance["config"])))
    if files:
        units.install({layout.START_SCRIPT: START_SCRIPT, **files})
    if anew:
        units.relabel(layout.ETC, *(path for it in anew for path in (it["datadir"], it["redo"], it["tmpdir"]) if path))
        units.start(*(f"{instance['name']}.service" for instance in anew))
    for instance in instances:
        server = Client(wanted["client"], instance["name"])
        _await_login(server)
        accounts.converge(server, wanted["hosts"])


def remove(lab: str, retire: list[str], unwanted: MysqlRemoval) -> None:
    directories = unwanted["directories"]
    units.stop(f"{name}.service" for name in retire)
    for directory in directories:
        datadir.remove(directory, lab)
    for build in unwanted["builds"]:
        shutil.rmtree(Path(layout.BUILDS, Path(build).name))
    units.install(dict.fromkeys([*(path for name in retire for path in _paths(name)), *unwanted["files"]]))
    homes = sorted({Path(directory).parent for directory in directories})
    remove_if_empty([*(home / "tmp" for home in homes), *homes, layout.ETC, layout.BUILDS, Path(layout.BUILDS).parent])


def _await_login(server: Client) -> None:
    unit = f"{server.instance}.service"
    with interruptible():
        units.wait_until(server.answers, unit)
    try:
        server.rows("DO 0")
    except ServiceError as error:
        units.stop([unit])
        raise ServiceError(
            f"{error} root logs in through auth_socket.so: check that the build has it. "
            f"Its log ends:\n{units.log_end(unit)}"
        ) from error


def _paths(name: str) -> tuple[str, str]:
    return f"{units.UNIT_DIR}/{name}.service", layout.config_path(name)


def _ensure_user() -> None:
    if Probe().run(["getent", "passwd", layout.USER]).rc != 0:
        options = ["--system", "--user-group", "--home-dir=/nonexistent", "--shell=/usr/sbin/nologin"]
        units.run(["useradd", *options, "--no-create-home", layout.USER])


def _validate(mysqld: str, config: str) -> None:
    """The directories may not exist yet, and no plugin is loaded in this mode, so those options are left out."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=layout.ETC, suffix=".draft") as draft:
        draft.write(re.sub(r"(?m)^(datadir|tmpdir|innodb_log_group_home_dir) =.*$", "", config))
        draft.flush()
        tested = Probe().run([mysqld, f"--defaults-file={draft.name}", "--validate-config"], units.PATIENCE)
    if tested.rc != 0:
        reasons = re.findall(r"\[ERROR\] \S+ \S+ (.*)", tested.stderr) or [tested.stderr.strip()]
        raise ServiceError(
            f"MySQL rejects the configuration, so it was not installed: {reasons[0]} "
            "Check mysql_settings and mysql_config_file."
        )
