"""Plan what a finished pool still needs: assembling, mounting, options, and its lines in the host's files."""

from __future__ import annotations

from ...module_utils.storage.config import FstabEntry, plain_uuid
from ...module_utils.storage.model import Mount
from ...module_utils.storage.safety import Built
from ...module_utils.storage.section import AttachStep, MountJob, StorageWork
from ..core.plan import Plan
from . import options
from .seen import StorageState, add_step
from .spec import MountSpec, PoolSpec


def live_mount(built: Built | None, wanted: MountSpec) -> Mount | None:
    device = built.volume(wanted.volume) if built else None
    return next((it for it in device.mounts if (it.target, it.root) == (wanted.target, "/")), None) if device else None


def fstab_entry(built: Built, wanted: MountSpec, seen: StorageState) -> FstabEntry | None:
    source = f"UUID={built.mark.filesystem_uuid(wanted.volume)}"
    return next((entry for entry in seen.fstab if entry.id and entry.source == source), None)


def mount_step(wanted: MountSpec, unmount: list[str] | None = None, remount: bool = False) -> MountJob:
    return {
        "volume": wanted.volume,
        "target": wanted.target,
        "options": list(wanted.options),
        "unmount": unmount or [],
        "remount": remount,
    }


def mount_point_obstacle(
    spec: PoolSpec, wanted: MountSpec, seen: StorageState, lab: str, vacated: bool = False
) -> str | None:
    """Why nothing may be mounted here. With `vacated`, the pool's own present mount goes first."""
    target, found = wanted.target, seen.directories[wanted.target]
    others = [it for it in seen.fstab if it.target == target and (it.lab, it.pool) != (lab, spec.name)]
    if others:
        owner = f'pool "{others[0].pool}" of the lab "{others[0].lab}"' if others[0].id else "something else"
        return f"/etc/fstab gives {target} to {owner}. Choose another mount, or remove that line."
    if vacated:
        return None
    if found["real"] != target:
        return f"{target} is a link to {found['real']}. Give the real path as its mount."
    if target in seen.mounted:
        return f"something else is mounted on {target}. Unmount it, or choose another mount."
    if found["entries"] is None:
        return f"{target} is not a directory that can be read. Choose another mount."
    if found["entries"]:
        return (
            f"{target} is not empty ({', '.join(found['entries'])}), and nothing is mounted over files. "
            "Move them away, or choose another mount."
        )
    return None


def plan_upkeep(plan: Plan[StorageWork], spec: PoolSpec, built: Built, seen: StorageState) -> dict[str, str]:
    """Give, by volume, why a needed unmount cannot be had."""
    mark, actions, mounts, stuck = built.mark, [], [], {}
    if mark.shape.array and not (built.array and built.array.size):
        actions.append(f"assemble the array of pool {spec.name}")
    if mark.shape.array and plain_uuid(mark.array_uuid) not in seen.arrays:
        actions.append(f"list the array of pool {spec.name} in mdadm.conf")
    for wanted in spec.mounts:
        device, live, entry = built.volume(wanted.volume), live_mount(built, wanted), fstab_entry(built, wanted, seen)
        if obstacle := mount_point_obstacle(spec, wanted, seen, mark.lab, vacated=bool(live)):
            plan.refusals.append(f'Pool "{spec.name}": {obstacle}')
            continue
        present = [mount.target for mount in device.mounts] if device else []
        unmount = [entry.target] if entry and entry.target != wanted.target and entry.target in present else []
        have = [options.in_force(wanted.options, live.options), *([entry.options] if entry else [])] if live else []
        remount = any(set(it) != set(wanted.options) for it in have)
        if remount and options.needs_unmount(wanted.options, *have):
            unmount.append(wanted.target)
        also = [f"it is also mounted on {target}" for target in present if target not in unmount] if unmount else []
        busy = next(filter(None, (*map(seen.why_busy, unmount), *also)), None)
        shown = ",".join(wanted.options) or "defaults"
        if busy:
            stuck[wanted.volume] = f"this needs an unmount, and the pool is busy: {busy}"
        elif not live or remount or unmount:
            verb = "unmount and mount" if unmount else "remount" if live else "mount"
            actions.append(f"{verb} {spec.label(wanted.volume)} on {wanted.target} with {shown}")
            mounts.append(mount_step(wanted, unmount, remount))
        elif not entry or entry.target != wanted.target:
            actions.append(f"list {wanted.target} in fstab")
            mounts.append(mount_step(wanted))
    if actions:
        drives = [drive.drive.identity for drive in built.drives]
        step = AttachStep(do="attach", lab=mark.lab, pool=spec.name, id=mark.id, drives=drives, mounts=mounts)
        add_step(plan, actions, step)
    return stuck
