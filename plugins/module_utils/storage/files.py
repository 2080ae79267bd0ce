"""Directories: what a mount point holds, which files on a pool are someone else's, and directory pools."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import cast

from ..system import state
from ..system.files import make_folder
from ..system.probe import Probe
from .model import Device, Mount, StorageError
from .section import DirectoryMark, DirectoryState, MakeDirectoryStep, RemoveDirectoryStep, Strangers

HOME = "benchlab"
DIRECTORY_MARK = f"{HOME}/pool.json"
MOST_FILES_READ = 100_000


def read_directory(probe: Probe, path: str, mounts: list[Mount], folders: Sequence[str]) -> DirectoryState:
    real = probe.resolve(path)
    folder = probe.path(real)
    nearest = next(it for it in (folder, *folder.parents) if os.path.lexists(it))
    holder = max(
        (mount for mount in reversed(mounts) if f"{real}/".startswith(mount.target.rstrip("/") + "/")),
        key=lambda mount: len(mount.target),
        default=None,
    )
    space, entries = None, None
    with suppress(OSError):
        space = os.statvfs(nearest)
        inside = sorted(entry.name for entry in islice(nearest.iterdir(), 5))
        entries = inside if nearest == folder else []
    mark = state.load(folder / DIRECTORY_MARK) if probe.exists(f"{real}/{DIRECTORY_MARK}") else None
    return {
        "real": real,
        "exists": nearest == folder,
        "entries": entries,
        "size": space.f_blocks * space.f_frsize if space else None,
        "free": space.f_bavail * space.f_frsize if space else None,
        "mount": vars(holder) if holder else None,
        "mark": cast("DirectoryMark | None", mark),
        "used_by": [name for name in folders if os.path.lexists(folder / HOME / name)],
    }


def strangers(root: Path, folders: Sequence[str]) -> Strangers:
    """All that lies outside the collection's `folders` under HOME."""
    digest, names = hashlib.sha256(), []
    try:
        for path in islice(_strangers(root, folders), MOST_FILES_READ):
            status = path.lstat()
            names.append(ascii(str(path.relative_to(root)))[1:-1])
            digest.update(f"{names[-1]} {status.st_ino} {status.st_size} {status.st_ctime_ns}\n".encode())
    except OSError as error:
        names.insert(0, f"something that cannot be read ({error.strerror})")
    return {"count": len(names), "names": names[:3], "digest": digest.hexdigest()}


def strangers_on(probe: Probe, device: Device, folders: Sequence[str]) -> Strangers | None:
    """None unless the device's whole filesystem can be seen at one of its mount points."""
    for mount in device.mounts:
        with suppress(OSError):
            number = probe.path(mount.target).stat().st_dev
            if mount.root == "/" and f"{os.major(number)}:{os.minor(number)}" == device.number:
                return strangers(probe.path(mount.target), folders)
    return None


def _strangers(root: Path, folders: Sequence[str]) -> Iterator[Path]:
    for entry in sorted(root.iterdir()):
        if entry.name in (HOME, "lost+found") and _is_folder(entry):
            for inner in sorted(entry.iterdir()):
                if not (entry.name == HOME and inner.name in folders and _is_folder(inner)):
                    yield from _walk(inner)
        else:
            yield from _walk(entry)


def _walk(path: Path) -> Iterator[Path]:
    yield path
    if _is_folder(path) and not os.path.ismount(path):
        for entry in sorted(path.iterdir()):
            yield from _walk(entry)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def make_directory_pool(probe: Probe, step: MakeDirectoryStep) -> None:
    folder = probe.path(step["path"])
    made = not folder.exists()
    make_folder(folder / HOME)
    state.save(folder / DIRECTORY_MARK, DirectoryMark(lab=step["lab"], pool=step["pool"], made_directory=made))


def remove_directory_pool(probe: Probe, step: RemoveDirectoryStep, mounts: list[Mount]) -> None:
    """Remove the collection's own files. Whatever else the directory holds stays."""
    home = f"{probe.resolve(step['path'])}/{HOME}"
    mark = state.load(probe.path(step["path"]) / DIRECTORY_MARK)
    if not mark or mark["lab"] != step["lab"] or not _is_folder(probe.path(home)):
        raise StorageError(f"{step['path']} is no longer this lab's pool. It was left as it is.")
    for mount in mounts:
        if mount.target.startswith(f"{home}/"):
            raise StorageError(f"{mount.target} is a mount point inside pool {step['pool']}. Unmount it first.")
    for user in step["folders"]:
        if _is_folder(probe.path(f"{home}/{user}")):
            shutil.rmtree(probe.path(f"{home}/{user}"))
    (probe.path(step["path"]) / DIRECTORY_MARK).unlink()
    with suppress(OSError):  # they go only if they are empty
        probe.path(home).rmdir()
        if mark["made_directory"]:
            probe.path(step["path"]).rmdir()
