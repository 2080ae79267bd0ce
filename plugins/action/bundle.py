"""Gather what a lab without internet needs."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.actions.base import LabAction
from ..plugin_utils.bundle.contents import contents
from ..plugin_utils.bundle.gather import Order
from ..plugin_utils.core.variables import Variables
from ..plugin_utils.lock.file import locked_entry
from ..plugin_utils.supply.packages import Pins

OF_EACH_HOST = (
    "benchmark_plan",
    "benchmark_experiment",
    "benchmark_build",
    "benchmark_sources",
    "benchmark_archives",
    "benchmark_cases",
    "benchmark_max_samples",
    "mysql_archives",
    "lock_file",
    "lock_entry",
    "lab_lock_except",
)


class ActionModule(LabAction):
    NAMES_HOST = False

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        self.check_spelling()
        for note in self.unread_variables("bundle_"):
            self.say(note, "yellow")
        order = Order.read(self.variables(), self.task_vars.get("ansible_inventory_sources", []))
        wanted, folder = contents(order.target, order.extra, self.hosts()), order.bundle.folder
        names = sorted({name for packages, _versions in wanted.requests for name in packages})
        self.say("\n".join([f"For {order.target}, with all that they need: {', '.join(names)}", *wanted.remarks]))
        if self._task.check_mode:
            return {"changed": True, "path": str(folder)}
        bundle = order.fill(wanted)
        size = sum((folder / name).stat().st_size for name in bundle.files if (folder / name).exists())
        self.say(
            f"Bundle: {folder} ({size / 2**20:.0f} MiB) has {len(bundle.platforms[str(order.target)])} packages for "
            f"{order.target}. Provision from it with -e lab_bundle={folder}"
        )
        return {"changed": bundle.files != order.bundle.files, "path": str(folder)}

    def hosts(self) -> list[tuple[Variables, Pins]]:
        """What each host of the lab declares. This task's own host also sees the play's variables."""
        servers = self.group("lab_servers")
        declared = [(self.variables(), self.is_server())]
        for host in [*servers, *self.group("lab_clients")]:
            given = {name: self.host_variable(host, name) for name in OF_EACH_HOST}
            declared.append((Variables({name: it for name, it in given.items() if it is not None}), host in servers))
        return [(variables, Pins.of(locked_entry(variables, server), variables)) for variables, server in declared]
