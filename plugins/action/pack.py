"""Pack a run as one archive with checksums."""

from __future__ import annotations

from ..plugin_utils.actions.packing import PackingAction


class ActionModule(PackingAction):
    JOB = "pack"
