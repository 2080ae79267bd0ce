"""Read each host's entry of the lock, then write the lock."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils.actions.record import LockAction, store
from ..plugin_utils.core import forms
from ..plugin_utils.core.documents import decode
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.fields import Fields
from ..plugin_utils.core.readback import faults
from ..plugin_utils.lock.accepted import read_accepted
from ..plugin_utils.lock.entry import LockEntry
from ..plugin_utils.lock.file import Lock, lock_path, name_of_entry, read_lock, render
from ..plugin_utils.lock.gathering import gather
from ..plugin_utils.lock.weights import agreed_weights, declared_weights, weights_text

NOT_AS_DECLARED = "Only a host in its declared state can be locked. Run provision first."


class ActionModule(LockAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {"registered": {"type": "str"}}
    NAMES_HOST = False

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        return self.write(options["registered"]) if options["registered"] else self.read()

    def read(self) -> dict[str, Any]:
        variables = self.variables()
        path = lock_path(variables) or Path(f"{variables.need('lab_name', forms.text)}.lock.yml")
        answer = {
            "path": str(self.outside_inventory("lock_file", path)),
            "name": name_of_entry(variables, self.is_server()),
            "accepted": read_accepted(variables),
            "weights": declared_weights(variables) if self.is_server() else None,
        }
        inspection, record = self.inspect()
        if found := faults(inspection.to_data()):
            raise LabError(*(f"{self.host}: {fault}" for fault in found), NOT_AS_DECLARED)
        return {**answer, "entry": asdict(self.entry(record))}

    def write(self, registered: str) -> dict[str, Any]:
        answers = self.answers(registered)
        paths = sorted({answer["path"] for answer in answers.values()})
        if len(paths) > 1:
            raise LabError(f"The hosts name several locks: {', '.join(paths)}. Lock one lab at a time, with --limit.")
        path = Path(paths[0])
        entries = gather(
            {host: (answer["name"], LockEntry(**answer["entry"])) for host, answer in answers.items()},
            {host: answer["accepted"] for host, answer in answers.items()},
        )
        weights = agreed_weights({host: it["weights"] for host, it in answers.items() if it["weights"] is not None})
        old = self.replaceable(path, entries)
        before, after = decode(path.read_bytes()) if old else "", render(entries, weights)
        if before != after and not self._task.check_mode:
            store(path, after, "lock_file")
        state = "unchanged" if before == after else "not written in check mode" if self._task.check_mode else "written"
        self.say(f"Lock: {path} ({state}; entries: {', '.join(sorted(entries))})")
        if old and (old.weights or {}) != weights:
            self.say(f"Weights: {weights_text(weights)}; the lock had {weights_text(old.weights)}.", "yellow")
        elif weights:
            self.say(f"Weights: {weights_text(weights)}.")
        diff = {"before_header": str(path), "after_header": str(path), "before": before, "after": after}
        return {"changed": before != after, "path": str(path), **({"diff": diff} if self._task.diff else {})}

    def answers(self, registered: str) -> dict[str, Any]:
        answers = {str(it): self.host_variable(it, registered) or {} for it in self.task_vars["ansible_play_hosts_all"]}
        if lost := [host for host, answer in answers.items() if "entry" not in answer]:
            raise LabError(f"No lock was written, because {', '.join(lost)} failed above.")
        return answers

    def replaceable(self, path: Path, entries: dict[str, LockEntry]) -> Lock | None:
        """What the file holds now, which must be a lock that loses no entry to --limit."""
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            return None
        try:
            old = read_lock(path)
        except LabError as error:
            raise LabError(error.problems[0], "It was left as it is. To replace it, remove it first.") from error
        servers = self.group("lab_servers")
        in_lab = {
            name_of_entry(Fields({"lock_entry": self.host_variable(host, "lock_entry")}), host in servers)
            for host in servers + self.group("lab_clients")
        }
        if lost := sorted(in_lab & old.entries.keys() - entries.keys()):
            raise LabError(f"{path} would lose the entry {', '.join(lost)}. Include a host of it in --limit.")
        return old
