"""Fail unless a host's settings read back as declared."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.actions.base import LabAction
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.messages import prefixed
from ..plugin_utils.core.readback import faults, summary


class ActionModule(LabAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "plan": {"type": "dict", "required": True},
        "tolerate": {"type": "list", "elements": "str", "choices": ("pending_reboot", "drifted"), "default": []},
        "advice": {"type": "str", "default": ""},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        statuses, shown = summary(options["plan"]["settings"])
        if statuses:
            self.say(prefixed(f"{self.host}: ", shown))
        found = faults(options["plan"], options["tolerate"])
        if found:
            raise LabError(*found, *filter(None, [options["advice"]]))
        return {"statuses": statuses}
