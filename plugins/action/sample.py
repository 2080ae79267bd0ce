"""Measure samples: a stretch of local ones, or one host's part of a sample whose load comes from clients."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.actions.run import RunAction
from ..plugin_utils.run.sampler import Sampler, measure_locally


class ActionModule(RunAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        **RunAction.OPTIONS,
        "part": {"type": "str", "choices": ("local", "prepare", "arm", "load", "collect"), "required": True},
        "steps": {"type": "list", "elements": "int", "required": True},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        part, steps = options["part"], options["steps"]
        if part == "local":
            return self.take_part(options, lambda host: measure_locally(host, steps))
        return self.take_part(options, lambda host: getattr(Sampler(host, steps[0]), part)())
