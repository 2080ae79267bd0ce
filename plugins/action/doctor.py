"""List what will distort or limit a benchmark on one host."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..plugin_utils.actions.record import RecordAction, store
from ..plugin_utils.core import forms
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.doctor.text import diagnosis
from ..plugin_utils.run.folder import file_name


class ActionModule(RecordAction):
    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        folder = self.variables().get("doctor_output", forms.text)
        record = self.record()
        self.say(diagnosis(record))
        if folder:
            path = self.outside_inventory("doctor_output", Path(folder)) / f"{file_name(self.host)}.json"
            if not self._task.check_mode:
                store(path, json.dumps(record, indent=2, ensure_ascii=False) + "\n", "doctor_output")
                self.say(f"{self.host}: record: {path}")
        return {"findings": record["findings"], "unchecked": record["unchecked"]}

    def record(self) -> dict[str, Any]:
        """Where the roles cannot read what they made, as without root, the host itself is still examined."""
        desired = self.desired()
        try:
            return self.inspect(desired)[1]
        except LabError as error:
            record = self.inspect(replace(desired, roles=()))[1]
            record["unchecked"]["pools and services"] = error.problems[0].partition(". ")[0]
            return record
