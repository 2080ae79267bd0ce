"""Record one host as a portrait, or write the reader with which a vendor does so."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any, ClassVar

from ..module_utils.observation import ObservationRequest
from ..module_utils.portrait.model import NOT_ROOT, SUFFIX, PortraitFile
from ..module_utils.portrait.program import as_text
from ..plugin_utils.actions.record import RecordAction, store
from ..plugin_utils.core import forms, members
from ..plugin_utils.core.vault import hidden
from ..plugin_utils.portrait.reader import READER, reader_text
from ..plugin_utils.portrait.request import portrait_request
from ..plugin_utils.run.folder import file_name


class ActionModule(RecordAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "part": {"type": "str", "choices": ("portrait", "reader"), "default": "portrait"},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        self.check_spelling()
        variables = self.variables()
        folder = self.outside_inventory("capture_output", Path(variables.need("capture_output", forms.text)))
        mask = variables.need("capture_mask", forms.boolean)
        if options["part"] == "reader":
            return self.keep(folder / READER, reader_text(), "For a host that only its vendor can reach, send")
        seen = self.portrait(self.request(self.desired()), mask)
        if not seen["system"]["root"]:
            self.say(f"{self.host}: {NOT_ROOT}", color="yellow")
        return self.keep(folder / f"{file_name(self.host)}{SUFFIX}", as_text(hidden(seen)), f"{self.host}: portrait:")

    def portrait(self, own: ObservationRequest, mask: bool) -> PortraitFile:
        """The second call is one such as a benchmark makes, on a connection that is open by then."""
        answer = self.call("capture", request=portrait_request([own]), mask=mask, names=self.names() if mask else [])
        seen: PortraitFile = answer["portrait"]
        if seen["system"]["root"]:
            began = time.monotonic()
            self.call("observe", **own)
            seen["call_seconds"] = round(time.monotonic() - began, 3)
        return seen

    def names(self) -> list[str]:
        """What the inventory calls the lab's hosts. The list is the same for each, so their masks agree."""
        hosts = sorted({self.host, *self.group("lab_servers"), *self.group("lab_clients")})
        known = (
            (it, members.lab_address(it, self.host_variable), self.host_variable(it, "ansible_host")) for it in hosts
        )
        return [str(name) for names in known for name in names if name]

    def keep(self, path: Path, text: str, label: str) -> dict[str, Any]:
        if self._task.check_mode:
            self.say(f"{label} {path} (not written in check mode)")
        else:
            store(path, text, "capture_output")
            self.say(f"{label} {path}")
        return {"path": str(path)}
