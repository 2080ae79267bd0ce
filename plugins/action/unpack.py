"""Check a packed run and unpack it."""

from __future__ import annotations

from ..plugin_utils.actions.packing import PackingAction


class ActionModule(PackingAction):
    JOB = "unpack"
