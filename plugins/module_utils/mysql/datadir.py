"""Data and redo directories. One is initialised or removed only if its mark says that this lab made it."""

from __future__ import annotations

import pwd
import re
import shutil
from contextlib import suppress
from pathlib import Path

from ..services import units
from ..system import room, state
from ..system.errors import HostError, ServiceError
from ..system.files import make_folder, move_into_place, remove_if_empty, write_atomically
from ..system.probe import Probe
from ..system.tether import interruptible
from .layout import ROOMY, SCHEMA_PREFIX, SCRIPT_PREFIX, USER
from .model import DataDirectory, InstanceJob

MARK = "benchlab.json"
SYSTEM_DIRECTORIES = ("mysql", "performance_schema", "sys")
COPIES = "#benchlab"  # MySQL takes no directory that starts so for a schema
DATASET = re.compile(rf"{SCHEMA_PREFIX}(\d+x\d+({ROOMY})?|tpcc_\d+)|{SCRIPT_PREFIX}[0-9a-f]{{12}}")
STAGING = ".initialising"
INITIAL_BYTES = 256 << 20  # system tables, undo logs and the default redo log


def read(probe: Probe, path: str) -> DataDirectory:
    mark = state.load(probe.path(f"{path}/{MARK}")) or {}
    entries = probe.names(path)
    schemas = [name for name in entries if probe.path(f"{path}/{name}").is_dir() and not name.startswith("#")]
    genuine = mark.get("uuid") == _server_uuid(probe, path) and not probe.path(path).is_symlink()
    return {
        "empty": not entries,
        "lab": mark.get("lab") if genuine else None,
        "foreign_schemas": [it for it in schemas if it not in SYSTEM_DIRECTORIES and not DATASET.fullmatch(it)],
        "datasets": datasets(probe, path),
    }


def datasets(probe: Probe, path: str) -> dict[str, int]:
    """The bytes that each of the benchmark's schemas takes, with its saved copy."""
    sizes = dict.fromkeys(filter(DATASET.fullmatch, probe.names(path)), 0)
    for name in sizes:
        for file in (*probe.glob(f"{path}/{name}/*"), *probe.glob(f"{path}/{COPIES}/{name}/*")):
            with suppress(FileNotFoundError):
                sizes[name] += probe.path(file).stat().st_size
    return sizes


def objection(path: str, seen: DataDirectory | None, lab: str) -> str | None:
    """Why this lab must keep its hands off a directory."""
    if seen is None or seen["empty"] or seen["lab"] == lab:
        return None
    if seen["lab"]:
        return f'{path} belongs to the lab "{seen["lab"]}". Set lab_name to that, or choose another mysql_pool.'
    return f"{path} holds data that the collection did not make. Move it away, or choose another mysql_pool."


def prepare(instance: InstanceJob, mysqld: str, lab: str) -> None:
    """Give the instance its directories, initialising the data directory if, and only if, there is none."""
    data, redo = Path(instance["datadir"]), Path(instance["redo"]) if instance["redo"] else None
    fresh = _claim(data, lab)
    if redo and (_claim(redo, lab) or fresh):
        _make_marked(redo, lab)
        _make_owned(redo / "#innodb_redo")
    if fresh:
        _initialise(data, redo, instance["page_size"], mysqld, lab)
    _make_owned(Path(instance["tmpdir"]))
    for directory in filter(None, (data, redo)):
        if directory.stat().st_uid != pwd.getpwnam(USER).pw_uid:  # the pool has outlived an operating system
            units.run(["chown", "-R", f"{USER}:", str(directory)])


def remove(path: str, lab: str) -> None:
    directory = Path(path)
    if not _claim(directory, lab):
        if read(Probe(), path)["foreign_schemas"]:
            raise ServiceError(f"{path} holds a schema that the collection did not make, and was kept.")
        _empty(directory)
    remove_if_empty([directory])


def _claim(directory: Path, lab: str) -> bool:
    """Check the mark again, just before acting. Tell whether the directory is still to be made."""
    seen = read(Probe(), str(directory))
    problem = objection(str(directory), seen, lab)
    if problem:
        raise ServiceError(problem)
    return seen["empty"]


def _initialise(data: Path, redo: Path | None, page_size: int, mysqld: str, lab: str) -> None:
    """Work beside the final place and rename, so that an interrupted run never leaves half a data directory."""
    staging = data.with_name(data.name + STAGING)
    _claim(staging, lab)
    _make_marked(staging, lab)
    try:
        room.require([staging], INITIAL_BYTES, "a new MySQL data directory")  # mysqld would wait for space for ever
        move_into_place(_draft(staging, redo, page_size, mysqld, lab), data)
    except (HostError, OSError):
        remove(str(staging), lab)
        raise
    remove(str(staging), lab)


def _draft(staging: Path, redo: Path | None, page_size: int, mysqld: str, lab: str) -> Path:
    draft = staging / "#draft"
    options = [f"--datadir={draft}", f"--innodb-page-size={page_size}", "--skip-log-bin"]
    options += ["--auto-generate-certs=OFF", "--innodb-buffer-pool-size=256M", f"--init-file={staging}/lock.sql"]
    options += [f"--innodb-log-group-home-dir={redo}"] if redo else []
    units.relabel(staging.parent, *filter(None, [redo]))
    # root has no password, so it stays locked until the start script has moved it to the socket.
    write_atomically(staging / "lock.sql", "ALTER USER 'root'@'localhost' ACCOUNT LOCK;\n")
    with interruptible():
        units.run([mysqld, "--no-defaults", "--initialize-insecure", f"--user={USER}", *options], "mysqld --initialize")
    state.save(draft / MARK, {"lab": lab, "uuid": _server_uuid(Probe(), str(draft))})
    return draft


def _make_marked(directory: Path, lab: str) -> None:
    _make_owned(directory)
    _empty(directory)
    state.save(directory / MARK, {"lab": lab, "uuid": None})


def _make_owned(directory: Path) -> None:
    make_folder(directory.parent)
    directory.mkdir(mode=0o750, exist_ok=True)
    shutil.chown(directory, USER, USER)


def _empty(directory: Path) -> None:
    """The identity and the mark go last, so that an interrupted removal is still recognised as ours."""
    last = [directory / "auto.cnf", directory / MARK]
    for entry in [*(it for it in directory.iterdir() if it not in last), *last]:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink(missing_ok=True)


def _server_uuid(probe: Probe, path: str) -> str | None:
    found = re.search(r"server-uuid=(\S+)", probe.read(f"{path}/auto.cnf") or "")
    return found[1] if found else None
