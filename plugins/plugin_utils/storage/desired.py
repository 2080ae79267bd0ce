"""The desired state of the storage role."""

from __future__ import annotations

from dataclasses import dataclass

from ...module_utils.storage.safety import built_pools
from ...module_utils.storage.section import StorageRequest, StorageWork
from ..core import forms, roledata
from ..core.host import Host, Pool
from ..core.plan import Desired, Lab, Plan, Request
from ..core.services import declared_services
from ..core.spelling import advice
from ..core.variables import Variables
from .choose import TOKEN_DIGITS
from .directory import directory_exists, plan_directory, undo_directory
from .pools import PoolPlanner
from .removal import plan_forgetting, plan_removal
from .seen import StorageState, add_step
from .spec import PoolSpec, name_form, read_pools

IN_A_CONTAINER = "this host is a container, which has no drives of its own. Use layout: directory."
token_form = forms.matching(
    rf"\S+:[0-9a-f]{{{TOKEN_DIGITS}}}",
    'a token. Run without it, and copy what the refusal prints, like "S5P2:9f3a61c07b"',
)


@dataclass(frozen=True)
class Storage(Desired):
    role = "storage"

    lab: str
    pools: tuple[PoolSpec, ...]
    tokens: tuple[str, ...]
    confirmed: tuple[str, ...]
    wait_for_sync: bool
    folders: list[str]

    @classmethod
    def resolve(cls, variables: Variables, lab: Lab) -> Storage:
        return cls(
            lab.name,
            read_pools(variables),
            variables.get("storage_wipe", forms.listing(token_form), ()),
            variables.get("storage_confirm", forms.listing(name_form), ()),
            variables.need("storage_wait_for_sync", forms.boolean),
            [*declared_services(), *sorted(lab.suite_folders)],
        )

    def layouts(self) -> dict[str, str]:
        """The layout of each declared pool, by name, in the declared order."""
        return {pool.name: pool.layout for pool in self.pools}

    @property
    def on_drives(self) -> list[PoolSpec]:
        return [pool for pool in self.pools if pool.layout != "directory"]

    def request(self) -> Request:
        if not self.pools and not self.confirmed:
            return Request()
        section: StorageRequest = {
            "drives": bool(self.on_drives or self.confirmed),
            "paths": [path for pool in self.pools for path in pool.selector.paths],
            "directories": [mount.target for pool in self.pools for mount in pool.mounts],
            "look_inside": [*self.confirmed, *(pool.name for pool in self.pools if pool.disposable)],
            "folders": self.folders,
        }
        return Request(commands=self._commands(), sections={"storage": section})

    def _commands(self) -> list[str]:
        shapes = [pool.shape for pool in self.on_drives]
        needed = {"sfdisk": bool(shapes), "mdadm": any(it.array for it in shapes), "lvm": any(it.lvm for it in shapes)}
        needed.update((f"mkfs.{volume.filesystem}", True) for shape in shapes for volume in shape.volumes)
        return [command for command in needed if needed[command]]

    def plan(self, host: Host) -> Plan[StorageWork]:
        plan = Plan[StorageWork]()
        if not self.pools:
            return plan
        seen = StorageState.from_data(host.observed["storage"], self.folders)
        for spec in self.pools:
            if spec.layout == "directory":
                plan_directory(plan, spec, seen, self.lab)
            elif host.system["container"]:
                plan.refusals.append(f'Pool "{spec.name}": {IN_A_CONTAINER}')
                mounts = {mount.volume: mount.target for mount in spec.mounts}
                plan.pools[spec.name] = Pool(spec.name, spec.layout, IN_A_CONTAINER, mounts)
        if self.on_drives and not host.system["container"]:
            PoolPlanner(plan, seen, self.lab, self.tokens, self.wait_for_sync).run(self.on_drives)
            packages = host.for_distribution(roledata.load("storage", "data/packages.yml"))
            plan.packages = host.packages_for({command: packages[command] for command in self._commands()})
            _finish(plan, seen)
        plan.pools = {spec.name: plan.pools[spec.name] for spec in self.pools}
        return _unless_refused(plan)

    def undo(self, host: Host) -> Plan[StorageWork]:
        """Remove the declared pools, and those no longer declared that `storage_confirm` names."""
        plan = Plan[StorageWork]()
        if not self.pools and not self.confirmed:
            return plan
        seen = StorageState.from_data(host.observed["storage"], self.folders)
        specs = {pool.name: pool for pool in self.pools}
        existing = [name for name in dict.fromkeys([*specs, *self.confirmed]) if self._undo(plan, name, seen)]
        unconfirmed = [name for name in existing if name not in self.confirmed]
        if unconfirmed:
            unknown = [name for name in self.confirmed if name not in (*specs, *existing)]
            slip = f' There is no pool "{unknown[0]}". {advice(unknown[0], existing)}' if unknown else ""
            listed = ", ".join(f'"{name}"' for name in unconfirmed)
            return Plan([f"Teardown erases pool {listed}. Confirm with -e storage_confirm={','.join(existing)}{slip}"])
        _finish(plan, seen)
        return _unless_refused(plan)

    def _undo(self, plan: Plan[StorageWork], name: str, seen: StorageState) -> bool:
        before, spec = len(plan.actions), next((pool for pool in self.pools if pool.name == name), None)
        if spec and spec.layout == "directory" and directory_exists(spec, seen, self.lab):
            undo_directory(plan, spec, seen, self.lab)
        found = built_pools(seen.tree, self.lab, name)
        for built in found:
            plan_removal(plan, built, seen, self.tokens, [mount.target for mount in spec.mounts] if spec else [])
        for entry in seen.lines_of(self.lab, name):
            if not found and entry.target in seen.mounted:
                plan.refusals.append(
                    f'Pool "{name}" has lost its marks, but {entry.target} is mounted. Unmount it first.'
                )
        plan_forgetting(plan, seen, self.lab, name, [built.mark.id for built in found])
        return len(plan.actions) > before


def _finish(plan: Plan[StorageWork], seen: StorageState) -> None:
    if seen.initramfs_stale:
        add_step(plan, ["rebuild the initramfs with the present mdadm.conf"], {"do": "initramfs"})


def _unless_refused(plan: Plan[StorageWork]) -> Plan[StorageWork]:
    """A refused plan carries nothing that could be run."""
    if plan.refusals:
        plan.actions, plan.apply, plan.packages = [], {}, []
    return plan
