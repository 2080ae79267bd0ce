"""The files that bring a role's values back at boot."""

from __future__ import annotations

import base64
from pathlib import Path

from ..system import state
from ..system.files import make_folder, remove_if_empty, write_atomically
from .base import Machine
from .model import TuneJob

CONFIG_DIR = "/etc/benchlab"
PROGRAM_DIR = "/usr/local/lib/benchlab"
MANAGER_DIR = "/etc/systemd/system.conf.d"
UDEV_DIR = "/etc/udev/rules.d"
RELOADS = {MANAGER_DIR: ("systemctl", "daemon-reload"), UDEV_DIR: ("udevadm", "control", "--reload")}


def values_path(role: str) -> str:
    return f"{CONFIG_DIR}/{role}.json"


def program_path(role: str) -> str:
    return f"{PROGRAM_DIR}/{role}.pyz"


def unit_path(role: str) -> str:
    return f"/etc/systemd/system/benchlab-{role}.service"


def link_path(role: str) -> str:
    return f"/etc/systemd/system/multi-user.target.wants/benchlab-{role}.service"


def persist(machine: Machine, job: TuneJob) -> None:
    """Write the job's `files`, removing those without content, and install or remove the role's boot service."""
    probe, role = machine.probe, job["role"]
    program, link = probe.path(program_path(role)), probe.path(link_path(role))
    if not job["values"]:
        link.unlink(missing_ok=True)
        program.unlink(missing_ok=True)
    elif job["program"]:
        write_atomically(program, base64.b64decode(job["program"]))
    for path, content in job["files"].items():
        if content is None:
            probe.path(path).unlink(missing_ok=True)
        else:
            write_atomically(probe.path(path), content)
    if job["values"] and not link.is_symlink():
        make_folder(link.parent)
        link.symlink_to(unit_path(role))
    for folder, command in RELOADS.items():
        if any(path.startswith(folder) for path in job["files"]):
            machine.run(*command)
    removed = [str(Path(path).parent) for path, content in job["files"].items() if content is None]
    remove_if_empty(map(probe.path, (PROGRAM_DIR, CONFIG_DIR, state.STATE_DIR, *{MANAGER_DIR}.intersection(removed))))
