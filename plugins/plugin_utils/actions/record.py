"""The bases of actions that take a host's record, or its entry of a lock."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...module_utils.system.files import write_atomically
from ..core.errors import LabError
from ..core.vault import hidden
from ..lab import DesiredHost, Inspection
from ..lock.entry import LockEntry, entry_of, plan_of
from ..record.host_file import host_file
from .host import HostAction


class RecordAction(HostAction):
    def inspect(self, desired: DesiredHost | None = None) -> tuple[Inspection, dict[str, Any]]:
        """Read the host once, changing nothing: every role's plan, and the host's record."""
        self.check_spelling()
        desired = desired or self.desired()
        inspection = desired.plan(self.observe(desired, record=True))
        group = "server" if self.is_server() else "client"
        return inspection, hidden(host_file(inspection.host, inspection.settings, group))

    def outside_inventory(self, variable: str, typed: Path) -> Path:
        path = typed.expanduser().resolve()
        for inventory in map(Path, self.task_vars.get("ansible_inventory_sources", [])):
            if inventory.is_dir() and path.is_relative_to(inventory.resolve()):
                raise LabError(
                    f"{variable}: {path} is inside the inventory {inventory}, where Ansible would read it as hosts. "
                    "Choose a place outside it."
                )
        return path


class LockAction(RecordAction):
    def entry(self, record: Mapping[str, Any]) -> LockEntry:
        entry = entry_of(record)
        if self.is_server():
            entry.benchmark = plan_of(self.selection().points, len(self.clients()))
        return entry


def store(path: Path, text: str, variable: str) -> None:
    try:
        write_atomically(path, text, mode=None)
    except OSError as error:
        raise LabError(f"{variable}: {path} cannot be written: {error.strerror}. Choose another place.") from error
