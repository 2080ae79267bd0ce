"""The two ends of a variant's switch: journal it before, and judge it after."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.actions.run import RunAction


class ActionModule(RunAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        **RunAction.OPTIONS,
        "part": {"type": "str", "choices": ("announce", "settle"), "required": True},
        "step": {"type": "int"},
        "plan": {"type": "dict"},
        "failure": {"type": "str"},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        if options["part"] == "announce":
            return self.take_part(options, lambda host: host.announce(options["step"]))
        return self.take_part(options, lambda host: host.settle(options["plan"], options["failure"]))
