"""Plan the lab and fit its benchmark plan on the hosts' portraits, without contacting any."""

from __future__ import annotations

import json
import pickle
from pathlib import Path
from typing import Any, ClassVar

from ansible import constants

from ..module_utils.system.files import write_atomically
from ..plugin_utils.actions.record import RecordAction, store
from ..plugin_utils.core import forms
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.vault import hidden
from ..plugin_utils.portrait.reading import portrait
from ..plugin_utils.rehearsal import text
from ..plugin_utils.rehearsal.document import rehearsal
from ..plugin_utils.rehearsal.part import Part, measure, provision
from ..plugin_utils.rehearsal.secrecy import secrets_among
from ..plugin_utils.rehearsal.standin import StandIn
from ..plugin_utils.run.folder import file_name
from ..plugin_utils.run.forecast import RunLimits

NO_PORTRAIT = (
    "It has no lab_portrait, and a rehearsal contacts no host. Set that to the file that the playbook capture writes, "
    "or to a description such as {cores: 64, memory: 512G, drives: {count: 4, size: 3500G}}."
)


class ActionModule(RecordAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "part": {"type": "str", "choices": ("provision", "measure", "write"), "required": True},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        if options["part"] == "write":
            return self.write()
        if options["part"] == "provision":
            self.output()
            part = provision(self.stand_in())
            part.secrets = secrets_among(self.task_vars)
        else:
            lab = self.parts()
            part = measure(lab[self.host], self.stand_in(), self.selection, lab)
        write_atomically(_kept(self.host), pickle.dumps(part), mode=0o600)
        return {}

    def stand_in(self) -> StandIn:
        found = self.variables().get("lab_portrait", portrait)
        if found is None:
            raise LabError(NO_PORTRAIT)
        return StandIn(self.host, found, self.desired, self.address_names(), self.supply())

    def parts(self) -> dict[str, Part]:
        return {str(host): pickle.loads(_kept(host).read_bytes()) for host in self.task_vars["ansible_play_hosts"]}

    def output(self) -> Path:
        return self.outside_inventory("rehearse_output", Path(self.variables().need("rehearse_output", forms.text)))

    def write(self) -> dict[str, Any]:
        variables, folder = self.variables(), self.output()
        seed = variables.get("benchmark_seed", forms.integer(), 0)
        document = hidden(rehearsal(self.parts(), RunLimits.read(variables), seed))
        data, account = folder / "rehearsal.json", folder / "rehearsal.txt"
        if self._task.check_mode:
            ending = f"Check mode: {data} was not written."
        else:
            store(data, json.dumps(document, indent=2, ensure_ascii=False) + "\n", "rehearse_output")
            store(account, text.account(document), "rehearse_output")
            ending = f"Every drive, setting and command: {account}\nThe same as data: {data}"
        self.say(f"\n{text.summary(document)}\n\n{ending}\n")
        refused = [name for name, host in document["hosts"].items() if host["refusals"]]
        return {"path": str(data), "seconds": document["seconds"], "refused": refused}


def _kept(host: str) -> Path:
    """Each task is a fork, so a host's part waits in the playbook's own temporary folder."""
    return Path(constants.DEFAULT_LOCAL_TMP) / f"rehearsal-{file_name(str(host))}"
