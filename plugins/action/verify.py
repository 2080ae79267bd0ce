"""Hold one host against its inventory and, where one is named, a lock."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.actions.record import LockAction
from ..plugin_utils.core.display import cell
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.readback import faults, summary
from ..plugin_utils.lock import sorting, text
from ..plugin_utils.lock.accepted import Accepted, idle, read_accepted
from ..plugin_utils.lock.entry import LockEntry
from ..plugin_utils.lock.file import lock_path, name_of_entry, read_lock

TO_DECLARED = "Run provision to return to the declared state."
TO_LOCKED = "Remove each accidental difference, or give its name and a reason in lock_accepted."


class ActionModule(LockAction):
    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        variables = self.variables()
        path, accepted = lock_path(variables), read_accepted(variables)
        name = name_of_entry(variables, self.is_server())
        locked = read_lock(path).entry(name) if path else None
        inspection, record = self.inspect()
        statuses, shown = summary(inspection.settings)
        if statuses:
            self.say(f"{self.host}: {shown}")
        problems = faults(inspection.to_data())
        problems += [TO_DECLARED] if problems else []
        found = self.show_differences(locked, self.entry(record), accepted) if locked else []
        if accidental := [it for it in found if it.kind == "accidental"]:
            problems += [*(text.sentence(it, "in the lock", "here") for it in accidental), TO_LOCKED]
        if problems:
            raise LabError(*problems)
        return {"statuses": statuses, "differences": [it._asdict() for it in found]}

    def show_differences(self, locked: LockEntry, entry: LockEntry, accepted: Accepted) -> list[sorting.Difference]:
        found = sorting.differences(locked, entry, accepted)
        self.say(
            f"{self.host}: differences from the lock: {text.tally(found)}\n{text.differences_table(found)}".rstrip()
        )
        # A client has few of the names that a lab's list may hold.
        for remark in idle(accepted, sorting.names(locked) | sorting.names(entry)) if self.is_server() else []:
            self.say(f"{self.host}: {cell(remark)}", "yellow")
        return found
