"""The pools that the variables declare."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import PurePosixPath
from typing import Any

from ...module_utils.storage.mark import MIB, Shape, Volume
from ..core import forms
from ..core.errors import LabError, each
from ..core.fields import Fields
from . import options
from .selector import DriveSelector

FEWEST_DRIVES = {
    "single": 1,
    "lvm_linear": 1,
    "lvm_striped": 2,
    "raid0": 2,
    "raid1": 2,
    "raid5": 3,
    "raid6": 4,
    "raid10": 4,
    "raw": 1,
    "directory": 0,
}
FILESYSTEM_KEYS = ("filesystem", "mount", "mount_options")
DRIVE_KEYS = ("drives", "partition_size", "chunk_size", "stripe_size", "bitmap", "volumes")
POOL_KEYS = ("name", "layout", "disposable", *FILESYSTEM_KEYS, *DRIVE_KEYS)
MD_CHUNK, LVM_STRIPE = 512 * 1024, 64 * 1024  # the defaults of mdadm and LVM
LVM_RESERVED = re.compile(
    r"^(snapshot|pvmove)|_([ctv]data|[cirt]meta|(c|i|wc)orig|cpool|cvol|[mr]image|mlog|pmspare|vorigin)"
)
SYSTEM_DIRECTORIES = ("/bin", "/boot", "/dev", "/etc", "/lib", "/proc", "/sbin", "/sys", "/var/lib/benchlab")

name_form = forms.matching(
    r"[A-Za-z][A-Za-z0-9_-]{0,23}", "a name: up to 24 letters, digits, _ and -, starting with a letter"
)
filesystem_form = forms.choice("xfs", "ext4", what="filesystem")


@dataclass(frozen=True)
class MountSpec:
    volume: str
    target: str
    filesystem: str | None = None
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class PoolSpec:
    name: str
    shape: Shape
    selector: DriveSelector
    mounts: tuple[MountSpec, ...]
    disposable: bool = False

    @property
    def layout(self) -> str:
        return self.shape.layout

    @property
    def count(self) -> int | None:
        """How many drives the pool takes; None for all that the selector finds."""
        return 1 if self.layout == "single" else self.selector.count

    def label(self, volume: str) -> str:
        """What the settings of a volume start with."""
        return self.name if volume == self.name and len(self.mounts) == 1 else f"{self.name}.{volume}"


def read_pools(variables: Fields) -> tuple[PoolSpec, ...]:
    entries = variables.children("storage_pools")
    pools = tuple(each(entries, lambda entry: _read_pool(Fields(entry.data, entry.where, POOL_KEYS))))
    clashes = _clashes(pools)
    if clashes:
        raise LabError(*(f"storage_pools: {clash}" for clash in clashes))
    return pools


def _read_pool(fields: Fields) -> PoolSpec:
    layout_form = forms.choice(*FEWEST_DRIVES, what="layout")
    try:
        name, layout = fields.need("name", name_form), fields.need("layout", layout_form)
    except LabError:
        _check_forms(fields, {"name": name_form, "layout": layout_form, "filesystem": filesystem_form, "mount": _path})
        raise
    disposable = fields.get("disposable", forms.boolean, False)
    if layout == "directory":
        _forbid(fields, (*DRIVE_KEYS, "filesystem", "mount_options"), "a directory pool uses the filesystem as it is")
        return PoolSpec(
            name, Shape(layout), DriveSelector(), (MountSpec(name, fields.need("mount", _path)),), disposable
        )
    if layout == "raw" and not disposable:  # a disposable pool keeps these for the layouts that a benchmark tries
        _forbid(fields, (*FILESYSTEM_KEYS, "volumes"), "a raw pool has no filesystem")
    selector = DriveSelector.read(fields)
    if selector.count is not None and selector.count < FEWEST_DRIVES[layout]:
        raise fields.error(
            "drives",
            f"{layout} needs at least {FEWEST_DRIVES[layout]} drives, and this selects {selector.count}. "
            "Select more drives, or choose another layout.",
        )
    volumes = [] if layout == "raw" else _read_volumes(fields, name)
    bitmap = fields.get("bitmap", forms.choice("none", "internal", what="bitmap"), "none")
    shape = Shape(
        layout,
        volumes=tuple(volume for volume, _mount in volumes),
        lvm=layout.startswith("lvm_") or (layout != "raw" and bool(fields.children("volumes"))),
        chunk_size=_read_chunk(fields, layout),
        bitmap=bitmap if layout in ("raid1", "raid5", "raid6", "raid10") else None,
        partition_size=fields.get("partition_size", _size_or_share),
    )
    return PoolSpec(name, shape, selector, tuple(mount for _volume, mount in volumes), disposable)


def _check_forms(fields: Fields, by_key: dict[str, forms.Form[str]]) -> None:
    """A pool cannot be read without its name or layout, and its other mistakes are to be named along with those."""
    checks: list[Callable[[], object]] = [partial(fields.get, key, form) for key, form in by_key.items()]
    checks += [partial(DriveSelector.read, fields)] if "drives" in fields else []
    each(checks, lambda check: check())


def _forbid(fields: Fields, keys: tuple[str, ...], reason: str) -> None:
    for key in keys:
        if key in fields and fields.data[key] not in ([], {}):
            raise fields.error(key, f"{reason}. Remove this key, or choose another layout.")


def _read_chunk(fields: Fields, layout: str) -> int | None:
    chunk, stripe = fields.get("chunk_size", _chunk), fields.get("stripe_size", _chunk)
    if layout == "lvm_striped":
        return stripe or chunk or LVM_STRIPE
    return (chunk or stripe or MD_CHUNK) if layout in ("raid0", "raid5", "raid6", "raid10") else None


def _read_volumes(pool: Fields, pool_name: str) -> list[tuple[Volume, MountSpec]]:
    """A volume takes the pool's filesystem and options unless it has its own; the first also the pool's mount."""
    entries = pool.children("volumes", known=("name", "size", *FILESYSTEM_KEYS))
    found: list[tuple[Volume, MountSpec]] = []
    for entry in entries or [pool]:
        name = entry.need("name", name_form) if entries else pool_name
        filesystem = entry.get("filesystem", filesystem_form) or pool.get("filesystem", filesystem_form, "xfs")
        target = (pool if not found and "mount" not in entry and "mount" in pool else entry).need("mount", _path)
        chosen = (entry if "mount_options" in entry else pool).get("mount_options", options.form(filesystem), ())
        volume = Volume(name, filesystem, entry.get("size", _size_or_share))
        found.append((volume, MountSpec(name, target, filesystem, chosen)))
    if entries and "mount" in pool and pool.need("mount", _path) not in (mount.target for _volume, mount in found):
        raise pool.error("mount", "every volume has a mount of its own, so this one would go unused. Remove it.")
    _check_volumes(pool, [volume for volume, _mount in found])
    return found


def _check_volumes(pool: Fields, volumes: list[Volume]) -> None:
    names = [volume.name for volume in volumes]
    percent = sum(float(volume.size[:-1]) for volume in volumes if volume.size and volume.size.endswith("%"))
    for name in names:
        if names.count(name) > 1:
            raise pool.error("volumes", f'two volumes are named "{name}". Rename one.')
    if sum(volume.size is None for volume in volumes) > 1:
        raise pool.error("volumes", "only one volume can take the rest of the pool. Give the others a size.")
    if percent > 100:
        raise pool.error("volumes", f"the sizes add up to {percent:g}%. Make them smaller.")
    for name in names if "volumes" in pool or str(pool.data["layout"]).startswith("lvm_") else ():
        if LVM_RESERVED.search(name):
            raise pool.error("volumes" if "volumes" in pool else "name", f'LVM reserves "{name}". Use another name.')


def _clashes(pools: tuple[PoolSpec, ...]) -> list[str]:
    found = []
    for one, other in combinations(pools, 2):
        if one.name == other.name:
            found.append(f'two pools are named "{one.name}". Rename one.')
        if one.selector.names_all and other.selector.names_all:
            shared = sorted(set(one.selector.named) & set(other.selector.named))
            found += [f'"{one.name}" and "{other.name}" both name the drive {it}. Give it to one.' for it in shared]
    places = sorted((mount.target, pool.label(mount.volume)) for pool in pools for mount in pool.mounts)
    for (outer, first), (inner, second) in combinations(places, 2):
        if outer == inner:
            found.append(f'"{first}" and "{second}" have the same mount point, {outer}. Give each its own.')
        elif inner.startswith(f"{outer}/"):
            found.append(f'"{second}" ({inner}) lies inside "{first}" ({outer}). Put the mount points side by side.')
    return found


def _path(value: Any) -> str:
    typed = forms.text(value)
    if not re.fullmatch(r"/[\w./+@=-]*", typed, re.ASCII) or ".." in typed.split("/"):
        raise ValueError(
            f"{forms.shown(value)} is not an absolute path of letters, digits and ._+@=-. Write it like /data."
        )
    path = str(PurePosixPath("/" + typed.lstrip("/")))
    inside_system = any(f"{path}/".startswith(f"{folder}/") for folder in SYSTEM_DIRECTORIES)
    if path in ("/", "/usr", "/var", "/run") or (inside_system and not path.startswith("/dev/shm/")):
        raise ValueError(f"{path} belongs to the system. Use a directory of the pool's own, such as /data.")
    return path


def _size_or_share(value: Any) -> str:
    typed = str(value).strip()
    if typed.endswith("%"):
        percent = forms.number(typed[:-1])
        if not 0 < percent <= 100:
            raise ValueError(f"{typed} is out of range. Use more than 0% and at most 100%.")
        return f"{percent:g}%"
    if forms.size(value) < 16 * MIB:
        raise ValueError(
            f"{forms.shown(value)} is under 16 MiB. Give it a unit, like 800G, or write a share, like 80%."
        )
    return str(forms.size(value))


def _chunk(value: Any) -> int:
    size = forms.size(value)
    if size & (size - 1) or not 4096 <= size <= 4 * MIB:
        raise ValueError(f"{forms.shown(value)} is not a power of two from 4K to 4M. Write it like 64K or 512K.")
    return size
