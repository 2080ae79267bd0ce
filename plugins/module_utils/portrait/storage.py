"""Read a host's drives, and the directories in which a pool is likely to be declared."""

from __future__ import annotations

import os

from ..storage import observe, usage
from ..storage.files import HOME
from ..storage.model import Mount, StorageError
from ..storage.section import StorageFailure, StorageRequest, StorageSection
from ..system.probe import Probe
from .model import WITHHELD, PortraitRequest

PARENTS = ("/", "/data", "/mnt", "/srv")
VIRTUAL = ("/dev/", "/proc/", "/run/", "/sys/")
LOCAL_WITHOUT_DEVICE = ("btrfs", "overlay", "tmpfs", "zfs")
PLAIN_ENTRIES = (HOME, "lost+found")


def read_storage(probe: Probe, request: PortraitRequest) -> StorageSection | StorageFailure:
    """Of a directory that nobody named, it tells whether there is anything in it, but not what."""
    try:
        likely = _likely_directories(probe, usage.read_mounts(probe))
        pools = sorted({entry.pool for entry in usage.read_fstab(probe) if entry.pool})
    except StorageError as error:
        return {"error": str(error)}
    directories = sorted({"/", *likely, *request["directories"]})
    asked = StorageRequest(
        drives=True, paths=[], directories=directories, look_inside=pools, folders=request["folders"]
    )
    section = observe.read(probe, asked)
    if "error" in section:
        return section
    named = {*request["directories"], *(entry["target"] for entry in section["fstab"] if entry["id"])}
    section["busy"] = {path: processes for path, processes in section["busy"].items() if path in named}
    for path, directory in section["directories"].items():
        if path not in named and directory["entries"]:
            directory["entries"] = nameless(directory["entries"])
    return section


def nameless(entries: list[str]) -> list[str]:
    return list(dict.fromkeys(entry if entry in PLAIN_ENTRIES else WITHHELD for entry in entries))


def _likely_directories(probe: Probe, mounts: list[Mount]) -> list[str]:
    """Network filesystems and automounts are not touched: one could hang, the other would be mounted."""
    local = [it.target for it in mounts if not it.number.startswith("0:") or it.filesystem in LOCAL_WITHOUT_DEVICE]
    avoided = (*VIRTUAL, *(f"{it.target}/" for it in mounts if it.target not in local))

    def usable(path: str) -> bool:
        return not f"{path}/".startswith(avoided) and os.path.isdir(probe.path(path))  # noqa: PTH112 - never raises

    inside = [f"{parent.rstrip('/')}/{name}" for parent in filter(usable, PARENTS) for name in probe.names(parent)]
    return [path for path in (*local, *inside) if usable(path)]


def read_links(probe: Probe) -> dict[str, str]:
    links = {link: probe.resolve(link).removeprefix("/dev/") for link in probe.glob("/dev/disk/*/*")}
    return {link: name for link, name in links.items() if probe.exists(f"/sys/block/{name}")}
