"""Wait for arrays to synchronise, showing progress."""

from __future__ import annotations

from itertools import chain, repeat
from typing import Any, ClassVar

from ..plugin_utils.actions.base import LabAction
from ..plugin_utils.storage.record import sync_text


class ActionModule(LabAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "pools": {"type": "list", "elements": "str", "required": True},
        "seconds": {"type": "float", "default": 30},
    }
    _supports_check_mode = False

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        for seconds in chain([0], repeat(options["seconds"])):
            syncing = self.call("storage_sync", pools=options["pools"], seconds=seconds)["syncing"]
            if not syncing:
                break
            self.say("\n".join(f"{self.host}: pool {pool}: {sync_text(array)}" for pool, array in syncing.items()))
        return {"syncing": {}}
