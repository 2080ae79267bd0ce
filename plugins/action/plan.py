"""Observe a host and plan the way to its declared state."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, ClassVar

from ..module_utils.system.lease import CLAIM_SECONDS
from ..module_utils.system.model import Lease
from ..plugin_utils.actions.host import HostAction
from ..plugin_utils.core.errors import LabError
from ..plugin_utils.core.holder import this_holder, this_playbook
from ..plugin_utils.core.messages import message
from ..plugin_utils.core.services import declared_services
from ..plugin_utils.core.steps import RoleStep, check_progress, in_brief
from ..plugin_utils.lab import ROLE_NAMES, Inspection
from ..plugin_utils.preflight.tags import ROLES, STAGES


class ActionModule(HostAction):
    OPTIONS: ClassVar[dict[str, dict[str, Any]]] = {
        "roles": {"type": "list", "elements": "str", "choices": (*ROLE_NAMES, "services")},
        "intent": {"type": "str", "choices": ("apply", "undo", "inspect"), "default": "apply"},
        "variant": {"type": "dict", "default": {}},
        "run": {"type": "str"},
        "record": {"type": "bool", "default": False},
        "stages": {"type": "list", "elements": "str", "choices": STAGES},
        "done": {"type": "list", "elements": "dict", "default": []},
    }

    def perform(self, options: dict[str, Any]) -> dict[str, Any]:
        """The host is claimed from the first step until none is left. A converged one is only read."""
        self.claimed = False
        try:
            result = self.plan(options)
        except LabError:
            self.release()
            raise
        if not result["step"]:
            self.release()
        if not (result["pending"] or options["done"]):
            self.say_all_is_done(options)
        return result

    def say_all_is_done(self, options: dict[str, Any]) -> None:
        """Where no table of settings follows, silence would leave it open."""
        if options["intent"] == "undo":
            self.say(f"{self.host}: nothing to undo.")
        elif options["intent"] == "apply" and self._task.check_mode and not options["roles"]:
            self.say(f"{self.host}: nothing to change.")

    def plan(self, options: dict[str, Any]) -> dict[str, Any]:
        named = [role for it in options["roles"] or () for role in (declared_services() if it == "services" else [it])]
        tags = self.tags(options["stages"])
        intent, done, roles = options["intent"], options["done"], tags.roles if tags.stages else named or ROLE_NAMES
        if not roles:
            return {"settings": [], "refusals": [], "pending": [], "step": None, "apply": {}, "done": done}
        self.check_spelling()
        desired = self.desired(options["variant"], needs=named, undoing=intent == "undo")
        supply = self.supply() if intent == "apply" else None
        request = self.request(desired, options["record"])
        request["packages"] = sorted({*request["packages"], *(supply.pins.versions if supply else ())})
        host = self.located(self.call("observe", **request)["observed"])
        if intent != "inspect":
            self.check_may_change(host, options["run"])
            lease = host.observed["lease"]
            self.claimed = bool(lease and lease["holder"] == this_holder() and "doing" in lease)
            if lease and lease["holder"] != this_holder() and not self._task.check_mode:
                self.claim(lease, intent)  # waits for what a dead holder left running, which changes the host
                host = self.located(self.call("observe", **request)["observed"])
        inspection = desired.undo(host, roles) if intent == "undo" else desired.plan(host, roles)
        if supply:
            whole = len(roles) == len(ROLE_NAMES) and not (
                named or options["run"]
            )  # a role alone, or a variant, replaces no package
            inspection = inspection.supplied(supply, correct=whole)
            if whole and not done and (remark := supply.remark(host)):
                self.say(f"{self.host}: {remark}")
        result = {**inspection.to_data(), "step": None, "apply": {}, "done": done}
        self.name_idle_tags([] if done else tags.only, inspection)
        if intent == "inspect" or not (result["refusals"] or result["pending"]):
            return result
        if result["refusals"]:
            raise LabError(*result["refusals"], *([] if done else ["Nothing was changed."]))
        if self._task.check_mode:
            return {**result, **self.preview(inspection, result["pending"])}
        check_progress(inspection.steps[0], done)
        self.claim(host.observed["lease"], intent)
        return {**result, **self.advance(inspection.steps[0], done, quiet=bool(options["run"]))}

    def name_idle_tags(self, tags: Collection[str], inspection: Inspection) -> None:
        for role, plan in inspection.plans.items() if self.is_server() else ():
            if role in ROLES and role in tags and not (plan.settings or plan.actions):
                self.say(f'{self.host}: the tag "{role}" selects nothing: the inventory asks nothing of it.', "yellow")

    def claim(self, seen: Lease | None, intent: str) -> None:
        """Nothing is needed under this playbook's own lease, or under its claim while that is fresh."""
        own = seen if seen and seen["holder"] == this_holder() else None
        if own and ("doing" not in own or own["seconds_left"] > CLAIM_SECONDS * 0.75):
            return
        doing = "undoing its changes to" if intent == "undo" else "provisioning"
        wanted: dict[str, str | None] = {"run": this_playbook(), "holder": this_holder(), "doing": doing}
        wanted["breaking"] = seen["holder"] if seen else None
        self.call("lease", claim=wanted, needs_room=intent == "apply" and not self.claimed)
        self.claimed = True

    def release(self) -> None:
        if self.claimed and not self._task.check_mode:
            self.call("lease", release=this_holder())

    def preview(self, inspection: Inspection, actions: list[str]) -> dict[str, Any]:
        """Stop at the plan: the stock modules cannot be tried on a host that lacks their tools and devices."""
        listing = "".join(f"+ {self.host}: {action}\n" for action in actions)
        if not self._task.diff:
            self.say(listing.rstrip())
        files = "".join(diff for plan in inspection.plans.values() for diff in plan.diffs)
        return {"changed": True, "diff": {"prepared": listing + files}}

    def advance(self, step: RoleStep, done: list[dict[str, Any]], quiet: bool) -> dict[str, Any]:
        if not quiet:
            lines = "\n".join(f"{self.host}: {step.role}: {action}" for action in step.actions)
            self.say(
                message(
                    lines, lines if step.role == "storage" else f"{self.host}: {step.role}: {in_brief(step.actions)}"
                )
            )
        return {
            "step": {"role": step.role, "tasks": step.tasks},
            "apply": step.apply,
            "done": [*done, {"role": step.role, "actions": step.actions}],
        }
