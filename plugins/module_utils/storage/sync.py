"""Wait for md to finish its work in the background."""

from __future__ import annotations

import time
from collections.abc import Collection

from ..system.probe import Probe
from . import sysfs
from .contents import read_contents
from .model import DeviceDetails

UNLIMITED = "20000000"  # KiB/s a drive


def wait(probe: Probe, pools: Collection[str], seconds: float) -> dict[str, DeviceDetails]:
    """Wait at most `seconds`, and give the state of each pool's array that is still busy."""
    tree = sysfs.read_tree(probe)
    arrays: dict[str, str] = {}
    for array in tree.devices.values():
        if array.kind == "md" and array.details["sync"]:
            marks = [read_contents(probe, drive).mark for drive in tree.drives_under(array)[:1]]
            arrays.update((mark.pool, array.name) for mark in marks if mark and mark.pool in pools)
    limits = [probe.path(f"/sys/block/{name}/md/sync_speed_max") for name in arrays.values()]
    deadline = time.monotonic() + seconds
    try:
        for limit in limits:
            limit.write_text(UNLIMITED)
        for name in arrays.values():
            if probe.read(f"/sys/block/{name}/md/array_state") == "read-auto":  # it would wait for a first write
                probe.path(f"/sys/block/{name}/md/array_state").write_text("active")
        while True:
            states = {pool: sysfs.read_array(probe, name) for pool, name in arrays.items()}
            syncing = {pool: state for pool, state in states.items() if state["sync"]}
            if not syncing or time.monotonic() >= deadline:
                return syncing
            time.sleep(0.5)
    finally:
        for limit in limits:
            limit.write_text("system")
