"""Bring a tool's source archive to a host, and build it there."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.actions.base import LabAction
from ..plugin_utils.supply.archives import Archive


class ActionModule(LabAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "name": {"type": "str", "required": True},
        "archive": {"type": "dict"},
        "recipe": {"type": "dict"},
    }
    _supports_check_mode = False

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        if options["archive"]:
            options["archive"] = self.send(Archive(**options["archive"]).fetch())
        return self.call("build_tool", **{name: value for name, value in options.items() if value})
