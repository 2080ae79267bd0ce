"""Hold one host against its inventory and, where one is named, a lock."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.actions.record import LockAction
from ..plugin_utils.benchmark.expansion import expand
from ..plugin_utils.core.display import cell
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.readback import faults, summary
from ..plugin_utils.core.variables import Variables
from ..plugin_utils.lock import revisions, sorting, text
from ..plugin_utils.lock.accepted import Accepted, idle, read_accepted
from ..plugin_utils.lock.entry import LockEntry, plan_of
from ..plugin_utils.lock.file import lock_path, name_of_entry, read_lock
from ..plugin_utils.lock.weights import departure
from ..plugin_utils.run.run_file import collection_version

TO_DECLARED = "Run provision to return to the declared state."


class ActionModule(LockAction):
    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        variables = self.variables()
        path, accepted = lock_path(variables), read_accepted(variables)
        name = name_of_entry(variables, self.is_server())
        lock = read_lock(path) if path else None
        locked = lock.entry(name) if lock else None
        inspection, record = self.inspect()
        statuses, shown = summary(inspection.settings)
        if statuses:
            self.say(f"{self.host}: {shown}")
        problems = faults(inspection.to_data())
        problems += [TO_DECLARED] if problems else []
        found: list[sorting.Difference] = []
        if lock and locked:
            entry = self.entry(record)
            entry.benchmark = revisions.as_far_as_locked(entry.benchmark, lock.revision)
            found = sorting.differences(locked, entry, accepted)
            causes = self.release_causes(lock.revision, found, locked, inspection.settings)
            found = [it._replace(reason=causes[it.name]) if it.name in causes else it for it in found]
            self.show_differences(found, locked, entry, accepted)
            if self.is_server() and (remark := departure(variables, lock.weights)):
                self.say(f"{self.host}: {remark}", "yellow")
            problems += text.failures(found, causes, collection_version())
        if problems:
            raise LabError(*problems)
        return {"statuses": statuses, "differences": [it._asdict() for it in found]}

    def release_causes(
        self, revision: int, found: list[sorting.Difference], locked: LockEntry, settings: list[dict[str, Any]]
    ) -> dict[str, str]:
        accidental = [it for it in found if it.kind == "accidental"]
        if revision >= revisions.current_revision():
            return {}
        causes = revisions.setting_causes(accidental, locked, settings, revisions.corrections_since(revision))
        if any(it.name.startswith(revisions.PLAN) for it in accidental) and (former := self.former_plan(revision)):
            causes |= revisions.plan_causes(accidental, locked, former)
        return causes

    def former_plan(self, revision: int) -> dict[str, Any] | None:
        """What this inventory planned with the shipped experiments of that revision; None if it could not have."""
        try:
            former = Variables(revisions.with_experiments_of(revision, self.variables().data))
            points = expand(former, lambda variant: self.desired(variant).lab).points
        except LabError:
            return None
        return plan_of(points, len(self.clients()))

    def show_differences(
        self, found: list[sorting.Difference], locked: LockEntry, entry: LockEntry, accepted: Accepted
    ) -> None:
        self.say(
            f"{self.host}: differences from the lock: {text.tally(found)}\n{text.differences_table(found)}".rstrip()
        )
        # A client has few of the names that a lab's list may hold.
        for remark in idle(accepted, sorting.names(locked) | sorting.names(entry)) if self.is_server() else []:
            self.say(f"{self.host}: {cell(remark)}", "yellow")
