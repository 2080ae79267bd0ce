"""Plan the removal of one of the lab's pools, for a teardown or a rebuild."""

from __future__ import annotations

from collections.abc import Collection

from ...module_utils.storage.safety import Built, foreign_content
from ...module_utils.storage.section import RemoveStep, StorageWork
from ..core.plan import Plan
from .choose import stale_note, token
from .seen import StorageState, add_step


def plan_removal(
    plan: Plan[StorageWork],
    built: Built,
    seen: StorageState,
    tokens: Collection[str],
    declared: Collection[str],
    keep_folders: bool = False,
) -> None:
    """`declared` are the pool's mount points in the inventory; its own lines in fstab name the former ones."""
    mark = built.mark
    targets = sorted({*declared, *(entry.target for entry in seen.fstab if entry.id == mark.id)})
    obstacle = built.protection(targets)
    for device in built.volumes.values():
        for mount in device.mounts:
            obstacle = obstacle or seen.why_busy(mount.target)
    foreign = None if obstacle else foreign_content(built, seen.strangers)
    subject = f"{mark.pool}:files"
    if obstacle:
        plan.refusals.append(f'Pool "{mark.pool}" cannot be removed: {obstacle}. End that use first.')
    elif foreign and token(subject, foreign.digest) not in tokens:
        plan.refusals.append(
            f'Pool "{mark.pool}" {foreign.text}.{stale_note(subject, tokens)} '
            f'To erase it all the same, add "{token(subject, foreign.digest)}" to storage_wipe.'
        )
    drives = [drive.drive.identity for drive in built.drives]
    step = RemoveStep(
        do="remove",
        lab=mark.lab,
        pool=mark.pool,
        id=mark.id,
        drives=drives,
        targets=targets,
        kept=list(declared) if keep_folders else [],
        files=foreign.digest if foreign else None,
        folders=seen.folders,
    )
    add_step(plan, [f"erase pool {mark.pool} ({mark.shape.layout}, {built.state}) from {', '.join(drives)}"], step)


def plan_forgetting(plan: Plan[StorageWork], seen: StorageState, lab: str, pool: str, present: Collection[str]) -> None:
    """Take out the lines of a pool whose drives have all gone."""
    lines = [entry for entry in seen.lines_of(lab, pool) if entry.id not in present]
    for pool_id in sorted({str(entry.id) for entry in lines}):
        action = f"remove the fstab and mdadm.conf lines of pool {pool}, whose drives are gone"
        step = RemoveStep(
            do="remove", lab=lab, pool=pool, id=pool_id, drives=[], targets=[], kept=[], files=None, folders=[]
        )
        add_step(plan, [action], step)
