"""Plan a `directory` pool: a place on a filesystem that is already there."""

from __future__ import annotations

from ...module_utils.storage.files import HOME
from ...module_utils.storage.section import MakeDirectoryStep, RemoveDirectoryStep, StorageWork
from ..core.host import Pool
from ..core.plan import Plan, Setting
from .seen import StorageState, add_step, device_details, pool_drives, queues
from .spec import PoolSpec


def plan_directory(plan: Plan[StorageWork], spec: PoolSpec, seen: StorageState, lab: str) -> None:
    path = spec.mounts[0].target
    found = seen.directories[path]
    problem = _obstacle(spec, seen, lab)
    if problem:
        plan.refusals.append(f'Pool "{spec.name}": {problem}')
    elif not found["mark"]:
        problem = f"{path} is not set up yet. Run provision."
        step = MakeDirectoryStep(do="make_directory", path=path, lab=lab, pool=spec.name)
        add_step(plan, [f"set up {path} as pool {spec.name}"], step)
    mount = found["mount"] or {}
    device = seen.tree.numbered(mount.get("number"))
    plan.settings += [
        Setting.compared(f"{spec.name}.layout", "directory", None if problem else "directory"),
        Setting.compared(f"{spec.name}.mount", path, None if problem else path),
    ]
    drives = seen.tree.drives_under(device) if device else []
    details = {
        "lab": lab,
        "queues": queues(drives),
        "volumes": {spec.name: {"size": found["size"], "free": found["free"]}},
        "filesystem": mount.get("filesystem"),
        "disposable": spec.disposable,
        "devices": {spec.name: device_details(device)} if device else {},
    }
    space = found["size"], found["free"]
    plan.pools[spec.name] = Pool(
        spec.name, "directory", problem, {spec.name: path}, pool_drives(drives), *space, details
    )


def _obstacle(spec: PoolSpec, seen: StorageState, lab: str) -> str | None:
    path = spec.mounts[0].target
    found = seen.directories[path]
    if seen.lines_of(lab, spec.name):
        return "it was built on drives, and cannot become a directory. Run teardown first, or declare it as it was."
    for entry in seen.fstab:
        if f"{found['real']}/".startswith(f"{entry.target}/") and entry.target not in seen.mounted:
            return (
                f"fstab lists {entry.target}, but it is not mounted, so files would go to the disk beneath. Mount it."
            )
    if found["entries"] is None:
        return f"{path} is not a directory that can be read. Choose another mount."
    if "ro" in (found["mount"] or {}).get("options", ()):
        return f"{path} is on a read-only filesystem. Choose another mount."
    if found["mark"] and found["mark"]["lab"] != lab:
        return f'{path} is a pool of the lab "{found["mark"]["lab"]}". Choose another mount, or set lab_name to that.'
    if found["used_by"] and not found["mark"]:
        return f"{path}/{HOME}/{found['used_by'][0]} was not made by this pool. Move it away, or choose another mount."
    return None


def directory_exists(spec: PoolSpec, seen: StorageState, lab: str) -> bool:
    mark = seen.directories[spec.mounts[0].target]["mark"]
    return mark is not None and mark["lab"] == lab


def undo_directory(plan: Plan[StorageWork], spec: PoolSpec, seen: StorageState, lab: str) -> None:
    path = spec.mounts[0].target
    step = RemoveDirectoryStep(do="remove_directory", path=path, lab=lab, pool=spec.name, folders=seen.folders)
    add_step(plan, [f"remove {path}/{HOME} of pool {spec.name}"], step)
