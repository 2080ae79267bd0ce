"""Compare run folders with a baseline run."""

from __future__ import annotations

from ..plugin_utils.actions.publishing import PublishingAction


class ActionModule(PublishingAction):
    JOB = "compare"
