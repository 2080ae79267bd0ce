"""Carry out the steps of a plan."""

from __future__ import annotations

from collections.abc import Iterator

from ..system.probe import Probe
from . import build, erase, files, mounting, tools, usage
from .model import StorageError
from .section import AttachStep, StorageStep


def perform(probe: Probe, steps: list[StorageStep]) -> Iterator[None]:
    """Yield after each step."""
    with tools.alone(probe):
        try:
            for step in steps:
                _perform(probe, step)
                yield
        finally:
            if any(step.get("mounts") for step in steps):
                tools.reload_systemd(probe)
        if any(step["do"] not in ("make_directory", "remove_directory") for step in steps):
            tools.update_initramfs(probe)


def _perform(probe: Probe, step: StorageStep) -> None:
    if step["do"] == "make_directory":
        files.make_directory_pool(probe, step)
    elif step["do"] == "remove_directory":
        files.remove_directory_pool(probe, step, usage.read_mounts(probe))
    elif step["do"] == "wipe":
        erase.wipe(probe, step)
    elif step["do"] == "remove":
        erase.remove(probe, step)
    elif step["do"] == "create":
        pool_id, drives = build.create(probe, step), [it["identity"] for it in step["drives"]]
        if mounts := step["mounts"]:
            attach = AttachStep(
                do="attach", lab=step["lab"], pool=step["pool"], id=pool_id, drives=drives, mounts=mounts
            )
            mounting.attach(probe, attach)
    elif step["do"] == "attach":
        mounting.attach(probe, step)
    elif step["do"] != "initramfs":  # which every plan on drives ends with, if it is due
        raise StorageError(f'There is no step "{step["do"]}".')
