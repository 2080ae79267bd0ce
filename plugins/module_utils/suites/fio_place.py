"""Find where fio may write, and refuse anywhere else."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath

from ..instruments import tasks
from ..storage.model import StorageError
from ..storage.raw import raw_devices
from ..system import devices
from ..system.errors import SampleError
from ..system.probe import Probe
from .fio_model import Located, Place


def beneath(probe: Probe, path: str) -> list[str]:
    """The block devices under a path, or under its nearest parent that exists. None for overlay, tmpfs or NFS."""
    device = next(it for it in (Path(path), *Path(path).parents) if it.exists()).stat().st_dev
    link = f"/sys/dev/block/{os.major(device)}:{os.minor(device)}"
    return devices.stack(probe, PurePosixPath(probe.resolve(link)).name) if probe.exists(link) else []


def _identified(probe: Probe, place: Place) -> dict[str, str]:
    """The device to write to on each wanted drive, once its marks prove it a free member of the raw pool."""
    try:
        paths = {device["identity"]: device["path"] for device in raw_devices(probe, place["lab"], place["name"])}
    except StorageError as error:
        raise SampleError(str(error)) from error
    if absent := [identity for identity in place["drives"] if identity not in paths]:
        raise SampleError(f'{", ".join(absent)} is no longer in pool "{place["name"]}". Nothing was written.')
    return {identity: paths[identity] for identity in place["drives"]}


def locate(probe: Probe, place: Place) -> Located:
    if place["directory"] is None:
        found = _identified(probe, place)
        stack = [name for path in found.values() for name in devices.stack(probe, Path(path).name)]
        return {"directory": None, "devices": found, "drives": devices.drives_among(probe, stack)}
    directory = Path(place["directory"])
    if directory.is_symlink() or directory.parent.is_symlink():
        raise SampleError(f'{directory} leads through a link, perhaps out of pool "{place["name"]}". Remove the link.')
    drives = devices.drives_among(probe, beneath(probe, place["directory"]))
    if place["drives"] and not (drives and set(drives) <= set(place["drives"])):
        raise SampleError(
            f"{directory} lies on {', '.join(drives) or 'no drive'}, not on the drives of pool "
            f'"{place["name"]}" ({", ".join(place["drives"])}). Nothing was written. Run provision to mount it.'
        )
    return {"directory": place["directory"], "devices": {}, "drives": drives}


def path_of(located: Located, target: str) -> Path:
    return Path(located["directory"], target) if located["directory"] else Path(located["devices"][target])


def zeroing_inodes(probe: Probe, located: Located) -> bool:
    """Whether the pool is ext4 and the one kernel thread that initialises every new ext4 filesystem is alive."""
    stack = beneath(probe, located["directory"]) if located["directory"] else []
    if not stack or not probe.exists(f"/sys/fs/ext4/{stack[0]}"):
        return False
    return any(task.kernel and task.name == "ext4lazyinit" for task in tasks.read_tasks(probe).values())


def background_work(probe: Probe, located: Located) -> str | None:
    """What the kernel is still doing to the pool's drives."""
    for name, array in devices.busy_arrays(probe).items():
        if set(array["drives"]) & set(located["drives"]):
            done, _slash, total = (probe.read(f"/sys/block/{name}/md/sync_completed") or "").partition(" / ")
            return f"the {array['action']} of {name}" + (f" ({int(done) / int(total):.0%} done)" if total else "")
    return "ext4 to zero its inode tables" if zeroing_inodes(probe, located) else None
