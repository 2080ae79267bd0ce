"""Observe a host and plan the way to its declared state."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils.actions.host import HostAction
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.services import declared_services
from ..plugin_utils.core.steps import RoleStep, check_progress
from ..plugin_utils.lab import ROLE_NAMES, Inspection


class ActionModule(HostAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "roles": {"type": "list", "elements": "str", "choices": (*ROLE_NAMES, "services")},
        "intent": {"type": "str", "choices": ("apply", "undo", "inspect"), "default": "apply"},
        "variant": {"type": "dict", "default": {}},
        "run": {"type": "str"},
        "record": {"type": "bool", "default": False},
        "done": {"type": "list", "elements": "dict", "default": []},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        named = [role for it in options["roles"] or () for role in (declared_services() if it == "services" else [it])]
        intent, done, roles = options["intent"], options["done"], named or ROLE_NAMES
        self.check_spelling()
        desired = self.desired(options["variant"], needs=named)
        supply = self.supply() if intent == "apply" else None
        request = self.request(desired, options["record"])
        request["packages"] = sorted({*request["packages"], *(supply.pins.versions if supply else ())})
        host = self.located(self.call("observe", **request)["observed"])
        if intent != "inspect":
            self.check_may_change(host, options["run"])
        inspection = desired.undo(host, roles) if intent == "undo" else desired.plan(host, roles)
        if supply:
            whole = not (named or options["run"])  # a role alone, or a variant, replaces no package
            inspection = inspection.supplied(supply, correct=whole)
            if whole and not done and (remark := supply.remark(host)):
                self.say(f"{self.host}: {remark}")
        result = {**inspection.to_data(), "step": None, "apply": {}, "done": done}
        if intent == "inspect" or not (result["refusals"] or result["pending"]):
            return result
        if result["refusals"]:
            raise LabError(*result["refusals"], *([] if done else ["Nothing was changed."]))
        if self._task.check_mode:
            return {**result, **self.preview(inspection, result["pending"])}
        return {**result, **self.advance(inspection.steps[0], done, quiet=bool(options["run"]))}

    def preview(self, inspection: Inspection, actions: list[str]) -> dict[str, Any]:
        """Stop at the plan: the stock modules cannot be tried on a host that lacks their tools and devices."""
        listing = "".join(f"+ {self.host}: {action}\n" for action in actions)
        if not self._task.diff:
            self.say(listing.rstrip())
        files = "".join(diff for plan in inspection.plans.values() for diff in plan.diffs)
        return {"changed": True, "diff": {"prepared": listing + files}}

    def advance(self, step: RoleStep, done: list[dict[str, Any]], quiet: bool) -> dict[str, Any]:
        check_progress(step, done)
        if not quiet:
            self.say("\n".join(f"{self.host}: {step.role}: {action}" for action in step.actions))
        return {
            "step": {"role": step.role, "tasks": step.tasks},
            "apply": step.apply,
            "done": [*done, {"role": step.role, "actions": step.actions}],
        }
