"""What a pool on drives reports: its lines of the settings record, and the Pool that other roles build on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...module_utils.storage import geometry, raw
from ...module_utils.storage.model import Device, DeviceDetails
from ...module_utils.storage.safety import Built
from ..core.display import duration_text
from ..core.host import Pool
from ..core.plan import Setting
from . import options
from .seen import StorageState, device_details, pool_drives, queues
from .spec import MountSpec, PoolSpec
from .upkeep import fstab_entry, live_mount


def sync_text(array: DeviceDetails) -> str:
    left = f", about {duration_text(array['sync_seconds'])} left" if array["sync_seconds"] is not None else ""
    return f"{array['sync']} at {array['sync_share']:.0%}{left}"


def pool_settings(
    spec: PoolSpec, built: Built | None, seen: StorageState, drives: int, problem: str | None, stuck: Mapping[str, str]
) -> list[Setting]:
    shape, live = spec.shape, _live_shape(built) if built else {}
    state = Setting.compared(f"{spec.name}.state", "whole", "whole" if not problem else built and "not usable")
    settings = [
        replace(state, reason=problem),
        Setting.compared(f"{spec.name}.layout", shape.layout, live.get("layout")),
        Setting.compared(
            f"{spec.name}.drives", drives, live.get("drives"), origin="declared" if spec.count else "derived"
        ),
    ]
    for key in ("chunk_size", "bitmap", "partition_size"):
        if getattr(shape, key):
            settings.append(Setting.compared(f"{spec.name}.{key}", getattr(shape, key), live.get(key)))
    for wanted in spec.mounts:
        settings += _volume_settings(spec, wanted, built, seen, drives, stuck.get(wanted.volume))
    if built and built.array and built.array.details["sync"]:
        reason = "it competes with every benchmark on this pool until it ends"
        settings.append(Setting(f"{spec.name}.sync", "idle", sync_text(built.array.details), "kernel_managed", reason))
    elif shape.bitmap:
        settings.append(Setting.compared(f"{spec.name}.sync", "idle", "idle" if built and built.array else None))
    return settings


def _live_shape(built: Built) -> dict[str, Any]:
    """The geometry by the kernel's word. The partitions were held against the marks when those were accepted."""
    shape = built.mark.shape
    live = {"layout": shape.layout, "drives": len(built.drives), "partition_size": shape.partition_size}
    if shape.array:
        array: DeviceDetails = built.array.details if built.array and built.array.size else {}
        return {
            **live,
            "layout": array.get("level"),
            "drives": array.get("drives"),
            "chunk_size": array.get("chunk_size"),
            "bitmap": array.get("bitmap"),
        }
    if shape.layout.startswith("lvm_"):
        tables = [device.details for device in built.volumes.values()]
        if not tables or not all(table.get("stripes") for table in tables):
            return {**live, "layout": "lvm_linear" if tables else None}
        stripes = min(table["stripes"] for table in tables)
        return {**live, "layout": "lvm_striped", "drives": stripes, "chunk_size": tables[0]["chunk_size"]}
    return live


def _volume_settings(
    spec: PoolSpec, wanted: MountSpec, built: Built | None, seen: StorageState, drives: int, stuck: str | None
) -> list[Setting]:
    label, live = spec.label(wanted.volume), live_mount(built, wanted)
    device = built.volume(wanted.volume) if built else None
    entry = fstab_entry(built, wanted, seen) if built else None
    chosen, stripe = sorted(wanted.options), spec.shape.stripe(drives)
    in_force = options.in_force(wanted.options, live.options) if live else None
    listed = sorted(entry.options) if entry and entry.target == wanted.target else None
    settings = [
        Setting.compared(f"{label}.filesystem", wanted.filesystem, live and live.filesystem),
        Setting.compared(f"{label}.mount", wanted.target, live and live.target),
        Setting.compared(f"{label}.mount_options", chosen, in_force, risk=options.risk({*chosen, *(in_force or ())})),
        Setting.compared(f"{label}.fstab_options", chosen, listed),
    ]
    if stripe:
        found = device.contents.stripe if device and device.contents else None
        settings.append(Setting.compared(f"{label}.stripe_alignment", list(stripe), found, origin="derived"))
    return [replace(it, reason=stuck) if stuck and it.status == "drifted" else it for it in settings]


def describe_pool(
    spec: PoolSpec, built: Built | None, seen: StorageState, drives: Sequence[Device], problem: str | None, lab: str
) -> Pool:
    """`size` and `free` are those of the default volume, which `volumes` gives for each."""
    spaces: dict[str, dict[str, int | None]] = {}
    partitions = geometry.partition_sizes(spec.shape, [drive.size for drive in drives]) if drives else []
    whole = geometry.capacity(spec.shape, partitions) if drives else None
    estimates = geometry.volume_sizes(spec.shape, len(drives), whole) if whole else {}
    for wanted in spec.mounts:
        found, estimate = seen.directories[wanted.target], estimates.get(wanted.volume)
        size, free = (found["size"], found["free"]) if live_mount(built, wanted) else (estimate, estimate)
        spaces[wanted.volume] = {"size": size, "free": free}
    details: dict[str, Any] = {
        "lab": lab,
        "id": built and built.mark.id,
        "filesystem": spec.mounts[0].filesystem if spec.mounts else None,
        "disposable": spec.disposable,
        "devices": {name: device_details(device) for name, device in built.volumes.items()} if built else {},
        "volumes": spaces,
        "queues": queues(drives),
    }
    if spec.layout == "raw":
        details["raw"] = ([] if problem else raw.describe(built)) if built else _planned_devices(drives, partitions)
    space = next(iter(spaces.values()), {"size": whole, "free": whole})
    mounts = {wanted.volume: wanted.target for wanted in spec.mounts}
    return Pool(spec.name, spec.layout, problem, mounts, pool_drives(drives), space["size"], space["free"], details)


def _planned_devices(drives: Sequence[Device], sizes: Sequence[int]) -> list[raw.RawDevice]:
    """The partitions that a raw pool will get. They have no number until the kernel gives them one."""

    def partition(drive: Device, size: int) -> raw.RawDevice:
        suffix = "p1" if drive.name[-1].isdigit() else "1"
        return {
            "path": drive.path + suffix,
            "name": drive.name + suffix,
            "number": "",
            "size": size,
            "drive": drive.name,
            "identity": drive.drive.identity,
            "sector_size": drive.drive.sector_size,
        }

    return [partition(drive, size) for drive, size in zip(drives, sizes)]
