"""Write the report of a run folder."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.actions.publishing import PublishingAction


class ActionModule(PublishingAction):
    JOB = "report"
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {"latest": {"type": "bool", "default": False}}
