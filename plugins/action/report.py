"""Write the report of a run folder."""

from __future__ import annotations

from ..plugin_utils.actions.publishing import PublishingAction


class ActionModule(PublishingAction):
    JOB = "report"
